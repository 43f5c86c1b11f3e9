"""Models whose evidence is known exactly, each with a table drawn afresh for every seed."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
LOG_2PI = math.log(2 * math.pi)


@dataclass(frozen=True)
class Problem:
    model: str
    table: dict[str, Array]
    log_evidence: float


def log_normal(x: Array | float, mean: Array | float, sd: float) -> Array:
    return np.asarray(-0.5 * ((x - mean) / sd) ** 2 - math.log(sd) - LOG_2PI / 2)


def log_sum(terms: Array) -> float:
    return float(np.logaddexp.reduce(terms))


def conjugate(dimension: int, random: np.random.Generator) -> Problem:
    """A regression under a normal-gamma prior, for which y is a multivariate Student-t."""
    rows, count, shape, rate = 60, dimension - 1, 3.0, 2.0
    design = random.normal(size=(rows, count)) + 0.5 * random.normal(size=(rows, 1))
    y = design @ random.normal(size=count) + random.normal(size=rows)
    scale = np.eye(rows) + design @ design.T
    distance = y @ np.linalg.solve(scale, y)
    log_evidence = (
        math.lgamma(shape + rows / 2)
        - math.lgamma(shape)
        + shape * math.log(rate)
        - (rows * LOG_2PI + np.linalg.slogdet(scale)[1]) / 2
        - (shape + rows / 2) * math.log(rate + distance / 2)
    )
    columns = {f"x{j}": design[:, j] for j in range(count)}
    model = f"""tau ~ gamma({shape}, {rate})
        b[{count}] ~ normal(0, 1 / sqrt(tau))
        observe y ~ normal(sum(b * [{", ".join(columns)}]), 1 / sqrt(tau))"""
    return Problem(model, {"y": y, **columns}, log_evidence)


def plateau(random: np.random.Generator) -> Problem:
    """A likelihood of 1 on a tenth of the prior, and 0 elsewhere."""
    model = """theta ~ uniform(0, 1)
        observe hit ~ bernoulli(abs(theta - centre) < 0.05)"""
    return Problem(model, {"hit": np.ones(1), "centre": random.uniform(0.1, 0.9, 1)}, math.log(0.1))


def spike(random: np.random.Generator) -> Problem:
    """A peak a thousand times narrower than the broad one that it stands on, and about as heavy."""
    y = random.normal(size=1)
    model = """theta ~ normal(0, 3)
        observe y ~ mixture([0.4, 0.6], normal(theta, 0.001), normal(theta + 0.7, 1))"""
    parts = [
        math.log(0.4) + log_normal(y[0], 0, math.hypot(3, 0.001)),
        math.log(0.6) + log_normal(y[0], 0.7, math.hypot(3, 1)),
    ]
    return Problem(model, {"y": y}, log_sum(np.array(parts)))


def unequal_modes(random: np.random.Generator) -> Problem:
    """Only squares are observed, so each of two parameters has two modes that the prior weighs."""
    y = random.uniform(2, 4, 2)
    model = """theta[2] ~ normal([0.5, -1], 1.5)
        observe [a, b] ~ normal(theta^2, 0.1)"""
    grid, step = np.linspace(-4, 4, 8001, retstep=True)
    log_evidence = sum(
        log_sum(log_normal(grid, mean, 1.5) + log_normal(value, grid**2, 0.1)) + math.log(step)
        for mean, value in zip((0.5, -1), y, strict=True)
    )
    return Problem(model, {"a": y[:1], "b": y[1:]}, log_evidence)


def exchangeable(components: int, random: np.random.Generator) -> Problem:
    """Summed over every assignment of rows to components, given which all is conjugate."""
    rows, variance = 9, 25.0
    y = 4.0 * random.integers(-1, 2, rows) + random.normal(size=rows)
    labels = np.array(list(itertools.product(range(components), repeat=rows)))
    log_factorials = np.array([math.lgamma(n + 1) for n in range(rows + 1)])
    terms = np.full(len(labels), math.lgamma(components) - math.lgamma(components + rows))
    for k in range(components):
        count, total = (labels == k).sum(axis=1), (labels == k) @ y
        spread = 1 + count * variance
        terms += log_factorials[count] + (variance * total**2 / spread - np.log(spread)) / 2
    model = f"""w[{components}] ~ dirichlet(1)
        mu[{components}] ~ normal(0, 5)
        observe y ~ mixture(w, normal(mu, 1))"""
    return Problem(model, {"y": y}, log_sum(terms) - (y @ y + rows * LOG_2PI) / 2)


PROBLEMS: dict[str, Callable[[np.random.Generator], Problem]] = {
    "conjugate, 2 dimensions": partial(conjugate, 2),
    "conjugate, 10 dimensions": partial(conjugate, 10),
    "conjugate, 30 dimensions": partial(conjugate, 30),
    "plateau": plateau,
    "spike on a broad mode": spike,
    "unequal modes": unequal_modes,
    "2 exchangeable components": partial(exchangeable, 2),
    "3 exchangeable components": partial(exchangeable, 3),
}
