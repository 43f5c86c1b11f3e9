"""Times whole runs on long tables, reading included, and holds them to a float64 reference."""

import argparse
import dataclasses
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.long_tables.cases import CASES
from benchmarks.long_tables.files import prepared
from benchmarks.long_tables.reference import Reference
from benchmarks.report import exit_status, figure, print_machine, print_table
from benchmarks.tables import ROOT

MOST_MEAN_MISS = 0.1  # in sds
MOST_EVIDENCE_MISS = 0.05


@dataclasses.dataclass(frozen=True)
class Run:
    status: int
    result: Any
    seconds: float
    megabytes: float


def run(command: list[str]) -> Run:
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        result = json.loads(output.read() or "null")
    return Run(child.returncode, result, seconds, usage.ru_maxrss * 1024 / 1e6)


def misses(result: Any, names: list[str], reference: Reference) -> tuple[float, float]:
    """The largest of the means', in sds, and that of ln Z."""
    means = np.array([result["parameters"][name]["mean"] for name in names])
    worst = np.abs((means - reference.means) / reference.sds).max()
    return float(worst), result["log_evidence"]["value"] - reference.log_evidence


def measure(options: argparse.Namespace, name: str, rows: int, seed: int) -> tuple[list[str], bool]:
    """A line of the report, and whether the fit is right."""
    table, reference = prepared(name, rows, seed, options.folder)
    model = options.folder / f"{name}.model"
    model.write_text(CASES[name].model)
    program = str(options.program.resolve())
    with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
        compiling = [program, "compile", str(model), "--out", f"{scratch}/model.kcm"]
        subprocess.run(compiling, check=True, stdout=subprocess.DEVNULL)
        command = [program, "fit", str(table), f"{scratch}/model.kcm", "--json", "--device", "cpu"]
        command += ["--seed", str(seed), *(["--loo"] if options.loo else [])]
        command += ["--out", scratch, "--overwrite"] if options.out else []
        done = min((run(command) for _ in range(options.repeats)), key=lambda each: each.seconds)
    line = [name, f"{rows:,}", str(seed), figure(done.seconds), figure(done.megabytes)]
    if done.status != 0:
        return [*line, f"status {done.status}", ""], False
    mean, evidence = misses(done.result, list(CASES[name].truth), reference)
    # A rare component's mode lies a few hundredths of an sd from its mean.
    allowed = MOST_MEAN_MISS * (2 if name.startswith("rare") else 1)
    is_right = mean < allowed and abs(evidence) < MOST_EVIDENCE_MISS
    return [*line, f"{mean:.3f}", f"{evidence:+.3f}"], is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", default=["normals"], metavar="CASE", help=", ".join(CASES))
    add("--rows", type=float, nargs="+", default=[1e5, 1e6, 1e7])
    add("--seeds", type=int, default=1, help="tables of each size")
    add("--repeats", type=int, default=1, help="runs of which the quickest counts")
    add("--out", action="store_true", help="save each run too")
    add("--loo", action="store_true", help="cross-validate too")
    add("--program", type=Path, default=ROOT / "build" / "kilochain")
    add("--folder", type=Path, default=ROOT / "build" / "long_tables", help="keeps the tables")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown case '{unknown.pop()}'")
    options.folder.mkdir(parents=True, exist_ok=True)
    measured = [
        measure(options, name, int(rows), seed)
        for name in options.cases
        for rows in options.rows
        for seed in range(1, options.seeds + 1)
    ]
    header = ["case", "rows", "seed", "seconds", "peak MB", "means off, sd", "ln Z off"]
    print_table("Long tables", header, [line for line, _ in measured])
    print_machine(["numpy"])
    return exit_status([" ".join(line) for line, is_right in measured if not is_right])


if __name__ == "__main__":
    sys.exit(main())
