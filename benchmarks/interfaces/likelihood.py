"""One NumPy likelihood under kilochain, emcee and nautilus. kilochain must be twice as fast."""

import argparse
import sys
import time
from typing import Any

import emcee
import nautilus
import numpy as np

import kilochain
from benchmarks.ess import bulk_ess
from benchmarks.interfaces.problems import Problem, blunders, logistic, planets
from benchmarks.report import exit_status, figure, print_machine, print_table, progress
from benchmarks.tables import PLANETS, SPEC, Array, read_radii

ESS = 10_000
WALKERS = (32, 128)
MOVES = {"stretch": emcee.moves.StretchMove, "differential": emcee.moves.DEMove}


def run_kilochain(problem: Problem, **options: Any) -> tuple[kilochain.Result, float]:
    """The run of median length among three seeds, and its seconds."""
    runs = []
    for seed in (1, 2, 3):
        began = time.perf_counter()
        result = kilochain.fit_likelihood(
            problem.log_likelihood, text=problem.priors, ess=ESS, seed=seed, **options
        )
        runs.append((result, time.perf_counter() - began))
    return sorted(runs, key=lambda run: run[1])[1]


def emcee_rate(problem: Problem, start: Array, move: Any, seconds: float) -> float:
    """Effective draws per second. The walkers start at exact draws, so nothing is burnt in."""

    def log_posterior(points: Array) -> Array:
        heights = problem.log_prior(points)
        inside = np.isfinite(heights)
        heights[inside] += problem.log_likelihood(points[inside])
        return heights

    sampler = emcee.EnsembleSampler(*start.shape, log_posterior, moves=move, vectorize=True)
    state, began = start, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < seconds:
        state = sampler.run_mcmc(state, 200)
    return min(map(bulk_ess, sampler.get_chain().T)) / elapsed


def best_emcee(problem: Problem, result: kilochain.Result, seconds: float) -> tuple[float, str]:
    draws = np.column_stack([values.ravel() for values in result.draws.values()])
    if "mu[0]" in result.draws:  # It is given one labelling to sample.
        draws = draws[draws[:, 1] < draws[:, 2]]
    starts = np.random.default_rng(0).permutation(np.unique(draws, axis=0))
    return max(
        (emcee_rate(problem, starts[:walkers], move(), seconds), f"{walkers} walkers, {name}")
        for walkers in WALKERS
        for name, move in MOVES.items()
    )


def run_nautilus(
    problem: Problem, size: int, networks: int, cap: float
) -> tuple[float | None, float]:
    """ln Z to 0.01, or None if the time ran out, and the seconds."""
    began = time.perf_counter()
    sampler = nautilus.Sampler(
        problem.from_cube,
        problem.log_likelihood,
        n_dim=size,
        n_live=300,
        n_batch=300,
        n_networks=networks,
        vectorized=True,
        seed=1,
    )
    finished = sampler.run(n_eff=10_000, discard_exploration=True, timeout=cap)
    return float(sampler.log_z) if finished else None, time.perf_counter() - began


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=read_radii, default=PLANETS, metavar=SPEC, help="radii")
    parser.add_argument("--seconds", type=float, default=2, help="for each of emcee's settings")
    parser.add_argument("--cap", type=float, default=120, help="seconds for nautilus")
    options = parser.parse_args()
    problems = {"blunders": blunders(), "planets": planets(options.table.values)}
    sampling, evidence, failures = [], [], []
    for name, problem in (problems | {"logistic": logistic()}).items():
        result, seconds = run_kilochain(problem, evidence="none")
        rate = min(map(bulk_ess, result.draws.values())) / seconds
        rival, settings = best_emcee(problem, result, options.seconds)
        sampling.append([name, figure(rate), figure(rival), settings, figure(rate / rival)])
        progress(" ".join(sampling[-1]))

        result, seconds = run_kilochain(problem)
        value, longer = None, options.cap
        for networks in (0, 1):
            found, taken = run_nautilus(problem, len(result.draws), networks, longer)
            if found is not None and taken < longer:
                value, longer = found, taken
        assert result.log_evidence is not None
        own = "{:.3f} ± {:.3f}".format(*result.log_evidence)
        theirs = "stopped" if value is None else f"{value:.3f}"
        evidence.append(
            [name, own, figure(seconds), theirs, *map(figure, (longer, longer / seconds))]
        )
        progress(" ".join(evidence[-1]))
        if min(rate / rival, longer / seconds) < 2:
            failures.append(f"kilochain is not twice as fast on {name}")
    header = ["problem", "kilochain", "emcee", "its best settings", "ratio"]
    print_table("Effective draws per second", header, sampling)
    header = ["problem", "kilochain", "seconds", "nautilus", "seconds", "ratio"]
    print_table("Time to ln Z", header, evidence)
    print_machine(["numpy", "emcee", "nautilus-sampler"])
    return exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
