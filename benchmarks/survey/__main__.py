"""python -m benchmarks.survey: do the survey likelihoods agree with NumPyro, and how fast?"""

import argparse
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.mcmc.peers import XLA_CPU_FLAGS
from benchmarks.process import run_worker
from benchmarks.program import Program
from benchmarks.report import exit_status, figure, print_machine, print_table, progress
from benchmarks.survey.cases import CASES
from benchmarks.tables import ROOT

TARGET_ESS = 4000
LARGEST_MISS = 4.5  # in combined Monte Carlo errors; about 30 means pass it once in 5,000 runs
RADVEL_STEPS = 4000
RADVEL_RATIO = 20
LATENT = ("r[", "level[")

Summaries = dict[str, dict[str, float]]


def fit(program: Program, name: str, folder: Path) -> Any:
    table, data, model = CASES[name].table(), folder / "table.csv", folder / "case.model"
    cells = np.column_stack(list(table.values()))
    np.savetxt(data, cells, fmt="%.10g", delimiter=",", header=",".join(table), comments="")
    model.write_text(CASES[name].model)
    return program.fit(data, model, 1, "--evidence", "none").content


def largest_miss(ours: Summaries, theirs: Summaries) -> float:
    def miss(a: dict[str, float], b: dict[str, float]) -> float:
        variance = sum(side["sd"] ** 2 / side["ess_bulk"] for side in (a, b))
        return abs(a["mean"] - b["mean"]) / math.sqrt(variance)

    return max(miss(ours[name], summary) for name, summary in theirs.items())


def beside_radvel(ours: Any, our_rate: float) -> list[str]:
    means = {name: summary["mean"] for name, summary in ours["parameters"].items()}
    job = {"start": means, "steps": RADVEL_STEPS}
    rate = run_worker("benchmarks.survey.radvel_worker", job, {}).content["rate"]
    ratio = our_rate / rate
    print(f"RadVel gives {figure(rate)} effective draws per second: ratio {figure(ratio)}.\n")
    return [] if ratio >= RADVEL_RATIO else [f"orbits: only {ratio:.1f} times faster than RadVel"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "kilochain")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seconds", type=float, default=10, help="of sampling, for NumPyro")
    parser.add_argument("--require-ratio", type=float, default=10, metavar="R")
    options = parser.parse_args()
    program = Program(options.program, "cpu", options.program.resolve().parent / "cache")
    rows, failures = [], []
    for name in options.cases:
        progress(name)
        with tempfile.TemporaryDirectory() as folder:
            ours = fit(program, name, Path(folder))
        shared = {k: v for k, v in ours["parameters"].items() if not k.startswith(LATENT)}
        if sites := CASES[name].sites:
            shared = {k: v for k, v in shared.items() if k.partition("[")[0] in sites}
        else:
            shared = {k: v for k, v in shared.items() if not v["derived"]}
        start: dict[str, list[float]] = {}
        for label, summary in shared.items():
            start.setdefault(label.partition("[")[0], []).append(summary["mean"])
        theirs = run_worker(
            "benchmarks.survey.worker",
            {"case": name, "start": start, "seconds": options.seconds},
            {"XLA_FLAGS": " ".join(XLA_CPU_FLAGS)},
        ).content
        our_rate = min(p["ess_bulk"] for p in shared.values()) / ours["seconds"]["inference"]
        their_ess = min(p["ess_bulk"] for p in theirs["parameters"].values())
        their_rate = TARGET_ESS / (theirs["warmup"] + theirs["sampling"] * TARGET_ESS / their_ess)
        miss, ratio = largest_miss(shared, theirs["parameters"]), our_rate / their_rate
        sizes = [str(ours["rows"]["used"]), str(len(ours["parameters"]))]
        rows.append([name, *sizes, *map(figure, (our_rate, their_rate, ratio)), f"{miss:.1f}"])
        if miss > LARGEST_MISS:
            failures.append(f"{name}: a mean differs by {miss:.1f} errors")
        if ratio < options.require_ratio:
            failures.append(f"{name}: only {ratio:.1f} times faster")
        if name == "orbits":
            failures += beside_radvel(ours, our_rate)
    header = ["case", "rows", "parameters", "kilochain", "NumPyro", "ratio", "miss, in errors"]
    print_table("Effective draws per second", header, rows)
    print_machine(["jax", "numpyro"])
    return exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
