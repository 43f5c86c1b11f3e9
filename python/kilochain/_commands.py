"""The commands, as functions."""

import os
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any, Unpack, overload

from kilochain import _core
from kilochain._calling import finish, model_of, run_on, watching, with_column
from kilochain._daemons import delaying_exit
from kilochain._errors import InputError
from kilochain._groups import Groups, grouped_if_asked
from kilochain._keywords import (
    HistogramOptions,
    Options,
    PageOptions,
    Path,
    Progress,
    RunOptions,
    TableOptions,
    keywords_of,
)
from kilochain._mixture_inputs import Range, mixture_inputs
from kilochain._results import Comparison, Histogram, MixtureChoice, Rejection, Report, Result
from kilochain._tables import is_array, with_table


@overload
def fit(
    data: Any,
    model: Path | None = None,
    *,
    text: str | None = None,
    by: None = None,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result: ...
@overload
def fit(
    data: Any,
    model: Path | None = None,
    *,
    text: str | None = None,
    by: str,
    draws: bool = False,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Groups[Result]: ...
def fit(
    data: Any,
    model: Path | None = None,
    *,
    text: str | None = None,
    by: str | None = None,
    draws: bool = False,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result | Groups[Result]:
    """Samples the posterior of a model file or module, or of the source given as `text`.

    `data` is a path, a dict of arrays, or a pandas, Polars or astropy table. `progress(phase,
    fraction)` may return False to stop the run. Bad input raises InputError, a ValueError. A run
    that fails its checks gives a ConvergenceWarning and returns.

    With `by`, there is a fit for each value of that column, and `draws` keeps their draws too. A
    group with bad input gives a warning, and the others go on.
    """
    source = model_of(model, text)
    every = {"by": by, "draws": draws, **options}
    watched = run_on(data, names, source.text, _core.fit, [source], every, progress)
    return finish(grouped_if_asked(Result), watched)


@overload
def compare(
    data: Any,
    *models: Path | Sequence[Path],
    text: Mapping[str, str] | None = None,
    sequential: bool = False,
    by: None = None,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Comparison: ...
@overload
def compare(
    data: Any,
    *models: Path | Sequence[Path],
    text: Mapping[str, str] | None = None,
    sequential: bool = False,
    by: str,
    draws: bool = False,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Groups[Comparison]: ...
def compare(
    data: Any,
    *models: Path | Sequence[Path],
    text: Mapping[str, str] | None = None,
    sequential: bool = False,
    by: str | None = None,
    draws: bool = False,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Comparison | Groups[Comparison]:
    """Weighs models of one table: files, then the sources in `text`, each under its name."""
    paths = [p for m in models for p in ([m] if isinstance(m, str | os.PathLike) else m)]
    if not isinstance(text, Mapping | None):
        raise InputError("text must be a dict from each model's name to its source")
    sources = [_core.read_model(path) for path in paths]
    sources += [_core.Model(name, source) for name, source in (text or {}).items()]
    mentioned = "\n".join(source.text for source in sources)
    every = {"sequential": sequential, "by": by, "draws": draws, **options}
    watched = run_on(data, names, mentioned, _core.compare, [sources], every, progress)
    return finish(grouped_if_asked(Comparison), watched)


@overload
def mixture(
    data: Any,
    column: str | Sequence[str] | None = None,
    *,
    components: int | range | str | None = None,
    error: Any = None,
    range: Range | Sequence[Range] = None,
    log: bool = False,
    family: str | None = None,
    by: None = None,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> MixtureChoice: ...
@overload
def mixture(
    data: Any,
    column: str | Sequence[str] | None = None,
    *,
    components: int | range | str | None = None,
    error: Any = None,
    range: Range | Sequence[Range] = None,
    log: bool = False,
    family: str | None = None,
    by: str,
    draws: bool = False,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Groups[MixtureChoice]: ...
def mixture(
    data: Any,
    column: str | Sequence[str] | None = None,
    *,
    components: int | range | str | None = None,
    error: Any = None,
    range: Range | Sequence[Range] = None,
    log: bool = False,
    family: str | None = None,
    by: str | None = None,
    draws: bool = False,
    names: Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> MixtureChoice | Groups[MixtureChoice]:
    """Finds the groups in one or more columns, or in an array with a row for each point.

    `components` may be a range to choose from. `error` is a column's name, a number, an array if
    `data` is one, or a pair (minus, plus) of those. `range` is (low, high). With several columns,
    both take a list with an entry for each.
    """
    data, described = mixture_inputs(data, column, error, range)
    every = {**described, "components": components, "log": log, "family": family, **options}
    every |= {"by": by, "draws": draws}
    watched = run_on(data, names, "", _core.mixture, [], every, progress)
    return finish(grouped_if_asked(MixtureChoice), watched)


def bayesian_blocks(
    data: Any,
    column: str | None = None,
    *,
    counts: Any = None,
    width: Any = None,
    values: Any = None,
    error: Any = None,
    p0: float | None = None,
    penalty: float | None = None,
    resolution: float | None = None,
    names: Sequence[str] | None = None,
    **options: Unpack[HistogramOptions],
) -> Histogram:
    """Divides a column of events, or an array, into blocks of constant rate.

    With `counts` (and `width`) the column holds the centres of bins; with `values` and `error`, the
    places of measurements. These name columns or, if `data` is an array, are arrays or numbers.
    """
    given = {"counts": counts, "width": width, "values": values, "error": error}
    given = {role: each for role, each in given.items() if each is not None}
    if is_array(data):
        beside = {
            role: each if is_array(each) else [each] * len(data) for role, each in given.items()
        }
        data, column = with_column(data, column)
        if column in given:
            raise InputError(f"the array cannot be called '{column}', like the one beside it")
        data, given = data | beside, {role: role for role in given}
    mentioned = "\n".join(map(str, [column, *given.values()]))
    every: dict[str, Any] = {"column": column, "p0": p0, "penalty": penalty}
    every |= {"resolution": resolution, **given, **options}
    return finish(Histogram, run_on(data, names, mentioned, _core.blocks, [], every, None))


def knuth_bins(
    data: Any,
    column: str | None = None,
    *,
    exhaustive: bool = False,
    threads: int | None = None,
    names: Sequence[str] | None = None,
    **options: Unpack[HistogramOptions],
) -> Histogram:
    """Finds the most probable number of equal bins for a column, or an array."""
    data, column = with_column(data, column)
    every = {"column": column, "exhaustive": exhaustive, "threads": threads, **options}
    return finish(Histogram, run_on(data, names, column, _core.knuth, [], every, None))


def columns(
    data: Any, *, names: Sequence[str] | None = None, **options: Unpack[TableOptions]
) -> Report:
    """Shows each column's name, type, blanks and range."""
    if unknown := options.keys() - TableOptions.__annotations__.keys():
        raise InputError(f"columns has no option '{min(unknown)}'")
    with delaying_exit():
        return Report(with_table(data, names, options, None, _core.columns))


def reject(
    target: str,
    proposal: str,
    *,
    bound: float | None = None,
    tries: float | None = None,
    keep: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[RunOptions],
) -> Rejection:
    """Draws from one distribution, such as "beta(4, 1)", by rejection from another.

    `bound` limits the ratio of their densities; by default it is the least that is valid.
    """
    every = {"target": target, "proposal": proposal, "bound": bound, "tries": tries, "keep": keep}
    with delaying_exit():
        watched = _core.reject(keywords_of({**every, **options}), watching(progress))
    return finish(Rejection, watched)


def report(folder: Path, **options: Unpack[PageOptions]) -> pathlib.Path:
    """Draws the page of a run that `out=` saved again, and returns its path."""
    with delaying_exit():
        return _core.report(folder, keywords_of(options))


def compile(model: Path | None = None, out: Path | None = None, *, text: str | None = None) -> Path:
    """Writes a module, which needs no compiler, and returns its path: `out`, or MODEL.kcm."""
    source = model_of(model, text)
    if out is None:
        if model is None:
            raise InputError("a model given as text needs out=, the path of the module")
        out = pathlib.Path(model).with_suffix(".kcm")
    with delaying_exit():
        _core.compile(source, out)
    return out
