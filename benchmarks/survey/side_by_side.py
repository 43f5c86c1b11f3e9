"""Fits one table with kilochain and with NumPyro, and compares their answers and their speeds."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.flatten_util import ravel_pytree
from numpyro.infer import init_to_value
from numpyro.infer.hmc import hmc
from numpyro.infer.util import initialize_model

from benchmarks.ess import bulk_ess
from benchmarks.mcmc.measurement import Measurement
from benchmarks.mcmc.peers import XLA_CPU_FLAGS
from benchmarks.process import CORES
from benchmarks.program import Program
from benchmarks.tables import Array

# JAX reads this when it first computes.
os.environ["XLA_FLAGS"] = " ".join(XLA_CPU_FLAGS)

TARGET_ESS = 10_000
WARMUP = 300
REQUIRED_RATIO = 10


@dataclass(frozen=True)
class Case:
    name: str
    table: dict[str, Array]
    model: str
    numpyro_model: Callable[[], None]
    # From kilochain's posterior means by name to NumPyro's sites, where its chains start; and from
    # those sites to the parameters that are compared.
    start: Callable[[dict[str, float]], dict[str, Any]]
    parameters: Callable[[dict[str, Any]], dict[str, Any]]
    draws: int = 4000  # in each of NumPyro's chains; its time is scaled up to the target


def run_kilochain(case: Case, program: Path, seed: int, cache: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "table.csv"), Path(folder, "case.model")
        cells = np.column_stack(list(case.table.values()))
        np.savetxt(data, cells, "%.17g", ",", header=",".join(case.table), comments="")
        model.write_text(case.model)
        options = ["--ess", str(TARGET_ESS), "--evidence", "none"]
        result: dict[str, Any] = (
            Program(program, "cpu", cache).fit(data, model, seed, *options).content
        )
    return result


def run_numpyro(case: Case, means: dict[str, float]) -> tuple[list[str], Measurement]:
    """NUTS with a dense metric in float32, a chain to a core, with each loop compiled whole."""
    start = init_to_value(values=case.start(means))
    initial, potential, constrain, _ = initialize_model(
        jax.random.key(0), case.numpyro_model, init_strategy=start
    )
    position, unravel = ravel_pytree(initial.z)
    initialise, transition = hmc(lambda flat: potential(unravel(flat)), algo="NUTS")

    def warm_up(key: Any) -> Any:
        state = initialise(
            position,
            WARMUP,
            inverse_mass_matrix=np.eye(position.size, dtype="f") / rows_of(case),
            dense_mass=True,
            regularize_mass_matrix=False,
            max_tree_depth=6,
            trajectory_length=None,
            rng_key=key,
        )
        return jax.lax.fori_loop(0, WARMUP, lambda _, state: transition(state), state)

    def sample(state: Any) -> Any:
        def step(state: Any, _: None) -> tuple[Any, Any]:
            return transition(state), state.z

        return jax.lax.scan(step, state, length=case.draws)[1]

    state, warmup_seconds = timed(warm_up, jax.random.split(jax.random.PRNGKey(1), CORES))
    positions, sampling_seconds = timed(sample, state)
    named = jax.vmap(lambda flat: case.parameters(constrain(unravel(flat))))(
        np.asarray(positions).reshape(-1, position.size)
    )
    draws = [np.asarray(each, float).reshape(CORES, -1) for each in named.values()]
    ess = [bulk_ess(each) for each in draws]
    sds = [float(each.std()) for each in draws]
    return list(named), Measurement(
        TARGET_ESS,
        min(ess),
        case.draws,
        warmup_seconds,
        sampling_seconds,
        means=[float(each.mean()) for each in draws],
        sds=sds,
        errors=list(sds / np.sqrt(ess)),
    )


def timed(function: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    """Runs it on every core. The time leaves out compilation."""
    compiled = jax.pmap(function).lower(argument).compile()
    began = time.perf_counter()
    return jax.block_until_ready(compiled(argument)), time.perf_counter() - began


def rows_of(case: Case) -> int:
    return len(next(iter(case.table.values())))


def compare(cases: Iterable[Case], program: Path, cache: Path) -> bool:
    """Prints a table. Returns whether the means agree and kilochain is fast enough throughout."""
    print("| case | rows | kilochain, ESS/s | NumPyro, ESS/s | ratio | largest gap, in errors |")
    print("|---|---|---|---|---|---|")
    passed = True
    for case in cases:
        results = [run_kilochain(case, program, seed, cache) for seed in (1, 2, 3)]
        own = results[0]["parameters"]
        names, peer = run_numpyro(case, {name: each["mean"] for name, each in own.items()})
        rate = statistics.median(
            min(result["parameters"][name]["ess_bulk"] for name in names)
            / result["seconds"]["inference"]
            for result in results
        )
        gap = max(
            abs(own[name]["mean"] - mean) / np.hypot(own[name]["mcse"], error)
            for name, mean, error in zip(names, peer.means, peer.errors, strict=True)
        )
        print(
            f"| {case.name} | {rows_of(case):,} | {rate:,.0f} | {peer.rate:,.0f} "
            f"| {rate / peer.rate:.1f} | {gap:.1f} |",
            flush=True,
        )
        passed = passed and gap < 5 and rate >= REQUIRED_RATIO * peer.rate
    return passed
