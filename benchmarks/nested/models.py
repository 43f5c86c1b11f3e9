"""The benchmark models for nested sampling: compiled likelihoods and maps from the unit cube."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numba
import numpy as np
from scipy.special import gammainccinv, ndtri

from benchmarks.tables import Array

HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


@numba.njit(fastmath=True)
def _mixture(values: Array, weights: Array, means: Array, sds: Array) -> float:
    """The log likelihood of a normal mixture, by a streaming log-sum-exp."""
    offsets = np.log(np.maximum(weights, 1e-300) / sds) - HALF_LOG_TWO_PI
    precisions = 1 / sds
    total, product = 0.0, 1.0
    for value in values:
        top, rest = offsets[0] - 0.5 * ((value - means[0]) * precisions[0]) ** 2, 1.0
        for k in range(1, weights.size):
            term = offsets[k] - 0.5 * ((value - means[k]) * precisions[k]) ** 2
            ratio = math.exp(-abs(term - top))
            rest = rest * ratio + 1 if term > top else rest + ratio
            top = max(top, term)
        total += top
        product *= rest
        if product > 1e250:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@numba.njit
def log_likelihood(parameters: Array, values: Array) -> float:
    """Every model is a normal mixture, with parameters in the order weights, means, widths."""
    k = parameters.size // 3
    return float(_mixture(values, parameters[:k], parameters[k : 2 * k], parameters[2 * k :]))


@numba.njit
def log_likelihoods(batch: Array, values: Array) -> Array:
    return np.array([log_likelihood(parameters, values) for parameters in batch])


@numba.njit
def _outliers(cube: Array) -> Array:
    rate, truth, scatter = cube[0], 160 * cube[1] - 80, math.exp(20 * cube[2] - 10)
    return np.array([1 - rate, rate, truth, 0.0, scatter, 100.0])


def _log_radius(cube: Array) -> Array:
    w, mu0, mu1, sigma0, sigma1 = cube.tolist()
    normals = 3 * ndtri([mu0, mu1, 0.5 + sigma0 / 2, 0.5 + sigma1 / 2])
    return np.array([1 - w, w, 1 + normals[0], 2.5 + normals[1], normals[2], normals[3]])


def _galaxies(cube: Array) -> Array:
    """Draws the centres in order. The evidence is the same, and five of six labellings vanish."""
    u = cube.tolist()
    first = 1 - math.sqrt(u[0])
    high = u[4] ** (1 / 3)
    middle = high * math.sqrt(u[3])
    shares = [first, (1 - first) * u[1], (1 - first) * (1 - u[1])]
    centres = 20 + 10 * ndtri([middle * u[2], middle, high])
    return np.concatenate([shares, centres, np.sqrt(20 / gammainccinv(3, cube[5:]))])


@dataclass(frozen=True)
class Model:
    dimensions: int
    from_cube: Callable[[Array], Array]
    observed: Callable[[Array], Array] = np.asarray


MODELS = {
    "outliers": Model(3, _outliers),
    "log_radius": Model(5, _log_radius, observed=np.log),
    "galaxies": Model(8, _galaxies),
}
