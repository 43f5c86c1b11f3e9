"""python -m benchmarks.calibration: are the evidence's errors and the intervals honest?

Exits with 1 if not. The limits on coverage are those for 100 seeds; with fewer they widen with the
binomial standard error.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.calibration.clusters import CLUSTERS
from benchmarks.calibration.exact import PROBLEMS, Array
from benchmarks.calibration.orbits import angle, orbit
from benchmarks.calibration.simulated import SIMULATIONS
from benchmarks.calibration.surveyed import SURVEY_SIMULATIONS

LEVELS = np.array([0, 2.5, 16, 50, 84, 97.5, 100]) / 100
# Chi-squared with 5 degrees of freedom passes this once in 10,000.
LARGEST_CHI_SQUARED = 25.7
SURVEY = SURVEY_SIMULATIONS | CLUSTERS | {"orbit": orbit, "angle": angle}
ALL_SIMULATIONS = SIMULATIONS | SURVEY


def fit(program: str, model: str, table: dict[str, Array], seed: int) -> dict[str, Any] | None:
    """The result, or None if the run did not vouch for it."""
    with tempfile.TemporaryDirectory() as folder:
        data_path, model_path = Path(folder, "table.csv"), Path(folder, "calibration.model")
        cells = np.column_stack(list(table.values()))
        np.savetxt(data_path, cells, delimiter=",", header=",".join(table), comments="")
        model_path.write_text(model)
        command = [program, "fit", str(data_path), str(model_path), "--json", "--seed", str(seed)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 3:
        print(f"seed {seed}: {done.stderr.strip()}", file=sys.stderr)
        return None
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def evidences_are_honest(program: str, seeds: int) -> bool:
    widening = math.sqrt(max(1, 100 / seeds))
    print("| model | within 2 errors | largest miss, in errors | mean error | unresolved |")
    print("|---|---|---|---|---|")
    shares, worst = [], 0.0
    for index, (name, make) in enumerate(PROBLEMS.items()):
        misses, errors = [], []
        for seed in range(1, seeds + 1):
            problem = make(np.random.default_rng([index, seed]))
            if result := fit(program, problem.model, problem.table, seed):
                errors.append(result["log_evidence"]["error"])
                misses.append(
                    abs(result["log_evidence"]["value"] - problem.log_evidence) / errors[-1]
                )
        held = sum(miss <= 2 for miss in misses)
        shares.append(held / seeds)
        worst = max([worst, *misses])
        print(
            f"| {name} | {held} of {seeds} | {max(misses, default=math.nan):.1f} "
            f"| {np.mean(errors):.4f} | {seeds - len(misses)} |",
            flush=True,
        )
    print(f"\nIn all, {np.mean(shares):.1%} of the two-sigma intervals hold the truth.\n")
    overall_is_near = abs(np.mean(shares) - 0.95) <= 0.03 * widening + 1e-9
    return bool(overall_is_near and min(shares) >= 0.95 - 0.08 * widening - 1e-9 and worst <= 5)


def intervals_are_honest(program: str, simulations: int, models: list[str]) -> bool:
    """The truth must fall between each pair of reported quantiles as often as their levels say."""
    print("| model | quantity | counts between quantiles | chi-squared (5 dof) | unconverged |")
    print("|---|---|---|---|---|")
    honest = True
    for index, (name, make) in enumerate(ALL_SIMULATIONS.items()):
        if name not in models:
            continue
        counts: dict[str, Array] = {}
        failures = 0
        for seed in range(1, simulations + 1):
            simulation = make(np.random.default_rng([100 + index, seed]))
            result = fit(program, simulation.model, simulation.table, seed)
            if result is None:
                failures += 1
                continue
            for quantity, truth in simulation.truths.items():
                quantiles = list(result["parameters"][quantity]["quantiles"].values())
                counts.setdefault(quantity, np.zeros(6))[np.searchsorted(quantiles, truth)] += 1
        for quantity, found in counts.items():
            expected = np.diff(LEVELS) * found.sum()
            statistic = ((found - expected) ** 2 / expected).sum()
            honest = honest and statistic < LARGEST_CHI_SQUARED
            cells = " ".join(f"{count:.0f}" for count in found)
            print(f"| {name} | {quantity} | {cells} | {statistic:.1f} | {failures} |", flush=True)
        honest = honest and failures <= simulations / 100
    return honest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/kilochain")
    parser.add_argument("--seeds", type=int, default=100, help="runs of each exact model")
    parser.add_argument("--simulations", type=int, default=400, help="tables for each model")
    parser.add_argument(
        "--models",
        nargs="+",
        choices=[*ALL_SIMULATIONS, "survey"],
        help="simulate only these, or all the survey likelihoods, and skip the evidences",
    )
    options = parser.parse_args()
    models = options.models or list(SIMULATIONS)
    if "survey" in models:
        models += list(SURVEY)
    verdicts = [] if options.models else [evidences_are_honest(options.program, options.seeds)]
    verdicts.append(intervals_are_honest(options.program, options.simulations, models))
    print(f"\ncalibration: {sum(verdicts)} passed, {len(verdicts) - sum(verdicts)} failed")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
