"""Runs NUTS on one case, with a chain on each core, and prints its times and summaries."""

import json
import sys
import time
from typing import Any

import jax
import numpy as np
from numpyro.infer import init_to_value
from numpyro.infer.hmc import hmc
from numpyro.infer.util import initialize_model

from benchmarks.ess import bulk_ess
from benchmarks.survey.cases import CASES
from benchmarks.survey.models import MODELS

WARMUP = 300
BATCH = 100


def main(job: dict[str, Any]) -> None:
    """`start` holds the shared parameters, which get a dense metric and are reported."""
    start = {name: np.squeeze(values) for name, values in job["start"].items()}
    model = initialize_model(
        jax.random.key(0),
        MODELS[job["case"]],
        init_strategy=init_to_value(values=start),
        model_args=(CASES[job["case"]].table(),),
    )
    initialise, transition = hmc(model.potential_fn, algo="NUTS")

    def warm_up(key: Any) -> Any:
        state = initialise(
            model.param_info.z,
            WARMUP,
            dense_mass=[tuple(start)],
            regularize_mass_matrix=len(model.param_info.z) > len(start),
            max_tree_depth=7,
            trajectory_length=None,
            rng_key=key,
        )
        return jax.lax.fori_loop(0, WARMUP, lambda _, state: transition(state), state)

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = transition(state)
        values = model.postprocess_fn(state.z)
        return state, {name: values[name] for name in start}

    keys = jax.random.split(jax.random.PRNGKey(1), jax.device_count())
    adapt = jax.pmap(warm_up).lower(keys).compile()
    began = time.perf_counter()
    state = jax.block_until_ready(adapt(keys))
    warmup = time.perf_counter() - began

    sample = jax.pmap(lambda state: jax.lax.scan(step, state, length=BATCH)).lower(state).compile()
    batches: list[Any] = []
    began = time.perf_counter()
    while len(batches) < 3 or time.perf_counter() - began < job["seconds"]:
        state, draws = jax.block_until_ready(sample(state))
        batches.append(draws)
    sampling = time.perf_counter() - began

    summaries = {}
    for name, value in start.items():
        joined = np.concatenate([batch[name] for batch in batches], axis=1).astype(float)
        for index in np.ndindex(value.shape):
            own = joined[(..., *index)]
            label = f"{name}[{index[0]}]" if index else name
            summaries[label] = {"mean": own.mean(), "sd": own.std(), "ess_bulk": bulk_ess(own)}
    print(json.dumps({"warmup": warmup, "sampling": sampling, "parameters": summaries}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
