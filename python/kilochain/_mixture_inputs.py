"""Turns the columns, errors and ranges that `mixture` takes into the library's repeated options."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from kilochain._errors import InputError
from kilochain._keywords import Repeated
from kilochain._tables import is_array

Range: TypeAlias = str | tuple[float | None, float | None] | None


def mixture_inputs(
    data: Any, column: str | Sequence[str] | None, error: Any, limits: Range | Sequence[Range]
) -> tuple[Any, dict[str, Repeated]]:
    """Returns the data as a table, and the options `column`, `error` and `range`."""
    names = [] if column is None else [column] if np.ndim(column) == 0 else list(column)
    arrays: dict[str, Any] | None = None
    if is_array(data):
        data = arrays = _named_arrays(data, names)
        names = list(arrays)
    if arrays and len(names) > 1 and isinstance(error, np.ndarray):
        error = error.T
    errors = [_error_text(each, arrays) for each in _for_each_column(error, names, "error")]
    ranges = [_range_text(each) for each in _for_each_column(limits, names, "range")]
    return data, {"column": Repeated(names), "error": Repeated(errors), "range": Repeated(ranges)}


def _named_arrays(data: Any, names: list[Any]) -> dict[str, Any]:
    """One column, or rows of several."""
    columns = list(np.asanyarray(data).T) if np.ndim(data) == 2 else [data]
    names = names or (["x"] if len(columns) == 1 else [f"x{i}" for i in range(len(columns))])
    if len(set(names)) != len(columns):
        raise InputError(f"the array needs a name for each of its {len(columns)} columns")
    return dict(zip(names, columns, strict=False))


def _for_each_column(given: Any, names: list[Any], option: str) -> list[Any]:
    if given is None or len(names) <= 1:
        return [] if given is None else [given]
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != len(names):
        raise InputError(f"'{option}' takes a list with one entry, or None, for each column")
    return list(given)


def _error_text(error: Any, arrays: dict[str, Any] | None) -> str:
    """An array of errors joins the `arrays`."""
    if isinstance(error, list | tuple) and len(error) == 2:
        return ",".join(_error_text(side, arrays) for side in error)
    if np.ndim(error) == 0:
        return "0" if error is None else str(error)
    if arrays is None:
        raise InputError("with a table, 'error' takes the name of a column, two names or a number")
    name = f"error {len(arrays)}"
    arrays[name] = error
    return name


def _range_text(limits: Any) -> str:
    if limits is None or isinstance(limits, str):
        return limits or ".."
    if np.shape(limits) != (2,):
        raise InputError(f"a range is (low, high), with None for an open end, not {limits!r}")
    return "..".join("" if end is None else repr(float(end)) for end in limits)
