"""Compiles and times a JAX kernel, with an equal group of chains on each device."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln

from benchmarks.mcmc.problem import Maths, Problem, Run, Settings

BLOCK = 1024  # draws per call; the count within a call is dynamic, so one compilation serves all


def log_density(problem: Problem) -> Callable[[Any], Any]:
    maths = Maths(jnp.asarray, jnp.exp, jnp.log, gammaln, jax.nn.softplus)
    return partial(problem.log_density, maths)


def require_device() -> None:
    try:
        jax.devices()
    except (AssertionError, RuntimeError) as error:
        raise SystemExit(f"JAX finds no {jax.config.jax_platforms} device. {error}") from error


def device_count(settings: Settings) -> int:
    """One GPU, or as many cores as divide the chains evenly."""
    available = jax.local_device_count() if jax.default_backend() == "cpu" else 1
    return math.gcd(settings.chains, available)


class JaxSampler:
    """Both functions act on one device's chains.

    `warm_up(key, positions)` returns a state, and `step(state)` the next state and its positions.
    """

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        warm_up: Callable[[Any, Any], Any],
        step: Callable[[Any], tuple[Any, Any]],
    ) -> None:
        self._problem = problem
        self._chains = settings.chains
        self._devices = device_count(settings)
        group = (self._chains // self._devices, problem.centre.size)

        def advance(state: Any, count: Any) -> Any:
            def record(index: Any, carry: Any) -> Any:
                state, positions = step(carry[0])
                return state, carry[1].at[index].set(positions)

            return jax.lax.fori_loop(0, count, record, (state, jnp.zeros((BLOCK, *group))))

        self._warm_up = jax.pmap(warm_up).lower(*self._inputs(0)).compile()
        self._advance_function = jax.pmap(advance)
        self._advance: Any = None

    def run(self, draws: int, seed: int) -> Run:
        inputs = self._inputs(seed)
        began = time.perf_counter()
        state = jax.block_until_ready(self._warm_up(*inputs))
        warmup_seconds = time.perf_counter() - began

        counts = [
            np.full(self._devices, min(BLOCK, draws - done), np.int32)
            for done in range(0, draws, BLOCK)
        ]
        if self._advance is None:
            self._advance = self._advance_function.lower(state, counts[0]).compile()
        blocks = []
        began = time.perf_counter()
        for count in counts:
            state, block = self._advance(state, count)
            blocks.append(block)
        jax.block_until_ready(blocks)
        sampling_seconds = time.perf_counter() - began

        by_device = np.concatenate([np.asarray(block) for block in blocks], axis=1)[:, :draws]
        positions = by_device.swapaxes(1, 2).reshape(self._chains, draws, -1).astype(np.float64)
        return Run(self._problem.constrain(positions), warmup_seconds, sampling_seconds)

    def _inputs(self, seed: int) -> tuple[Any, Any]:
        keys = np.asarray(jax.random.split(jax.random.PRNGKey(seed), self._devices))
        starts = self._problem.starts(self._chains, seed).astype(jnp.result_type(float))
        return keys, starts.reshape(self._devices, -1, self._problem.centre.size)
