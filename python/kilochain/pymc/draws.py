"""A fit's draws, as values of the PyMC model's variables. The first axis counts the draws."""

from typing import Any

import numpy as np

from kilochain._results import Result
from kilochain.pymc import numeric
from kilochain.pymc.terms import Array, Indices
from kilochain.pymc.translation import Translation


def _continuous(translation: Translation, result: Result, chosen: Indices) -> dict[str, Array]:
    values = {}
    for variable, names in translation.names.items():
        elements = np.array([result.draws[name].ravel()[chosen] for name in names])
        values[variable] = elements.T.reshape(len(chosen), *translation.shapes[variable])
    return values


def _labels(translation: Translation, result: Result, chosen: Indices) -> dict[str, Array]:
    values = {}
    for observation, observed in zip(
        translation.observations, result.observed.values(), strict=False
    ):
        if observed.labels is None or not observation.labels:
            continue
        # Rows that only pad a short observation have a component of their own.
        by_draw = observed.labels.reshape(-1, observed.labels.shape[-1])
        combined = by_draw[chosen, : observation.values.size]
        ranges = observation.label_ranges
        separate: tuple[Array, ...] = (
            np.unravel_index(combined, ranges) if len(ranges) > 1 else (combined,)
        )
        for (label, elements), by_row in zip(observation.labels.items(), separate, strict=True):
            in_order = np.take(by_row, np.argsort(elements), axis=1)
            values[label] = in_order.reshape(len(chosen), *translation.shapes[label])
    return values


def values_of(
    variables: list[Any], model: Any, translation: Translation, result: Result, chosen: Indices
) -> list[Array]:
    """For free and Deterministic variables. `chosen` counts through the fit, chain after chain."""
    named = _continuous(translation, result, chosen) | _labels(translation, result, chosen)
    drawn = {model[name]: values.astype(model[name].dtype) for name, values in named.items()}
    observed = {model[name]: values for name, values in translation.data.items()}
    return numeric.evaluate_on_draws(variables, drawn, observed, len(chosen))
