"""A stand-in for pm.sample."""

import operator
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pymc as pm
from pytensor.graph.traversal import ancestors

from kilochain._commands import fit
from kilochain._errors import ConvergenceWarning, InputError
from kilochain._results import Result
from kilochain.pymc.draws import values_of
from kilochain.pymc.inference_data import inference_data
from kilochain.pymc.translation import Translation, translate

# These steer PyMC's samplers or its display, and leave the posterior as it is.
_IGNORED = frozenset({
    "blas_cores", "compile_kwargs", "compute_convergence_checks", "init", "initvals",
    "jitter_max_retries", "max_treedepth", "mp_ctx", "n_init", "nuts", "nuts_sampler",
    "nuts_sampler_kwargs", "progressbar", "progressbar_theme", "quiet", "target_accept", "tune",
})  # fmt: skip
_AS_BY_DEFAULT = {
    "callback": None,
    "discard_tuned_samples": True,
    "keep_warning_stat": False,
    "return_inferencedata": True,
    "step": None,
    "trace": None,
}
_OWN = ("device", "evidence", "relabel", "sampler")

_EVERY_DRAW = 2**31 - 1
# A shorter run is too short for the diagnostics to vouch for it.
_LEAST_ESS = 1000


def _fit_options(given: dict[str, Any]) -> dict[str, Any]:
    for name, value in given.items():
        is_default = name in _AS_BY_DEFAULT and value is _AS_BY_DEFAULT[name]
        if not (is_default or name in _IGNORED or name in _OWN):
            raise TypeError(f"kilochain.sample does not support {name}={value!r}")
    return {"evidence": "none", "follow_priors": True} | {
        name: given[name] for name in _OWN if name in given
    }


def _seed(random_seed: Any) -> int:
    if isinstance(random_seed, int | np.integer) and random_seed >= 0:
        return int(random_seed)
    if isinstance(random_seed, np.random.RandomState):
        return int(random_seed.randint(2**31))
    return int(np.random.default_rng(random_seed).integers(2**31))


def _recorded(model: Any, var_names: Sequence[str] | None) -> list[Any]:
    every = {variable.name: variable for variable in [*model.free_RVs, *model.deterministics]}
    names = list(every) if var_names is None else list(var_names)
    if unknown := [name for name in names if name not in every]:
        raise InputError(f"var_names: the model has no free or Deterministic variable {unknown}")
    return [every[name] for name in names]


def _fit(translation: Translation, count: int, options: dict[str, Any]) -> Result:
    """A run of at least `count` draws, and as many effective ones."""
    ess = max(count, _LEAST_ESS)
    while True:
        try:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                result = fit(translation.table, text=translation.text, ess=ess, **options)
        except InputError as error:
            raise InputError(translation.in_own_names(str(error))) from None
        if result.diverging.size >= count:
            return result
        if not result.converged:
            reasons = translation.in_own_names(" ".join(result.warnings))
            raise RuntimeError(f"the run ended after {result.diverging.size} draws. {reasons}")
        ess *= 2  # Draws that alternate about the mean count for more than one each.


def _facts(result: Result, warned: list[str], seed: int) -> dict[str, Any]:
    summary = result.to_dict()
    facts = {
        "converged": int(result.converged),
        "relabelled": int(summary["relabelled"]),
        "warnings": " ".join(warned),
        "random_seed": seed,
        "sampling_time": summary["seconds"]["inference"],
    }
    if result.log_evidence is not None:
        facts["log_evidence"], facts["log_evidence_error"] = result.log_evidence
    return facts


def sample(
    model_or_draws: Any = None,
    /,
    draws: int = 1000,
    *,
    model: Any = None,
    chains: int | None = None,
    cores: int | None = None,
    random_seed: Any = None,
    var_names: Sequence[str] | None = None,
    idata_kwargs: dict[str, Any] | None = None,
    **options: Any,
) -> Any:
    """Samples a PyMC model, and returns an InferenceData as pm.sample does.

    Call it as `sample(model, 2000)`, `sample(2000, model=model)` or, inside `with model:`,
    `sample(2000)`. `options` are pm.sample's others, and kilochain's `device`, `evidence`,
    `relabel` and `sampler`. What cannot be translated raises UnsupportedModelError, a ValueError.
    """
    if isinstance(model_or_draws, pm.Model):
        model = model_or_draws
    elif model_or_draws is not None:
        draws = model_or_draws
    model = pm.modelcontext(model)
    layout = (4 if chains is None else operator.index(chains), operator.index(draws))
    if min(layout) < 1:
        raise InputError("draws and chains must be at least 1")
    if extras := set(idata_kwargs or {}) - {"log_likelihood"}:
        raise TypeError(f"kilochain.sample does not support idata_kwargs {sorted(extras)}")
    seed = _seed(random_seed)
    fit_options: dict[str, Any] = _fit_options(options) | {"seed": seed, "threads": cores}
    recorded = _recorded(model, var_names)
    translation = translate(model)
    labels = {model[name] for each in translation.observations for name in each.labels}
    if labels.intersection(ancestors(recorded, model.basic_RVs)):
        fit_options["labels"] = _EVERY_DRAW

    count = layout[0] * layout[1]
    result = _fit(translation, count, fit_options)
    warned = [translation.in_own_names(warning) for warning in result.warnings]
    if not result.converged:
        warnings.warn(" ".join(warned), ConvergenceWarning, stacklevel=2)

    chosen = np.arange(count) * result.diverging.size // count
    values = values_of(recorded, model, translation, result, chosen)
    posterior = {
        x.name: v.reshape(layout + v.shape[1:]) for x, v in zip(recorded, values, strict=True)
    }
    diverging = result.diverging.ravel()[chosen].reshape(layout)
    facts = _facts(result, warned, seed)
    idata = inference_data(model, posterior, diverging, translation.data, facts)
    if wanted := (idata_kwargs or {}).get("log_likelihood"):
        names = None if wanted is True else wanted
        pm.compute_log_likelihood(idata, var_names=names, model=model, progressbar=False)
    return idata
