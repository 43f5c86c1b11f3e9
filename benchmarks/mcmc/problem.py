"""The log-radius mixture as the peers see it, and what a peer must provide."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from benchmarks.tables import Array

PARAMETERS = ("w", "mu[0]", "mu[1]", "sigma[0]", "sigma[1]")
PRIOR_CENTRES = (1.0, 2.5)
PRIOR_SCALE = 3.0


@dataclass(frozen=True)
class Problem:
    """Positions are unconstrained: logit w, the two means, then the logs of the two widths."""

    values: Array  # log radii
    counts: Array | None  # how often each value occurs, if ties are merged
    mode: Array

    @property
    def scale(self) -> float:
        """The rough width of the posterior, from the row count alone: a first metric."""
        return float((self.values.size if self.counts is None else self.counts.sum()) ** -0.5)

    def starts(self, chains: int, seed: int) -> Array:
        noise = np.random.default_rng(seed).normal(size=(chains, self.mode.size))
        return self.mode + self.scale * noise


@dataclass(frozen=True)
class Settings:
    backend: str
    precision: int
    chains: int
    warmup: int

    def __str__(self) -> str:
        return f"{self.backend}, float{self.precision}, {self.chains} chains, warm-up {self.warmup}"


@dataclass(frozen=True)
class Run:
    draws: Array  # by chain, draw and parameter, in the order of PARAMETERS
    warmup_seconds: float
    sampling_seconds: float


class Sampler(Protocol):
    """Built from a Problem and Settings; no time that it reports includes compilation."""

    def run(self, draws: int, seed: int) -> Run:
        """Warms up afresh, then makes `draws` draws in each chain."""


def constrain(positions: Array) -> Array:
    weight = 1 / (1 + np.exp(-positions[..., :1]))
    return np.concatenate([weight, positions[..., 1:3], np.exp(positions[..., 3:])], axis=-1)


def find_mode(values: Array) -> Array:
    """The best of several EM fits, with the smaller mean first."""
    fits = [_expectation_maximisation(values, cut) for cut in np.quantile(values, [0.2, 0.5, 0.8])]
    return max(fits, key=lambda fit: fit[0])[1]


def _expectation_maximisation(values: Array, cut: float) -> tuple[float, Array]:
    """The log likelihood and position reached from a split of the values at `cut`."""
    shares = np.stack([values <= cut, values > cut]).astype(float)
    best = -np.inf
    for _ in range(500):
        sizes = shares.sum(axis=1)
        mu = shares @ values / sizes
        squares = (values - mu[:, None]) ** 2
        variance = (shares * squares).sum(axis=1) / sizes
        terms = (sizes / np.sqrt(variance))[:, None] * np.exp(-squares / (2 * variance[:, None]))
        shares = terms / terms.sum(axis=0)
        previous, best = best, float(np.log(terms.sum(axis=0)).sum())
        if best - previous < 1e-3:
            break
    order = np.argsort(mu)
    logit = np.log(sizes[order[1]] / sizes[order[0]])
    return best, np.concatenate([[logit], mu[order], np.log(variance[order]) / 2])
