"""What only Python offers. Each function prepares a call, from a table of `simulated.line`."""

from collections.abc import Callable
from typing import Any

import numpy as np

import kilochain
from benchmarks.commands import simulated
from benchmarks.commands.callers import Call
from benchmarks.commands.simulated import Columns
from benchmarks.tables import Array


def likelihood(table: Columns) -> Call:
    design = np.column_stack([np.ones_like(table["x"]), table["x"], table["y"]])
    moments = design.T @ design

    def log_likelihood(points: Array) -> Any:
        misfit = np.column_stack([points[:, :2], -np.ones(len(points))])
        squares = ((misfit @ moments) * misfit).sum(axis=1)
        return -squares / (2 * points[:, 2] ** 2) - len(design) * np.log(points[:, 2])

    return lambda: kilochain.fit_likelihood(log_likelihood, text=simulated.LINE)


def to_arviz(table: Columns) -> Call:
    """The conversion alone, of a fit with a level for each site."""
    return kilochain.fit(table, text=simulated.LEVELS, posterior_predictive=100).to_arviz


def sample(table: Columns) -> Call:
    import pymc as pm

    with pm.Model() as model:
        line = pm.Normal("a", 0, 10) + pm.Normal("b", 0, 10) * table["x"]
        pm.StudentT("y", nu=4, mu=line, sigma=pm.HalfNormal("s", 5), observed=table["y"])
    return lambda: kilochain.sample(model=model, random_seed=1)


# With the rows of the large table.
PYTHON_JOBS: dict[str, tuple[Callable[[Columns], Call], int]] = {
    "likelihood": (likelihood, 10**6),
    "to-arviz": (to_arviz, 10**4),
    "pymc-sample": (sample, 10**5),
}
