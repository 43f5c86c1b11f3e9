"""Simulated tables, their models, and the same models' densities in NumPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Columns = dict[str, Array]

TWO_NORMALS = """w ~ beta(1, 1)
mu[2] ~ normal(0, 10)
sigma[2] ~ half_normal(3)
"""
MIXTURE_NAMES = ["w", "mu[0]", "mu[1]", "sigma[0]", "sigma[1]"]
MIXTURE_TRUTH = [0.3, 0.0, 2.5, 0.6, 1.0]


@dataclass(frozen=True)
class Case:
    model: str
    truth: dict[str, float]
    simulate: Callable[[np.random.Generator, int], Columns]
    log_density: Callable[[Array, Columns], float]  # of prior times likelihood
    labellings: int = 1


def log_normal(x: Array | float, mean: Array | float, variance: Array | float) -> Array:
    return np.asarray(-0.5 * ((x - mean) ** 2 / variance + np.log(2 * math.pi * variance)))


def log_half_normal(x: Array | float, sd: float) -> Array:
    return math.log(2) + log_normal(x, 0, sd**2)


def mixture_density(point: Array, columns: Columns) -> float:
    w, mu, sigma = point[0], point[1:3], point[3:5]
    noise = columns["error"] ** 2 if "error" in columns else 0.0
    terms = [
        math.log(weight) + log_normal(columns["x"], mu[k], sigma[k] ** 2 + noise)
        for k, weight in enumerate([1 - w, w])
    ]
    prior = log_normal(mu, 0, 100).sum() + log_half_normal(sigma, 3).sum()
    return float(np.logaddexp(*terms).sum() + prior)


def mixture_case(truth: list[float], with_errors: bool = False) -> Case:
    def simulate(random: np.random.Generator, rows: int) -> Columns:
        label = (random.random(rows) < truth[0]).astype(int)
        x = random.normal(np.array(truth[1:3])[label], np.array(truth[3:5])[label])
        if not with_errors:
            return {"x": x}
        error = random.uniform(0.1, 0.7, rows)
        return {"x": random.normal(x, error), "error": error}

    spread = "sqrt(sigma^2 + error^2)" if with_errors else "sigma"
    model = f"{TWO_NORMALS}observe x ~ mixture([1 - w, w], normal(mu, {spread}))\n"
    return Case(model, dict(zip(MIXTURE_NAMES, truth, strict=True)), simulate, mixture_density, 2)


def rare_case(distance: float, width: float) -> Case:
    """A thousandth of the rows lie at `distance` from a standard normal."""
    if distance > 0:
        return mixture_case([0.001, 0, distance, 1, width])
    return mixture_case([0.999, distance, 0, width, 1])


def simulate_line(random: np.random.Generator, rows: int) -> Columns:
    x, error = random.uniform(-2, 5, rows), random.uniform(0.1, 0.7, rows)
    return {"x": x, "y": random.normal(1 + 0.5 * x, np.hypot(0.4, error)), "error": error}


def line_density(point: Array, columns: Columns) -> float:
    a, b, scatter = point
    terms = log_normal(columns["y"], a + b * columns["x"], scatter**2 + columns["error"] ** 2)
    return float(terms.sum() + log_normal(point[:2], 0, 100).sum() + log_half_normal(scatter, 3))


LINE = """a ~ normal(0, 10)
b ~ normal(0, 10)
scatter ~ half_normal(3)
observe y ~ normal(a + b * x, sqrt(scatter^2 + error^2))
"""

CASES = {
    "normals": mixture_case(MIXTURE_TRUTH),
    "errors": mixture_case(MIXTURE_TRUTH, with_errors=True),
    "line": Case(LINE, {"a": 1, "b": 0.5, "scatter": 0.4}, simulate_line, line_density),
    "rare-near": rare_case(6, 0.3),
    "rare-left": rare_case(-8, 1),
    "rare-far": rare_case(25, 0.05),
}
