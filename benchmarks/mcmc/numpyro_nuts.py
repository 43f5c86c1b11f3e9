"""NumPyro's NUTS with a dense metric unless there are many coordinates.

The kernel is driven directly, because `MCMC.run` traces its loop again on every call.
"""

from typing import Any

import jax
import jax.numpy as jnp
from numpyro.infer.hmc import hmc

from benchmarks.mcmc.jax_driver import JaxSampler, device_count, log_density, require_device
from benchmarks.mcmc.problem import Problem, Sampler, Settings


def build(problem: Problem, settings: Settings) -> Sampler:
    require_device()
    density = log_density(problem)
    # The first metric goes into the coordinates, since the adapted one is shrunk towards 1.
    initialise, transition = hmc(lambda scaled: -density(problem.scale * scaled), algo="NUTS")

    def warm_up_chain(key: Any, position: Any) -> Any:
        state = initialise(
            position / problem.scale,
            settings.warmup,
            dense_mass=problem.wants_dense_metric,
            target_accept_prob=0.8,
            max_tree_depth=5,
            trajectory_length=None,
            rng_key=key,
        )
        return jax.lax.fori_loop(0, settings.warmup, lambda _, state: transition(state), state)

    # A lone chain is not vectorised, which would turn NUTS's branches into selects.
    alone = settings.chains == device_count(settings)

    def warm_up(key: Any, positions: Any) -> Any:
        if alone:
            return warm_up_chain(key, positions[0])
        return jax.vmap(warm_up_chain)(jax.random.split(key, len(positions)), positions)

    def step(state: Any) -> tuple[Any, Any]:
        state = transition(state) if alone else jax.vmap(transition)(state)
        return state, problem.scale * jnp.atleast_2d(state.z)

    return JaxSampler(problem, settings, warm_up, step)
