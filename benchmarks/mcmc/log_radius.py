"""The log-radius mixture for the peers, with labels summed out.

A position is logit w, the two means, then the logs of the two widths.
"""

from typing import Any

import numpy as np

from benchmarks.mcmc.problem import Maths, Problem
from benchmarks.tables import Array

PARAMETERS = ("w", "mu[0]", "mu[1]", "sigma[0]", "sigma[1]")
PRIOR_CENTRES = np.array([1.0, 2.5])
PRIOR_SCALE = 3.0


def load(saved: Any) -> Problem:
    """From the log radii (`values`), their `counts` if ties are merged, and the `mode`."""
    values, counts, mode = saved["values"], saved.get("counts"), saved["mode"]

    def log_density(m: Maths, position: Any) -> Any:
        log_weights = -m.softplus(m.array([1.0, -1.0]) * position[0])
        mu, log_sigma = position[1:3], position[3:]
        heights, precisions = m.exp(log_weights - log_sigma), m.exp(-log_sigma)
        # Summing densities takes fewer transcendentals than a log-sum-exp, and near the mode
        # nothing underflows.
        x = m.array(values)
        rows = m.log(
            sum(heights[k] * m.exp(-0.5 * ((x - mu[k]) * precisions[k]) ** 2) for k in (0, 1))
        )
        squares = (mu - m.array(PRIOR_CENTRES)) ** 2 + m.exp(2 * log_sigma)
        prior_and_jacobian = log_weights + log_sigma - squares / (2 * PRIOR_SCALE**2)
        return (rows if counts is None else m.array(counts) * rows).sum() + prior_and_jacobian.sum()

    rows = values.size if counts is None else counts.sum()
    return Problem(log_density, _constrain, mode, np.full(mode.size, rows**-0.5))


def _constrain(positions: Array) -> Array:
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
