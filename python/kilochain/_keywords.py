"""Options as text. The library knows their names and ranges, and checks them."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

Path: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[str, float], object]


class TableOptions(TypedDict, total=False):
    """`join` is a second table, of any kind that the first may be."""

    where: str | None
    join: Any
    on: str | None
    table: int | None


class PageOptions(TypedDict, total=False):
    plot: Sequence[str] | None
    truth: Mapping[str, float] | None


class OutputOptions(PageOptions, total=False):
    out: Path | None
    overwrite: bool


class RunOptions(OutputOptions, total=False):
    """None, like leaving an option out, stands for its default."""

    seed: int | None
    device: Literal["auto", "cpu", "cuda"] | None
    threads: int | None


class HistogramOptions(TableOptions, OutputOptions, total=False):
    pass


class Options(TableOptions, RunOptions, total=False):
    """The command's options for fitting."""

    ess: float | None
    chains: int | None
    sampler: str | None
    evidence: str | None
    relabel: bool
    follow_priors: bool
    criteria: bool
    loo: bool
    max_time: float | str | None
    resume: bool
    checkpoint_every: float | str | None
    observed: bool
    labels: int | None
    posterior_predictive: int | None
    prior_predictive: int | None


class Repeated(list[Any]):
    """The values of an option that is given once for each."""


def keywords_of(options: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, text_of(value))
        for name, given in options.items()
        for value in (given if isinstance(given, Repeated) else [given])
        if value is not None
    ]


def text_of(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, range) and value.step == 1:
        return f"{value.start}..{value.stop - 1}"
    if isinstance(value, Mapping):
        return ",".join(f"{name}={number}" for name, number in value.items())
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value)
