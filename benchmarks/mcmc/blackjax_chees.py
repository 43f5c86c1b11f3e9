"""BlackJAX's ChEES-HMC: one ensemble per core, with the diagonal metric that it can adapt."""

from typing import Any

import blackjax
import jax
import jax.numpy as jnp
import optax
from blackjax.adaptation.base import get_filter_adapt_info_fn
from blackjax.mcmc.dynamic_hmc import halton_sequence

from benchmarks.mcmc.jax_driver import JaxSampler, log_density
from benchmarks.mcmc.problem import Problem, Sampler, Settings

HALTON_BITS = 20


def build(problem: Problem, settings: Settings) -> Sampler:
    unscaled = log_density(problem)

    # ChEES always starts from a unit metric, so the first metric goes into the coordinates.
    def density(scaled: Any) -> Any:
        return unscaled(problem.scale * scaled)

    def warm_up(key: Any, positions: Any) -> Any:
        adaptation = blackjax.chees_adaptation(
            density,
            len(positions),
            target_acceptance_rate=0.75,
            max_leapfrog_steps=32,
            mass_matrix_estimation="diagonal",
            mass_matrix_window_fraction=0.2,
            adaptation_info_fn=get_filter_adapt_info_fn(),
        )
        key, warmup_key = jax.random.split(key)
        optimiser = optax.adam(0.1, b1=0, b2=0.95)
        (chains, tuned), _ = adaptation.run(
            warmup_key, positions / problem.scale, 1.0, optimiser, settings.warmup
        )
        chains = blackjax.mcmc.hmc.HMCState(
            chains.position, chains.logdensity, chains.logdensity_grad
        )
        tuning = (
            tuned["step_size"],
            tuned["inverse_mass_matrix"],
            tuned["integration_steps_params"][0],
        )
        return key, jnp.int32(0), chains, tuning

    def step(state: Any) -> tuple[Any, Any]:
        key, index, chains, tuning = state
        step_size, metric, longest = tuning
        # One jittered length for the whole ensemble keeps the leapfrog loop free of masks.
        steps = jnp.ceil(halton_sequence(index, HALTON_BITS) * longest).astype(int)
        kernel = blackjax.hmc(density, step_size, metric, steps)
        keys = jax.random.split(jax.random.fold_in(key, index), len(chains.position))
        chains, _ = jax.vmap(kernel.step)(keys, chains)
        return (key, index + 1, chains, tuning), problem.scale * chains.position

    return JaxSampler(problem, settings, warm_up, step)
