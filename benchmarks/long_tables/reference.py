"""A posterior by Laplace's method, in float64, on every row.

On n rows its ln Z is off by O(1/n), and its means by O(1/sqrt(m)) sd, where m is the number of rows
that the rarest parameter rests on.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.long_tables.cases import Array


@dataclass(frozen=True)
class Reference:
    means: list[float]
    sds: list[float]
    log_evidence: float


def quadratic_at(
    density: Callable[[Array], float], point: Array, steps: Array
) -> tuple[float, Array, Array]:
    """The value, the gradient and minus the Hessian, by central differences."""
    axes = np.diag(steps)
    middle = density(point)
    up = np.array([density(point + axis) for axis in axes])
    down = np.array([density(point - axis) for axis in axes])
    bends = 2 * middle - up - down
    curvature = np.diag(bends)
    for i, j in itertools.combinations(range(len(point)), 2):
        both = axes[i] + axes[j]
        bend = 2 * middle - density(point + both) - density(point - both)
        curvature[i, j] = curvature[j, i] = (bend - bends[i] - bends[j]) / 2
    return middle, (up - down) / (2 * steps), curvature / np.outer(steps, steps)


def laplace(density: Callable[[Array], float], start: Array, labellings: int) -> Reference:
    """Newton's method, until a step would gain under 0.001."""
    point, steps = start, np.full(len(start), 1e-5)
    for _ in range(20):
        height, gradient, curvature = quadratic_at(density, point, steps)
        move = np.linalg.solve(curvature, gradient)
        gain = float(gradient @ move) / 2
        point, steps = point + move, 0.2 / np.sqrt(np.diag(curvature))
        if gain < 1e-3:
            volume = -np.linalg.slogdet(curvature / (2 * math.pi))[1] / 2
            sds = np.sqrt(np.diag(np.linalg.inv(curvature)))
            total = height + gain + volume + math.log(labellings)
            return Reference(point.tolist(), sds.tolist(), total)
    raise ArithmeticError("Newton's method did not converge")
