"""nutpie's NUTS with its low-rank metric kept at full rank unless there are many coordinates."""

import time
from typing import Any

import numpy as np
import nutpie

from benchmarks.mcmc.problem import Problem, Run, Sampler, Settings
from benchmarks.process import CORES
from benchmarks.tables import Array

LOW_RANK = {"low_rank_modified_mass_matrix": True, "mass_matrix_eigval_cutoff": 1.01}


def _compile_with_numba(problem: Problem) -> Any:
    from benchmarks.mcmc.pymc_model import build_model, initial_values

    return nutpie.compile_pymc_model(
        build_model(problem),
        backend="numba",
        initial_points=initial_values(problem),
        jitter_rvs=set(),
    )


def _compile_with_jax(problem: Problem) -> Any:
    import jax
    from nutpie.compiled_pyfunc import from_pyfunc

    from benchmarks.mcmc.jax_driver import log_density

    compiled = jax.jit(jax.value_and_grad(log_density(problem)))

    def evaluate(position: Array) -> tuple[float, Array]:
        value, gradient = compiled(position)
        return float(value), np.asarray(gradient, dtype=np.float64)

    evaluate(problem.centre)
    return from_pyfunc(
        problem.centre.size,
        make_logp_fn=lambda: evaluate,
        make_expand_fn=lambda *_: lambda position: {"position": position},
        expanded_dtypes=[np.dtype(np.float64)],
        expanded_shapes=[problem.centre.shape],
        expanded_names=["position"],
        make_initial_point_fn=lambda seed: problem.starts(1, seed)[0],
    )


class NutpieSampler:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem = problem
        self._settings = settings
        compile_model = _compile_with_jax if settings.backend == "JAX" else _compile_with_numba
        self._model = compile_model(problem)

    def run(self, draws: int, seed: int) -> Run:
        warmup = self._settings.warmup
        began = time.perf_counter()
        raw = nutpie.sample(
            self._model,
            draws=draws,
            tune=warmup,
            chains=self._settings.chains,
            cores=CORES,
            seed=seed,
            progress_bar=False,
            return_raw_trace=True,
            store_unconstrained=True,
            target_accept=0.8,
            **(LOW_RANK if self._problem.wants_dense_metric else {}),
        )
        seconds = time.perf_counter() - began

        _, chains = raw.get_arrow_trace()
        positions = np.array([chain["unconstrained_draw"].to_pylist()[warmup:] for chain in chains])
        # nutpie does not time its phases, so the total is divided by their gradient counts.
        steps = np.array([chain["n_steps"].to_pylist() for chain in chains])
        warmup_seconds = seconds * float(steps[:, :warmup].sum() / steps.sum())
        return Run(self._problem.constrain(positions), warmup_seconds, seconds - warmup_seconds)


def build(problem: Problem, settings: Settings) -> Sampler:
    return NutpieSampler(problem, settings)
