"""A problem as a PyMC model."""

from typing import Any

import pymc as pm
import pytensor.tensor as pt

from benchmarks.mcmc.problem import Maths, Problem

PYTENSOR = Maths(lambda x: pt.constant(pm.floatX(x)), pt.exp, pt.log, pt.gammaln, pt.softplus)


def build_model(problem: Problem) -> Any:
    with pm.Model() as model:
        position = pm.Flat("position", shape=problem.centre.size)
        pm.Potential("density", problem.log_density(PYTENSOR, position))
    return model


def initial_values(problem: Problem) -> dict[str, Any]:
    return {"position": pm.floatX(problem.centre)}
