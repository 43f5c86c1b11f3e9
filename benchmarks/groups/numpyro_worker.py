"""NumPyro under vmap: one chain for each group and model, and a share of the groups on each core.

It gets every help. Groups are padded only to the longest of those near them in size. Chains start
at robust estimates, with the metric that those imply. It finds no evidence and no diagnostics, its
compilation is not timed, and only the median group need reach the ESS.
"""

import json
import sys
import time
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer.hmc import hmc

from benchmarks.ess import bulk_ess
from benchmarks.groups.stars import CENTRES, LOG_WIDTHS, MODELS, Floats, values_of

LOW = np.array([CENTRES[0], LOG_WIDTHS[0]], np.float32)
HIGH = np.array([CENTRES[1], LOG_WIDTHS[1]], np.float32)
SIZE_CLASSES = 3


def potential(model: str, x: Any, used: Any) -> Any:
    def energy(position: Any) -> Any:
        centre, log_width = LOW + (HIGH - LOW) * jax.nn.sigmoid(position)
        squares = ((x - centre) * jnp.exp(-log_width)) ** 2
        terms = jnp.log1p(squares) if model == "cauchy" else squares / 2
        jacobian = jax.nn.log_sigmoid(position) + jax.nn.log_sigmoid(-position)
        return (used * terms).sum() + used.sum() * log_width - jacobian.sum()

    return energy


def start_of(model: str, x: Floats) -> tuple[Floats, Floats]:
    """The position, and the variances of its coordinates."""
    if model == "cauchy":
        centre, width = np.median(x), np.ptp(np.percentile(x, [25, 75])) / 2
        variances = np.array([2 * width**2, 2]) / len(x)
    else:
        centre, width = x.mean(), x.std()
        variances = np.array([width**2, 0.5]) / len(x)
    share = np.clip((np.array([centre, np.log(width)]) - LOW) / (HIGH - LOW), 0.01, 0.99)
    slope = (HIGH - LOW) * share * (1 - share)
    return np.log(share / (1 - share)), np.minimum(variances / slope**2, 2)


def chain(model: str, job: dict[str, Any]) -> Any:
    """Returns the warm-up and the sampling of one group."""
    steps = job["steps"]
    length = {"num_steps": steps} if steps else {"max_tree_depth": job["depth"]}

    def kernels(x: Any, used: Any) -> Any:
        return hmc(potential(model, x, used), algo="HMC" if steps else "NUTS")

    def run(draws: int, key: Any, x: Any, used: Any, position: Any, variances: Any) -> Any:
        initialise, transition = kernels(x, used)
        state = initialise(
            position,
            job["warmup"],
            step_size=job["step_size"],
            inverse_mass_matrix=variances,
            adapt_mass_matrix=False,
            target_accept_prob=job["acceptance"],
            trajectory_length=None,
            rng_key=key,
            **length,
        )

        def step(state: Any, _: None) -> Any:
            state = transition(state)
            return state, state.z

        return jax.lax.scan(step, state, length=job["warmup"] + draws)[1][job["warmup"] :]

    return run


def inputs_of(model: str, groups: list[Floats]) -> list[Any]:
    x = np.zeros((len(groups), max(map(len, groups))), np.float32)
    used = np.zeros_like(x)
    for row, values in enumerate(groups):
        x[row, : len(values)], used[row, : len(values)] = values, 1
    positions, variances = zip(*(start_of(model, values) for values in groups), strict=True)
    keys = np.asarray(jax.random.split(jax.random.PRNGKey(1), len(groups)))
    arrays = [keys, x, used, np.array(positions, np.float32), np.array(variances, np.float32)]
    return [each.reshape(jax.local_device_count(), -1, *each.shape[1:]) for each in arrays]


def measure(job: dict[str, Any]) -> dict[str, float]:
    """A run of `draws` is timed, and its sampling scaled to the ESS."""
    groups = sorted((values_of(star, job["seed"]) for star in range(job["groups"])), key=len)
    size = len(groups) // SIZE_CLASSES // jax.local_device_count() * jax.local_device_count()
    draws, seconds, efficiencies = job["draws"], 0.0, []
    for model in MODELS:
        run = jax.pmap(jax.vmap(jax.tree_util.Partial(chain(model, job), draws)))
        elapsed, ess = 0.0, []
        for first in range(0, size * SIZE_CLASSES, size):
            inputs = inputs_of(model, groups[first : first + size])
            compiled = run.lower(*inputs).compile()
            began = time.perf_counter()
            sampled = jax.block_until_ready(compiled(*inputs))
            elapsed += time.perf_counter() - began
            for own in np.asarray(sampled, np.float64).reshape(size, draws, 2)[:: 1 + size // 40]:
                ess.append(min(bulk_ess(own[None, :, i]) for i in range(2)))
        efficiencies.append(float(np.median(np.nan_to_num(ess))) / draws)
        needed = job["ess"] / efficiencies[-1]
        seconds += elapsed * (job["warmup"] + needed) / (job["warmup"] + draws)
    return {"groups_per_second": size * SIZE_CLASSES / seconds, "ess_per_draw": min(efficiencies)}


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
