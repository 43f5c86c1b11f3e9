"""A posterior as the peers see it, and what a peer must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from benchmarks.tables import Array

LARGEST_DENSE_METRIC = 40


@dataclass(frozen=True)
class Maths:
    """JAX's or PyTensor's functions, so that each density is written once."""

    array: Callable[[Any], Any]
    exp: Callable[[Any], Any]
    log: Callable[[Any], Any]
    log_gamma: Callable[[Any], Any]
    softplus: Callable[[Any], Any]


@dataclass(frozen=True)
class Problem:
    """Positions are unconstrained."""

    log_density: Callable[[Maths, Any], Any]  # up to a constant
    constrain: Callable[[Array], Array]  # from positions to what is reported, along the last axis
    centre: Array
    scale: Array  # the rough width of the posterior: a first metric

    @property
    def wants_dense_metric(self) -> bool:
        return self.centre.size <= LARGEST_DENSE_METRIC

    def starts(self, chains: int, seed: int) -> Array:
        noise = np.random.default_rng(seed).normal(size=(chains, self.centre.size))
        return self.centre + self.scale * noise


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
    draws: Array  # by chain, draw and reported parameter
    warmup_seconds: float
    sampling_seconds: float


class Sampler(Protocol):
    """Built from a Problem and Settings; no time that it reports includes compilation."""

    def run(self, draws: int, seed: int) -> Run:
        """Warms up afresh, then makes `draws` draws in each chain."""
