"""The process that times one peer with one choice of settings."""

import contextlib
import importlib
import json
import math
import sys
from dataclasses import asdict, dataclass

import numpy as np

from benchmarks.ess import bulk_ess
from benchmarks.mcmc.measurement import Measurement
from benchmarks.mcmc.problem import Sampler, Settings

PILOT_DRAWS = 600  # over all chains
FEWEST_DRAWS = 30  # per chain, for an ESS to mean something
MARGIN = 1.15  # on the draws that a run is expected to need


@dataclass(frozen=True)
class Plan:
    target_ess: int
    repeats: int
    budget: float  # seconds; no repeat starts that would pass it
    in_full: bool  # reach the target once, whatever the budget


def measure(sampler: Sampler, draws: int, seed: int, target_ess: int) -> Measurement:
    run = sampler.run(draws, seed)
    ess = np.array([bulk_ess(parameter) for parameter in np.moveaxis(run.draws, 2, 0)])
    sds = run.draws.std(axis=(0, 1))
    return Measurement(
        target_ess,
        float(ess.min()),
        draws,
        run.warmup_seconds,
        run.sampling_seconds,
        means=run.draws.mean(axis=(0, 1)).tolist(),
        sds=sds.tolist(),
        errors=(sds / np.sqrt(ess)).tolist(),
    )


def measure_repeatedly(sampler: Sampler, chains: int, plan: Plan) -> list[Measurement]:
    """Runs to the target, each sized from the one before; or one shorter run within the budget."""
    last = measure(sampler, max(FEWEST_DRAWS, PILOT_DRAWS // chains), 0, plan.target_ess)
    runs: list[Measurement] = []
    left = plan.budget - last.warmup_seconds - last.sampling_seconds
    if last.seconds > left and not plan.in_full:
        draws = int(last.draws * (left - last.warmup_seconds) / last.sampling_seconds)
        return [measure(sampler, draws, 1, plan.target_ess) if draws > last.draws else last]

    while True:
        draws = max(FEWEST_DRAWS, math.ceil(MARGIN * last.draws * plan.target_ess / last.ess))
        last = measure(sampler, draws, len(runs) + 1, plan.target_ess)
        runs.append(last)
        left -= last.warmup_seconds + last.sampling_seconds
        owes_a_full_run = plan.in_full and all(run.scaled for run in runs) and len(runs) < 5
        if (len(runs) >= plan.repeats or last.seconds > left) and not owes_a_full_run:
            return runs


def main() -> None:
    job = json.loads(sys.argv[1])
    saved = np.load(job["problem"])
    problem = importlib.import_module(f"benchmarks.{saved['source']}").load(saved)
    settings = Settings(**job["settings"])
    runs = []
    with contextlib.redirect_stdout(sys.stderr):
        sampler = importlib.import_module(job["module"]).build(problem, settings)
        if "plan" in job:
            runs = measure_repeatedly(sampler, settings.chains, Plan(**job["plan"]))
        else:
            sampler.run(job["draws"], seed=1)
    print(json.dumps([asdict(run) for run in runs]))


if __name__ == "__main__":
    main()
