"""The log-radius mixture in PyMC, with labels summed out."""

from typing import Any

import numpy as np
import pymc as pm

from benchmarks.mcmc.problem import PRIOR_CENTRES, PRIOR_SCALE, Problem, constrain

VARIABLES = ("w", "mu", "sigma")


def build_model(problem: Problem) -> Any:
    values = pm.floatX(problem.values)
    counts = 1 if problem.counts is None else pm.floatX(problem.counts)
    with pm.Model() as model:
        w = pm.Beta("w", 1, 1)
        mu = pm.Normal("mu", np.array(PRIOR_CENTRES), PRIOR_SCALE)
        sigma = pm.HalfNormal("sigma", PRIOR_SCALE, shape=2)
        # Summing densities takes fewer transcendentals than pm.NormalMixture's log-sum-exp.
        densities = sum(
            weight / sigma[k] * pm.math.exp(-0.5 * ((values - mu[k]) / sigma[k]) ** 2)
            for k, weight in enumerate([1 - w, w])
        )
        pm.Potential("rows", (counts * pm.math.log(densities)).sum())
    return model


def initial_values(problem: Problem) -> dict[str, Any]:
    mode = pm.floatX(constrain(problem.mode))
    return {"w": mode[0], "mu": mode[1:3], "sigma": mode[3:]}
