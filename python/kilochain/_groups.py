"""What the commands return under `by=`."""

import json
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar

from kilochain import _core
from kilochain._errors import InputError
from kilochain._results import Report

R = TypeVar("R", bound=Report)

MOST_LINES_SHOWN = 40


class Groups(Report, Generic[R]):
    """One result for each value of a column. Iterating gives the labels, which are text."""

    def __init__(self, outcome: _core.Outcome, wrap: Callable[[_core.Outcome], R]) -> None:
        super().__init__(outcome)
        assert outcome.groups is not None
        self._groups = outcome.groups
        self._wrap = wrap

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __getitem__(self, label: object) -> dict[str, Any]:
        """The group's entry in `to_dict()["groups"]`."""
        return dict(json.loads(self._groups.json(self._places[str(label)])))

    def __repr__(self) -> str:
        lines = super().__repr__().split("\n")
        if len(lines) > MOST_LINES_SHOWN:
            lines[MOST_LINES_SHOWN // 2 : -MOST_LINES_SHOWN // 2] = ["..."]
        return "\n".join(lines)

    def summary(self) -> Any:
        """A pandas DataFrame with a row for each group, and the columns of groups.csv."""
        import pandas as pd

        labels, statuses, rows, bests, messages = self._groups.texts()
        names, figures = self._groups.figures()
        index = pd.Index(labels, name=self._groups.column)
        first = {"status": statuses, "rows": rows} | ({"best": bests} if any(bests) else {})
        frame = pd.DataFrame(figures.reshape(len(labels), len(names)), index, names)
        parts = [pd.DataFrame(first, index), frame, pd.DataFrame({"message": messages}, index)]
        return pd.concat(parts, axis=1)

    @cached_property
    def results(self) -> dict[str, R]:
        """Under `draws=True`, the whole result of each group that had no error."""
        outcomes = self._groups.outcomes()
        if len(outcomes) < len(self):
            raise InputError("the groups' draws were not kept; pass draws=True")
        pairs = zip(self._groups.texts()[0], outcomes, strict=True)
        return {label: self._wrap(outcome) for label, outcome in pairs if outcome is not None}

    @cached_property
    def _places(self) -> dict[str, int]:
        return {label: place for place, label in enumerate(self._groups.texts()[0])}


def grouped_if_asked(
    wrap: Callable[[_core.Outcome], R],
) -> Callable[[_core.Outcome], R | Groups[R]]:
    return lambda outcome: wrap(outcome) if outcome.groups is None else Groups(outcome, wrap)
