"""Runs each sampler in a process of its own."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.tables import ROOT

CORES = len(os.sched_getaffinity(0))

# The chains use the cores; a threaded BLAS would only compete with them.
ONE_BLAS_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class BenchmarkError(Exception):
    """A sampler failed, or gave a result that cannot be used."""


@dataclass(frozen=True)
class Reply:
    content: Any
    seconds: float  # of the whole process


def run_for_json(command: Sequence[str], environment: Mapping[str, str]) -> Reply:
    """Runs a command that prints one JSON value."""
    began = time.perf_counter()
    try:
        done = subprocess.run(
            command, env={**os.environ, **environment}, capture_output=True, text=True
        )
    except OSError as error:
        raise BenchmarkError(f"cannot run {command[0]}: {error.strerror}") from error
    seconds = time.perf_counter() - began
    if done.returncode != 0:
        raise BenchmarkError(
            f"{' '.join(command[:3])} exited with status {done.returncode}:\n{done.stderr[-3000:]}"
        )
    return Reply(json.loads(done.stdout), seconds)


def run_worker(module: str, job: Mapping[str, Any], environment: Mapping[str, str]) -> Reply:
    """Runs a module that takes a job, as JSON, for its only argument."""
    search_path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    return run_for_json(
        [sys.executable, "-m", module, json.dumps(job)],
        {**ONE_BLAS_THREAD, "PYTHONPATH": search_path, **environment},
    )
