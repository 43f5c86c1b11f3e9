"""Draws in the layout that pm.sample returns."""

from typing import Any

import arviz as az
import pymc as pm
from pymc.backends.arviz import (
    coords_and_dims_for_inferencedata,
    dict_to_dataset_drop_incompatible_coords,
    find_constants,
)

from kilochain import _core
from kilochain.pymc.terms import Array


def inference_data(
    model: Any,
    posterior: dict[str, Array],
    diverging: Array,
    data: dict[str, Array],
    facts: dict[str, Any],
) -> Any:
    """`facts` become attributes of the posterior."""
    coords, dims = coords_and_dims_for_inferencedata(model)
    source = {
        "inference_library": "kilochain",
        "inference_library_version": _core.version,
        "pymc_version": pm.__version__,
    }

    def group(values: dict[str, Array], attributes: dict[str, Any], **layout: Any) -> Any:
        return dict_to_dataset_drop_incompatible_coords(
            values, coords=coords, dims=dims, attrs=attributes, **layout
        )

    groups = {
        "posterior": group(posterior, source | facts),
        "sample_stats": group({"diverging": diverging}, source),
        "observed_data": group(data, source, default_dims=[]),
    }
    if constants := find_constants(model):
        groups["constant_data"] = group(constants, source, default_dims=[])
    return az.InferenceData(**groups)
