"""Vectorised NumPy likelihoods, with their priors in the form that each sampler takes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from benchmarks.tables import ROOT, Array, read_table

ROOT_TWO_PI = np.sqrt(2 * np.pi)


@dataclass(frozen=True)
class Problem:
    """The functions take an array of shape (point, parameter)."""

    priors: str
    log_likelihood: Callable[[Array], Array]
    log_prior: Callable[[Array], Array]  # up to a constant
    from_cube: Callable[[Array], Array]


def normal_density(x: Array, mean: Array, sd: Array) -> Array:
    return np.exp(-0.5 * np.square((x - mean) / sd)) / (ROOT_TWO_PI * sd)


def blunders() -> Problem:
    """A narrow peak among outliers, whose likelihood costs next to nothing."""
    x = read_table(f"{ROOT / 'data' / 'pendulum.csv'}:period").values
    low, high = np.array([0, 1, -7]), np.array([1, 3, 0])
    background = normal_density(x, np.array(2), np.array(1))

    def log_likelihood(points: Array) -> Array:
        rate, period, log_sd = points.T[..., None]
        sound = normal_density(x, period, np.exp(log_sd))
        return np.log((1 - rate) * sound + rate * background).sum(axis=1)

    return Problem(
        "rate ~ uniform(0, 1)\nperiod ~ uniform(1, 3)\nlog_sd ~ uniform(-7, 0)",
        log_likelihood,
        lambda points: np.where(((low < points) & (points < high)).all(axis=1), 0, -np.inf),
        lambda cube: low + (high - low) * cube,
    )


def planets(radii: Array) -> Problem:
    """Two normal components, whose likelihood takes nearly all the time."""
    x, centres = np.log(radii), np.array([1, 2.5, 0, 0])

    def log_likelihood(points: Array) -> Array:
        w, mu0, mu1, sd0, sd1 = points.T[..., None]
        density = (1 - w) * normal_density(x, mu0, sd0) + w * normal_density(x, mu1, sd1)
        return np.log(density + 1e-300).sum(axis=1)

    def log_prior(points: Array) -> Array:
        inside = (points[:, 0] < 1) & (points[:, [0, 3, 4]] > 0).all(axis=1)
        return np.where(inside, -np.square(points[:, 1:] - centres).sum(axis=1) / 18, -np.inf)

    def from_cube(cube: Array) -> Array:
        levels = np.column_stack([cube[:, 1:3], (1 + cube[:, 3:]) / 2])
        return np.column_stack([cube[:, 0], centres + 3 * ndtri(levels)])

    priors = "w ~ beta(1, 1)\nmu[2] ~ normal([1, 2.5], 3)\nsigma[2] ~ half_normal(3)"
    return Problem(priors, log_likelihood, log_prior, from_cube)


def logistic(rows: int = 300, size: int = 12) -> Problem:
    """A logistic regression on correlated predictors."""
    random = np.random.default_rng(0)
    design = random.normal(size=(rows, size)) + random.normal(size=(rows, 1))
    signs = np.sign(design @ random.normal(0, 0.5, size) + random.logistic(size=rows))
    against = -(design * signs[:, None]).T
    return Problem(
        f"slope[{size}] ~ normal(0, 2)",
        lambda points: -np.log1p(np.exp(np.minimum(points @ against, 700))).sum(axis=1),
        lambda points: -np.square(points).sum(axis=1) / 8,
        lambda cube: 2 * ndtri(cube),
    )
