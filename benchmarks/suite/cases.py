"""The cases of the suite, by name."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.mcmc.problem import Problem
from benchmarks.suite import hierarchies, mixtures, regressions
from benchmarks.suite.case import Case

CASES: dict[str, Callable[[], Case]] = {
    "linear-5": partial(regressions.linear, 400, 5),
    "linear-25": partial(regressions.linear, 5000, 25),
    "student-5": partial(regressions.robust, 1000, 5),
    "logistic-6": partial(regressions.logistic, 3000, 6),
    "logistic-25": partial(regressions.logistic, 1000, 25),
    "logistic-10": partial(regressions.logistic, 100_000, 10),
    "poisson-8": partial(regressions.poisson, 500, 8),
    "growth": partial(regressions.growth, 27),
    "funnel-8": partial(hierarchies.funnel, 8),
    "groups-linear-85": partial(hierarchies.linear, 900, 85),
    "groups-logistic-50": partial(hierarchies.logistic, 2000, 50),
    "groups-poisson-300": partial(hierarchies.poisson, 3000, 300),
    "crossed-120": partial(hierarchies.crossed, 100, 20),
    "mixture-2": partial(mixtures.normals, 1000, 2),
    "mixture-5": partial(mixtures.normals, 2000, 5),
    "mixture-10": partial(mixtures.normals, 5000, 10),
    "mixture-20": partial(mixtures.normals, 10_000, 20),
}


def load(saved: Any) -> Problem:
    return CASES[str(saved["name"])]().problem(saved["centre"], saved["scale"])
