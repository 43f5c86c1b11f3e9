"""One PyMC mixture with explicit labels, under pm.sample and kilochain.sample."""

import argparse
import sys
import time
from typing import Any

import numpy as np
import pymc as pm

import kilochain
from benchmarks.ess import bulk_ess
from benchmarks.process import CORES
from benchmarks.report import exit_status, figure, print_machine, print_table
from benchmarks.tables import PLANETS, SPEC, Array, read_radii

REQUIRED_RATIO = 1000


def build_model(radii: Array) -> Any:
    with pm.Model() as model:
        w = pm.Beta("w", alpha=1, beta=1)
        thetas = pm.Normal("thetas", mu=np.array([1, 2.5]), sigma=3, shape=2)
        sigmas = pm.HalfNormal("sigmas", sigma=3, shape=2)
        category = pm.Bernoulli("category", p=w, shape=len(radii))
        pm.Normal("obs", mu=thetas[category], sigma=sigmas[category], observed=np.log(radii))
    return model


def least_ess(data: Any) -> float:
    """Each draw is put in order of location, so that chains in either labelling agree."""
    w, thetas, sigmas = (data.posterior[name].values for name in ("w", "thetas", "sigmas"))
    order = thetas.argsort(axis=-1)
    vectors = [
        np.take_along_axis(each, order, -1)[..., k] for each in (thetas, sigmas) for k in (0, 1)
    ]
    return min(map(bulk_ess, [np.where(order[..., 0], 1 - w, w), *vectors]))


def run_kilochain(model: Any) -> tuple[float, float]:
    """The median ESS and seconds of whole calls, after one that compiles."""
    runs = []
    for seed in range(10):
        began = time.perf_counter()
        data = kilochain.sample(model, random_seed=seed)
        seconds = time.perf_counter() - began
        runs.append((least_ess(data), seconds))
    ess, seconds = np.median(runs[1:], axis=0)
    return float(ess), float(seconds)


def run_pymc(model: Any) -> tuple[float, float]:
    """The seconds are those of tuning and sampling, without compilation."""
    data = pm.sample(model=model, chains=CORES, cores=CORES, random_seed=1, progressbar=False)
    return least_ess(data), data.posterior.attrs["sampling_time"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=read_radii, default=PLANETS, metavar=SPEC, help="radii")
    table = parser.parse_args().table
    model = build_model(table.values)
    runs = {"kilochain.sample": run_kilochain(model), "pm.sample": run_pymc(model)}
    rows = [[name, *map(figure, (ess, time, ess / time))] for name, (ess, time) in runs.items()]
    print_table(table.title, ["sampler", "least ESS", "seconds", "ESS per second"], rows)
    own, theirs = (ess / seconds for ess, seconds in runs.values())
    print(f"Ratio: {figure(own / theirs)}.")
    print_machine(["pymc"])
    return exit_status([f"the ratio is under {REQUIRED_RATIO}"] * (own < REQUIRED_RATIO * theirs))


if __name__ == "__main__":
    sys.exit(main())
