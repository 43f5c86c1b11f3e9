"""A fit in ArviZ's layout, which is that of posterior.nc."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import arviz as az
import numpy as np
import xarray as xr

from kilochain import _core
from kilochain._results import Parameter, Result

SAMPLE = ("chain", "draw")


def inference_data(result: Result) -> Any:
    groups = {
        "posterior": parameter_set(result, lambda parameter: parameter.draws),
        "sample_stats": xr.Dataset({"diverging": (SAMPLE, result.diverging)}),
        "observed_data": row_set(result, "values", ()),
        "posterior_predictive": row_set(result, "posterior_predictive", SAMPLE),
        "prior_predictive": row_set(result, "prior_predictive", SAMPLE),
        "labels": row_set(result, "labels", SAMPLE),
    }
    if result.parameters[0].prior is not None:
        groups["prior"] = parameter_set(result, lambda parameter: np.atleast_2d(parameter.prior))
    groups = {name: numbered(group) for name, group in groups.items() if group.data_vars}
    if az.__version__.startswith("0."):
        return az.InferenceData(**groups)
    return xr.DataTree.from_dict(groups)


def parameter_set(result: Result, draws_of: Callable[[Any], Any]) -> Any:
    bases = {base: list(same) for base, same in groupby(result.parameters, lambda p: p.base)}
    return xr.Dataset(
        {base: variable(elements, draws_of, set(bases)) for base, elements in bases.items()}
    )


def variable(elements: list[Parameter], draws_of: Callable[[Any], Any], taken: set[str]) -> Any:
    """Joins the elements of a vector, and the groups, along further dimensions."""
    first, last = elements[0], elements[-1]
    coords: dict[str, Any] = {}
    if last.element is not None:
        coords[f"{first.base}_dim_0"] = np.arange(last.element + 1)
    if first.grouping:
        clashes = first.grouping in taken or first.grouping in SAMPLE
        name = first.grouping + "_group" * clashes
        coords[name] = [each.group for each in elements if each.element == first.element]
    draws = np.stack([draws_of(each) for each in elements], axis=-1)
    shape = draws.shape[:2] + tuple(len(labels) for labels in coords.values())
    return xr.DataArray(draws.reshape(shape), coords, (*SAMPLE, *coords))


def row_set(result: Result, field: str, leading: tuple[str, ...]) -> Any:
    arrays = {}
    for name, observed in result.observed.items():
        values = getattr(observed, field)
        if values is None:
            continue
        values = values.reshape((1,) * (len(leading) + 1 - values.ndim) + values.shape)
        if observed.per_row:
            arrays[name] = xr.DataArray(values, {"row": result.rows}, (*leading, "row"))
        else:
            arrays[name] = xr.DataArray(values[..., 0], dims=leading)
    return xr.Dataset(arrays)


def numbered(group: Any) -> Any:
    numbers = {name: np.arange(group.sizes[name]) for name in SAMPLE if name in group.dims}
    return group.assign_coords(numbers).assign_attrs(
        inference_library="kilochain", inference_library_version=_core.version
    )
