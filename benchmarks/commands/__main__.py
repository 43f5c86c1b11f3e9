"""Times every command and model feature through the command line, C and Python."""

import argparse
import dataclasses
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.commands import simulated
from benchmarks.commands.callers import BUILD, CALLERS, Call, Task, in_shell
from benchmarks.commands.jobs import JOBS, Job
from benchmarks.commands.python_only import PYTHON_JOBS
from benchmarks.report import exit_status, figure, print_machine, print_table, progress

NAMES = ["start", *JOBS, *PYTHON_JOBS]
MOST_REPEATS = 5
ENOUGH_SECONDS = 0.3
COMPILER_SECONDS = 0.2
CLOCKS = ("compile", "inference")


def leaves(answer: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(answer, dict):
        for name, value in answer.items():
            yield from leaves(value, name)
    elif isinstance(answer, list):
        for value in answer:
            yield from leaves(value, key)
    else:
        yield key, answer


def values_of(wanted: str, answer: Any) -> list[Any]:
    return [value for key, value in leaves(answer) if key == wanted]


def numbers_in(answer: Any) -> list[float]:
    """Those that no clock gave."""
    return [x for key, x in leaves(answer) if isinstance(x, float) and key not in CLOCKS]


def timed(call: Call) -> tuple[str, Any]:
    """The median milliseconds, and the last answer. A first run that compiled does not count."""
    times: list[float] = []
    for run in range(MOST_REPEATS):
        began = time.perf_counter()
        answer = call()
        seconds = time.perf_counter() - began
        if run > 0 or sum(values_of("compile", answer)) < COMPILER_SECONDS:
            times.append(seconds)
        if sum(times) > ENOUGH_SECONDS:
            break
    return figure(1000 * statistics.median(times)), answer


def task_of(job: Job, size: int, seed: int, folder: Path) -> Task:
    models = [folder / f"model{i}.model" for i in range(len(job.models))]
    for path, text in zip(models, job.models, strict=True):
        path.write_text(text)
    saving: dict[str, bool | str] = {"out": str(folder / "run"), "overwrite": True}
    options = {**job.options, **(saving if job.saved else {})}
    if job.simulate is None:
        return Task(job.command, None, {}, [], {**options, "tries": size})
    columns = job.simulate(np.random.default_rng([seed, size]), size)
    pl.DataFrame(columns).write_csv(folder / "data.csv")
    task = Task(job.command, folder / "data.csv", columns, models, options)
    if job.command != "report":
        return task
    in_shell(dataclasses.replace(task, command="fit", options=saving))()
    return Task("report", folder / "run", {}, [], {})


def job_cells(name: str, seed: int, folder: Path, failures: list[str]) -> list[str]:
    job, cells = JOBS[name], []
    for size in (job.small, job.large):
        task = task_of(job, size, seed, folder)
        calls = [prepare(task) for prepare in CALLERS.values()]
        times, answers = zip(*map(timed, calls), strict=True)
        cells += [f"{size:,}", *times]
        if any(numbers_in(answer) != numbers_in(answers[0]) for answer in answers):
            failures.append(f"{name}: the interfaces disagree at size {size:,}")
        if not all(values_of("converged", answers[0]) + values_of("complete", answers[0])):
            failures.append(f"{name}: the result at size {size:,} is not vouched for")
    return cells


def python_cells(name: str, seed: int) -> list[str]:
    prepare, large = PYTHON_JOBS[name]
    cells = []
    for size in (Job.small, large):
        call = prepare(simulated.line(np.random.default_rng([seed, size]), size))
        if size == Job.small:
            call()  # which imports and compiles
        cells += [f"{size:,}", "", "", timed(call)[0]]
    return cells


def start_cells() -> list[str]:
    """Whole processes: `kilochain --version`, and a Python that imports the package."""

    def milliseconds(*command: str | Path) -> str:
        return timed(lambda: subprocess.run(command, capture_output=True, check=True))[0]

    program = milliseconds(BUILD / "kilochain", "--version")
    return ["", program, "", milliseconds(sys.executable, "-c", "import kilochain"), *[""] * 4]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    parser.add_argument("--seed", type=int, default=0, help="of the simulated tables")
    options = parser.parse_args()
    rows: list[list[str]] = []
    failures: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        for name in options.jobs:
            if name in JOBS:
                cells = job_cells(name, options.seed, Path(folder), failures)
            else:
                cells = start_cells() if name == "start" else python_cells(name, options.seed)
            rows.append([name, *cells])
            progress(" ".join(rows[-1]))
    print_table("Milliseconds", ["job", "small", *CALLERS, "large", *CALLERS], rows)
    print_machine(["numpy", "pandas"])
    return exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
