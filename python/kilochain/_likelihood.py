"""Fits a likelihood that is a vectorised Python function."""

from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from kilochain import _core
from kilochain._calling import finish, model_of, watching
from kilochain._daemons import delaying_exit, leave_if_exiting
from kilochain._errors import InputError
from kilochain._keywords import Options, Path, Progress, keywords_of
from kilochain._results import Floats, Result
from kilochain._tables import mask_of, with_blanks


def fit_likelihood(
    log_likelihood: Callable[[Floats], Any],
    priors: Path | None = None,
    *,
    text: str | None = None,
    gradient: bool = False,
    batch: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """Samples the posterior under priors in a model file, or in the source given as `text`.

    The function takes an array of shape (point, parameter), whose columns are
    `parameter_names(priors)`, and returns one log likelihood a point. With `gradient=True` it
    returns a pair: those, and their derivatives in the shape of its argument.

    With `batch`, it always gets that many points, so that JAX compiles it once and its arrays
    stay small.
    """
    if batch is not None and batch < 1:
        raise InputError(f"batch must be at least 1, not {batch}")

    def evaluate(values: Floats) -> Floats:
        leave_if_exiting()
        dimension, count = values.shape
        size = batch or count
        if count % size:
            values = np.pad(values, ((0, 0), (0, -count % size)), mode="edge")
        rows = np.empty((1 + gradient * dimension, values.shape[1]))
        for first in range(0, count, size):
            part = slice(first, first + size)
            answer = log_likelihood(values[:, part].T)
            rows[0, part], derivatives = checked(answer, (size, dimension), gradient)
            if gradient:
                rows[1:, part] = derivatives.T
        return np.ascontiguousarray(rows[:, :count])

    interrupts: list[KeyboardInterrupt] = []

    def evaluate_despite_interrupt(values: Floats) -> Floats:
        """The first Ctrl-C waits for the end of the step, so that the draws are kept."""
        try:
            return evaluate(values)
        except KeyboardInterrupt as interrupt:
            if interrupts:
                raise
            interrupts.append(interrupt)
        return evaluate(values)

    def goes_on(phase: str, fraction: float) -> object:
        if interrupts:
            raise interrupts[0]
        return None if progress is None else progress(phase, fraction)

    source = model_of(priors, text)
    keywords = keywords_of(options)
    try:
        with delaying_exit():
            outcome, raised = _core.fit_likelihood(
                evaluate_despite_interrupt, gradient, source, keywords, watching(goes_on)
            )
    except KeyboardInterrupt as interrupt:
        outcome, raised = None, interrupt
    return finish(Result, (outcome, raised or next(iter(interrupts), None)))


def parameter_names(priors: Path | None = None, *, text: str | None = None) -> list[str]:
    """The columns that a likelihood receives: a vector's elements are mu[0], mu[1], ..."""
    return _core.parameter_names(model_of(priors, text))


def checked(answer: Any, shape: tuple[int, ...], gradient: bool) -> tuple[Floats, Any]:
    """Refuses what NumPy would broadcast, such as the one number of a sum over every point."""
    if gradient != (isinstance(answer, tuple) and len(answer) == 2):
        raise InputError(
            "the likelihood must return a pair, its values and its gradient, if and only if "
            "gradient=True"
        )
    given, derivatives = (answer[0], np.asarray(answer[1])) if gradient else (answer, None)
    found = np.asarray(given)
    if found.shape != shape[:1] or found.dtype.kind not in "fiu":
        raise InputError(
            f"the likelihood must return one number for each of the {shape[0]} rows of its "
            f"argument, not {found.dtype} of shape {found.shape}; vectorise it over the rows"
        )
    if derivatives is not None and derivatives.shape != shape:
        raise InputError(f"the gradient must have the shape {shape}, not {derivatives.shape}")
    return with_blanks(found, mask_of(given)), derivatives
