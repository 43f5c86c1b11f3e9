"""PyMC's own NUTS with a dense metric, a process to a chain."""

import numpy as np
import pymc as pm
from pymc.step_methods.hmc.quadpotential import QuadPotentialFullAdapt

from benchmarks.mcmc.problem import Problem, Run, Sampler, Settings
from benchmarks.mcmc.pymc_model import build_model, initial_values
from benchmarks.process import CORES

MODES = {"C": "FAST_RUN", "Numba": "NUMBA"}


class PymcSampler:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem = problem
        self._settings = settings
        self._start = initial_values(problem)
        self._model = build_model(problem)
        size = problem.centre.size
        metric = QuadPotentialFullAdapt(
            size, problem.centre, problem.scale**2 * np.eye(size), initial_weight=5
        )
        self._step = pm.NUTS(
            model=self._model,
            potential=metric,
            target_accept=0.8,
            compile_kwargs={"mode": MODES[settings.backend]},
        )
        # Numba compiles on first use: do that here, for the forked chains to inherit.
        self._step.step(self._model.initial_point())

    def run(self, draws: int, seed: int) -> Run:
        trace = pm.sample(
            draws,
            tune=self._settings.warmup,
            chains=self._settings.chains,
            cores=CORES,
            step=self._step,
            initvals=self._start,
            model=self._model,
            random_seed=seed,
            mp_ctx="fork",
            progressbar=False,
            discard_tuned_samples=False,
            compute_convergence_checks=False,
        )
        # The sampler's own clock leaves out the set-up and the conversion of the trace.
        began = float(trace.warmup_sample_stats["perf_counter_start"].min())
        starts = trace.sample_stats["perf_counter_start"].values
        warm, ended = starts[:, 0].mean(), starts.max()
        kept = self._problem.constrain(trace.posterior["position"].values)
        return Run(kept.astype(np.float64), float(warm - began), float(ended - warm))


def build(problem: Problem, settings: Settings) -> Sampler:
    return PymcSampler(problem, settings)
