"""The process that makes one run of dynesty or nautilus, on one core."""

import contextlib
import json
import math
import sys
import time
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from benchmarks.nested.estimate import Estimate
from benchmarks.nested.models import MODELS, Model, log_likelihood, log_likelihoods
from benchmarks.tables import Array


@dataclass(frozen=True)
class Task:
    model: Model
    values: Array
    seed: int
    cap: float  # seconds


def run_dynesty(task: Task, **settings: Any) -> Estimate:
    import dynesty

    from_cube, values = task.model.from_cube, task.values
    began = time.perf_counter()

    def likelihood(cube: Array) -> float:
        # Checked here because a single iteration can last for minutes.
        if time.perf_counter() - began > task.cap:
            raise TimeoutError
        return float(log_likelihood(from_cube(cube), values))

    try:
        rng = np.random.default_rng(task.seed)
        sampler = dynesty.NestedSampler(
            likelihood, lambda cube: cube, task.model.dimensions, rstate=rng, **settings
        )
        sampler.run_nested(dlogz=0.1, print_progress=False, save_bounds=False)
    except TimeoutError:
        return Estimate(task.cap)
    seconds = time.perf_counter() - began
    return Estimate(seconds, float(sampler.results.logz[-1]), float(sampler.results.logzerr[-1]))


def run_nautilus(task: Task, n_eff: float, f_live: float = 0.01, **settings: Any) -> Estimate:
    import nautilus

    def likelihood(cubes: Array) -> Any:
        batch = np.array([task.model.from_cube(cube) for cube in cubes])
        return log_likelihoods(batch, task.values)

    began = time.perf_counter()
    sampler = nautilus.Sampler(
        lambda cubes: cubes,
        likelihood,
        n_dim=task.model.dimensions,
        vectorized=True,
        seed=task.seed,
        **settings,
    )
    # Keeping the exploration's points would bias ln Z by more than its error.
    if not sampler.run(f_live=f_live, n_eff=n_eff, discard_exploration=True, timeout=task.cap):
        return Estimate(task.cap)
    return Estimate(time.perf_counter() - began, float(sampler.log_z), 1 / math.sqrt(sampler.n_eff))


def main() -> None:
    job = json.loads(sys.argv[1])
    model = MODELS[job["model"]]
    values = model.observed(np.loadtxt(job["table"], skiprows=1, ndmin=1))
    centre = model.from_cube(np.full(model.dimensions, 0.5))
    log_likelihood(centre, values)  # compile before the clock starts
    log_likelihoods(centre[None], values)
    run = run_dynesty if job["peer"] == "dynesty" else run_nautilus
    with contextlib.redirect_stdout(sys.stderr):
        estimate = run(Task(model, values, job["seed"], job["cap"]), **job["settings"])
    print(json.dumps(asdict(estimate)))


if __name__ == "__main__":
    main()
