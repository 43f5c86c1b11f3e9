"""Turns the tables of NumPy, pandas, Polars, Arrow and astropy into the library's."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kilochain import _core
from kilochain._errors import InputError
from kilochain._keywords import keywords_of

T = TypeVar("T")

# From here on, neighbouring integers share a float64.
INEXACT_INTEGERS = 2**53


def with_table(
    data: Any,
    names: Iterable[str] | None,
    mentioned_in: str | None,
    run: Callable[[_core.Table], T],
) -> T:
    """Returns `run(table)`, converting only the columns whose names occur in `mentioned_in`.

    An error about the input is made again with every column, so that it can suggest any of them.
    """
    if isinstance(data, str | os.PathLike):
        return run(_core.read_table(data, keywords_of({"names": names})))
    if names is not None:
        raise InputError("the option 'names' is for a file with no header")
    every = column_names(data)
    text = (mentioned_in or "").lower()
    used = [name for name in every if str(name).strip().lower() in text]
    if mentioned_in is not None and len(used) < len(every):
        try:
            return run(table_of(data, used))
        except InputError:
            pass
    return run(table_of(data, every))


def column_names(data: Any) -> list[Any]:
    if isinstance(data, np.ndarray) and data.dtype.names:
        return list(data.dtype.names)
    if hasattr(data, "keys") and not is_array(data):
        return list(data.keys())
    for attribute in ("column_names", "columns"):
        if hasattr(data, "shape") and hasattr(data, attribute):
            return list(getattr(data, attribute))
    raise InputError(
        "the data must be a path, a dict of arrays or a table with named columns, "
        f"not {type(data).__name__}"
    )


def is_array(data: Any) -> bool:
    """Whether it is one column, rather than a table or a path."""
    if isinstance(data, np.ndarray):
        return not data.dtype.names
    return isinstance(data, list | tuple | range) or len(getattr(data, "shape", ())) == 1


def table_of(data: Any, names: list[Any]) -> _core.Table:
    table = _core.Table("data")
    for name in names:
        add_column(table, str(name), data[name])
    return table


def add_column(table: _core.Table, name: str, column: Any) -> None:
    values = np.asarray(column)
    if values.ndim == 0:
        raise InputError(f"data: column '{name}' is a single value, not an array")
    if values.ndim > 1:
        # Like any text, this stops only a model that uses it.
        table.add_cells(name, [f"an array of shape {values.shape[1:]}"] * len(values))
        return
    mask = getattr(column, "mask", None)
    masked = mask if isinstance(mask, np.ndarray) and mask.any() else None
    if values.dtype.kind in "biuf" and not loses_digits(column, values):
        numbers = values if masked is None else np.where(masked, np.nan, values)
        table.add_numbers(name, np.require(numbers, np.float64, ["C", "A"]))
        return
    cells = [item if type(item) is str else cell_of(item) for item in items_of(column, values)]
    for row in () if masked is None else np.flatnonzero(masked):
        cells[row] = ""
    table.add_cells(name, cells)


def loses_digits(column: Any, values: NDArray[Any]) -> bool:
    """Whether it holds integers, such as catalogue numbers, that a float64 would merge."""
    declared = getattr(column, "dtype", "")
    if getattr(declared, "kind", "") == "f" or str(declared).startswith("Float"):
        return False
    return values.itemsize == 8 and bool((np.abs(values.astype(float)) >= INEXACT_INTEGERS).any())


def items_of(column: Any, values: NDArray[Any]) -> Iterable[Any]:
    """A frame's own items are exact, where its array of integers with nulls is rounded."""
    if values.dtype.kind in "mM":
        return list(np.where(np.isnat(values), "", values.astype(str)))
    if isinstance(column, list | tuple):
        return column
    items: list[Any] = column.to_list() if hasattr(column, "to_list") else values.tolist()
    return items


def cell_of(item: Any) -> str:
    if item is None or item is np.ma.masked or type(item).__name__ == "NaTType":
        return ""
    if isinstance(item, bool | np.bool_):
        return str(int(item))
    return item.decode(errors="replace") if isinstance(item, bytes) else str(item)
