"""Turns the tables of NumPy, pandas, Polars, Arrow and astropy into the library's."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kilochain import _core
from kilochain._errors import InputError
from kilochain._keywords import keywords_of
from kilochain._votable import is_votable, read_votable

T = TypeVar("T")

# From here on, neighbouring integers share a float64.
INEXACT_INTEGERS = 2**53


def with_table(
    data: Any,
    names: Iterable[str] | None,
    reading: Mapping[str, Any],
    needed: str | None,
    run: Callable[[_core.Table], T],
    labelled: bool = False,
) -> T:
    """Returns `run(table)`, loading only the columns that `needed` or `reading` names.

    Of a table in memory, every column is converted if the rows must be `labelled`, and again after
    an error about the input, so that the message can suggest any of them.
    """
    other, on, where = (reading.get(option) for option in ("join", "on", "where"))
    if (other is None) != (on is None):
        raise InputError("a join needs both the second table ('join') and its key column ('on')")
    if needed is not None:
        needed = f"{needed}\n{on or ''}\n{where or ''}"

    def prepared(whole: bool) -> _core.Table:
        keywords = {"names": names, "table": reading.get("table")}
        table = loaded(data, "data", keywords, needed, whole)
        if other is not None:
            table = table.join(loaded(other, "join", {}, needed, whole), str(on))
        return table if where is None else table.where(str(where))

    is_partial = any(each is not None and not is_for_the_library(each) for each in (data, other))
    if is_partial and needed is not None and not labelled:
        try:
            return run(prepared(whole=False))
        except InputError:
            pass
    return run(prepared(whole=True))


def is_for_the_library(data: Any) -> bool:
    return isinstance(data, str | os.PathLike) and not is_votable(data)


def loaded(
    data: Any, name: str, keywords: Mapping[str, Any], needed: str | None, whole: bool
) -> _core.Table:
    if is_for_the_library(data):
        return _core.read_table(data, keywords_of({**keywords, "needed": needed}))
    if keywords.get("names") is not None:
        raise InputError("the option 'names' is for a file with no header")
    if isinstance(data, str | os.PathLike):
        name, data = os.fsdecode(data), read_votable(data, keywords.get("table"))
    elif keywords.get("table") is not None:
        raise InputError("the option 'table' is for a file that holds several")
    columns = column_names(data)
    wanted = [True] * len(columns)
    if needed is not None:
        wanted = _core.wanted_columns([str(column) for column in columns], needed)
    table = _core.Table(name)
    for column, is_wanted in zip(columns, wanted, strict=True):
        if is_wanted:
            add_column(table, str(column), data[column])
        elif whole:
            with suppress(ValueError):  # An unused entry of a dict need not be a column.
                add_column(table, str(column), data[column])
    return table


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


def add_column(table: _core.Table, name: str, column: Any) -> None:
    values = np.asarray(column)
    if values.ndim == 0:
        raise InputError(f"data: column '{name}' is a single value, not an array")
    if values.ndim > 1:
        # Like any text, this stops only a model that uses it.
        table.add_cells(name, [f"an array of shape {values.shape[1:]}"] * len(values))
        return
    masked = mask_of(column)
    if values.dtype.type is np.float32:
        # As it prints, so that `x <= 0.3` keeps a 0.3.
        table.add_singles(name, np.require(with_blanks(values, masked), np.float32, ["C", "A"]))
        return
    if values.dtype.kind in "biuf" and not loses_digits(column, values):
        table.add_numbers(name, np.require(with_blanks(values, masked), np.float64, ["C", "A"]))
        return
    cells = [item if type(item) is str else cell_of(item) for item in items_of(column, values)]
    for row in () if masked is None else np.flatnonzero(masked):
        cells[row] = ""
    table.add_cells(name, cells)


def mask_of(array: Any) -> NDArray[np.bool_] | None:
    mask = getattr(array, "mask", None)
    return mask if isinstance(mask, np.ndarray) and mask.any() else None


def with_blanks(numbers: NDArray[Any], mask: NDArray[np.bool_] | None) -> NDArray[Any]:
    return numbers if mask is None else np.where(mask, np.nan, numbers)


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
