"""What the commands share: reading models, making the call, and raising or warning."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from kilochain import _core
from kilochain._daemons import delaying_exit, in_daemon, leave_if_exiting
from kilochain._errors import ConvergenceWarning, InputError
from kilochain._keywords import Path, Progress, TableOptions, keywords_of
from kilochain._results import Report
from kilochain._tables import is_array, with_table

R = TypeVar("R", bound=Report)
Watched = tuple[_core.Outcome | None, BaseException | None]


def model_of(path: Path | None, text: str | None) -> _core.Model:
    if path is None and text is not None:
        return _core.Model("model", text)
    if path is None or text is not None:
        raise InputError("give either the path of a model, or its source as text=")
    if isinstance(path, str) and "~ " in path and not os.access(path, os.F_OK):
        raise InputError("this looks like a model's source, not its path; pass it as text=")
    return _core.read_model(path)


def with_column(data: Any, column: str | None) -> tuple[Any, str | None]:
    """Makes a table of a bare array."""
    if not is_array(data):
        return data, column
    return {column or "x": data}, column or "x"


def run_on(
    data: Any,
    names: Sequence[str] | None,
    mentioned: str | None,
    call: Callable[..., Watched],
    inputs: list[Any],
    options: Mapping[str, Any],
    progress: Progress | None,
) -> Watched:
    reading = {name: options.get(name) for name in TableOptions.__annotations__}
    keywords = keywords_of({name: each for name, each in options.items() if name not in reading})
    needed = "\n".join([str(mentioned), *(value for _, value in keywords)])
    with delaying_exit():
        return with_table(
            data,
            names,
            reading,
            needed,
            lambda table: call(table, *inputs, keywords, watching(progress)),
            labelled=options.get("out") is not None,
        )


def watching(progress: Progress | None) -> Callable[[str, float], bool] | None:
    """A callback that returns nothing lets the run go on."""

    def goes_on(phase: str, fraction: float) -> bool:
        leave_if_exiting()
        return progress is None or (answer := progress(phase, fraction)) is None or bool(answer)

    return goes_on if progress is not None or in_daemon() else None


def finish(wrap: Callable[[_core.Outcome], R], watched: Watched) -> R:
    """Returns the result, or raises what cut it short with all that there is as its `result`."""
    outcome, raised = watched
    result = None if outcome is None else wrap(outcome)
    if outcome is not None and outcome.unsaved:
        raised = raised or OSError(outcome.unsaved)
    if raised is not None:
        vars(raised).setdefault("result", result)
        raise raised
    assert outcome is not None and result is not None
    if outcome.interrupted or not outcome.trustworthy:
        reasons = " ".join(outcome.warnings) or "The result is not to be trusted."
        warnings.warn(reasons, ConvergenceWarning, stacklevel=3)
    return result
