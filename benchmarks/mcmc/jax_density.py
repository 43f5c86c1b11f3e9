"""The log-radius posterior in JAX, with labels summed out."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from benchmarks.mcmc.problem import PRIOR_CENTRES, PRIOR_SCALE, Problem


def log_density(problem: Problem) -> Callable[[Any], Any]:
    """Up to a constant, on unconstrained positions."""
    values = jnp.asarray(problem.values)
    counts = 1 if problem.counts is None else jnp.asarray(problem.counts)

    def evaluate(position: Any) -> Any:
        log_weights = jax.nn.log_sigmoid(jnp.array([-1, 1]) * position[0])
        mu, log_sigma = position[1:3], position[3:]
        heights, precisions = jnp.exp(log_weights - log_sigma), jnp.exp(-log_sigma)
        # Summing densities takes fewer transcendentals than a log-sum-exp, and near the mode
        # nothing underflows.
        densities = sum(
            heights[k] * jnp.exp(-0.5 * ((values - mu[k]) * precisions[k]) ** 2) for k in (0, 1)
        )
        squares = (mu - jnp.array(PRIOR_CENTRES)) ** 2 + jnp.exp(2 * log_sigma)
        prior_and_jacobian = log_weights + log_sigma - squares / (2 * PRIOR_SCALE**2)
        return jnp.sum(counts * jnp.log(densities)) + jnp.sum(prior_and_jacobian)

    return evaluate
