"""Pickles the library's results as plain objects that give the same answers."""

import copyreg
from collections.abc import Callable
from functools import partial
from operator import getitem
from types import SimpleNamespace
from typing import Any

from kilochain import _core

Reduced = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]


def returning(value: Any) -> Callable[[], Any]:
    """Unlike a lambda, it can be pickled."""
    return partial(getitem, [value], 0)


def stand_in(source: Any, properties: str, methods: str, **others: Any) -> Reduced:
    answers = {name: getattr(source, name) for name in properties.split()}
    answers |= {name: returning(getattr(source, name)()) for name in methods.split()}
    return SimpleNamespace, (), answers | others


def reduce_fit(fit: _core.Fit) -> Reduced:
    return stand_in(fit, "chains", "json parameters observed diverging rows probabilities")


def reduce_groups(groups: _core.Groups) -> Reduced:
    entries = [groups.json(index) for index in range(len(groups.texts()[0]))]
    return stand_in(groups, "column", "texts figures outcomes", json=partial(getitem, entries))


def reduce_outcome(outcome: _core.Outcome) -> Reduced:
    texts = [outcome.text_of_fit(index) for index in range(len(outcome.fits))]
    return stand_in(outcome, "warnings best fits", "json text", text_of_fit=partial(getitem, texts))


def make_results_picklable() -> None:
    copyreg.pickle(_core.Fit, reduce_fit)
    copyreg.pickle(_core.Groups, reduce_groups)
    copyreg.pickle(_core.Outcome, reduce_outcome)
