"""RadVel's posterior under its own sampler, an emcee ensemble of 50 walkers on each core.

The walkers start at the posterior mean, in RadVel's recommended basis. Neither the first quarter
of the steps nor the diagnostics are timed.
"""

import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import emcee
import numpy as np
import radvel

from benchmarks.ess import bulk_ess
from benchmarks.process import CORES
from benchmarks.survey.cases import CASES
from benchmarks.tables import Array

WALKERS = 50


def posterior_of(job: dict[str, Any]) -> Any:
    table = CASES["orbits"].table()
    start = job["start"]
    values = radvel.Parameters(2, basis="per tp e w k")
    for i in (0, 1):
        for theirs, ours in ("per", "period"), ("e", "e"), ("w", "omega"), ("k", "k"):
            values[f"{theirs}{i + 1}"] = radvel.Parameter(start[f"{ours}[{i}]"])
        turns = (start[f"omega[{i}]"] - start[f"longitude[{i}]"]) / (2 * np.pi)
        values[f"tp{i + 1}"] = radvel.Parameter(turns * start[f"period[{i}]"])
    values = values.basis.to_any_basis(values, "per tc secosw sesinw k")
    values["dvdt"], values["curv"] = (radvel.Parameter(0, vary=False) for _ in range(2))
    instruments = np.unique(table["tel"]).astype(int)
    for i in instruments:
        values[f"gamma_{i}"] = radvel.Parameter(start[f"offset[{i}]"])
        values[f"jit_{i}"] = radvel.Parameter(start[f"jitter[{i}]"])
    model = radvel.RVModel(values)
    parts = [
        radvel.likelihood.RVLikelihood(
            model, *(table[name][table["tel"] == i] for name in ("t", "v", "error")), suffix=f"_{i}"
        )
        for i in instruments
    ]
    posterior = radvel.posterior.Posterior(radvel.likelihood.CompositeLikelihood(parts))
    posterior.priors += [radvel.prior.EccentricityPrior(2), radvel.prior.PositiveKPrior(2)]
    posterior.priors += [radvel.prior.HardBounds(f"jit_{i}", 0, 15) for i in instruments]
    return posterior


def run_ensemble(job: dict[str, Any], seed: int) -> tuple[Array, float]:
    posterior = posterior_of(job)
    centre = posterior.get_vary_params()
    walkers = centre + 0.02 * np.random.default_rng(seed).normal(size=(WALKERS, centre.size))
    sampler = emcee.EnsembleSampler(WALKERS, centre.size, posterior.logprob_array)
    sampler.random_state = np.random.RandomState(seed).get_state()
    state = sampler.run_mcmc(walkers, job["steps"] // 4, store=False)
    began = time.perf_counter()
    sampler.run_mcmc(state, job["steps"] - job["steps"] // 4)
    return sampler.get_chain(), time.perf_counter() - began


def main() -> None:
    job = json.loads(sys.argv[1])
    with ProcessPoolExecutor(CORES) as pool:
        runs = list(pool.map(run_ensemble, [job] * CORES, range(CORES)))
    draws = np.concatenate([chain for chain, _ in runs], axis=1)
    ess = min(bulk_ess(each) for each in draws.T)
    print(json.dumps({"rate": ess / max(seconds for _, seconds in runs)}))


if __name__ == "__main__":
    main()
