"""What the commands return. Arrays are read-only views of the library's memory."""

import html
import json
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kilochain import _core
from kilochain._pickling import make_results_picklable

Floats = NDArray[np.float64]

make_results_picklable()


class Report:
    """Prints as the command's summary."""

    def __init__(self, outcome: _core.Outcome) -> None:
        self._outcome = outcome

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return dict(json.loads(self._outcome.json()))

    @property
    def warnings(self) -> list[str]:
        """Whole sentences, which say why if the result is not to be trusted."""
        return self._outcome.warnings

    @cached_property
    def _parsed(self) -> dict[str, Any]:
        return self.to_dict()

    def __getstate__(self) -> dict[str, Any]:
        """Without what is cached, which would hold the draws twice."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def __repr__(self) -> str:
        return self._outcome.text().rstrip("\n")

    def _repr_html_(self) -> str:
        # Dollar signs in a name are not mathematics.
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(repr(self))}</pre>'


class Uncertain(NamedTuple):
    value: float
    error: float


class Parameter(NamedTuple):
    """A name is base, base[index], base[group] or base[index][group]."""

    name: str
    base: str
    element: int | None  # the index in a vector
    grouping: str  # the column that defines the groups, or ""
    group: str
    draws: Floats  # (chain, draw)
    prior: Floats | None  # (draw,), under `prior_predictive`


class Observed(NamedTuple):
    """The left side of an `observe`. Draws that were not asked for are None."""

    per_row: bool
    values: Floats  # (row,)
    labels: NDArray[np.uint8] | None  # (chain, draw, row)
    posterior_predictive: Floats | None  # (chain, draw, row)
    prior_predictive: Floats | None  # (draw, row)


class Result(Report):
    """One fit."""

    def __init__(self, outcome: _core.Outcome, index: int = 0) -> None:
        super().__init__(outcome)
        self._index = index
        self._fit = outcome.fits[index]

    def to_dict(self) -> dict[str, Any]:
        """What `kilochain fit` prints with --json."""
        return dict(json.loads(self._fit.json()))

    def __repr__(self) -> str:
        return self._outcome.text_of_fit(self._index).rstrip("\n")

    @property
    def warnings(self) -> list[str]:
        return list(self._parsed["warnings"])

    @property
    def converged(self) -> bool:
        return bool(self._parsed["converged"])

    @property
    def log_evidence(self) -> Uncertain | None:
        """None if it is unresolved or was not asked for."""
        found = self._parsed.get("log_evidence", {})
        return None if found.get("value") is None else Uncertain(found["value"], found["error"])

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [
            Parameter(name, base, index, grouping, group, self._by_chain(draws), prior)
            for name, base, index, grouping, group, draws, prior in self._fit.parameters()
        ]

    @cached_property
    def draws(self) -> dict[str, Floats]:
        """By full name, such as "mu[0]", each of shape (chain, draw)."""
        return {parameter.name: parameter.draws for parameter in self.parameters}

    @property
    def diverging(self) -> NDArray[np.bool_]:
        """Whether each draw follows a divergence, of shape (chain, draw)."""
        return self._by_chain(self._fit.diverging().view(np.bool_))

    @property
    def rows(self) -> NDArray[np.int64]:
        """The positions in the table of the rows that were used."""
        return self._fit.rows().view(np.int64)

    @property
    def probabilities(self) -> NDArray[np.float32] | None:
        """For a mixture, of shape (used row, component)."""
        return shaped(self._fit.probabilities(), len(self.rows), -1)

    @cached_property
    def observed(self) -> dict[str, Observed]:
        """Empty unless `observed`, `labels` or predictive draws were asked for."""
        chains = self._fit.chains
        return {
            name: Observed(
                per_row,
                values,
                shaped(labels, chains, -1, len(values)),
                shaped(posterior, chains, -1, len(values)),
                shaped(prior, -1, len(values)),
            )
            for name, per_row, values, labels, posterior, prior in self._fit.observed()
        }

    def summary(self) -> Any:
        """A pandas DataFrame with a row for each parameter."""
        return frame(self._parsed["parameters"], summary_row)

    def to_arviz(self) -> Any:
        """An InferenceData or, from ArviZ 1.0 on, a DataTree."""
        from kilochain._arviz import inference_data

        return inference_data(self)

    def _by_chain(self, values: NDArray[Any]) -> NDArray[Any]:
        return values.reshape(self._fit.chains, len(values) // self._fit.chains)


class Choice(Report):
    """Several fits, of which one is the best."""

    def __init__(self, outcome: _core.Outcome) -> None:
        super().__init__(outcome)
        self._results = [Result(outcome, index) for index in range(len(outcome.fits))]


class Comparison(Choice):
    @property
    def fits(self) -> dict[str, Result]:
        """By name, in the order given."""
        names = [model["name"] for model in self._parsed["models"]]
        return dict(zip(names, self._results, strict=True))

    @property
    def best(self) -> str | None:
        """The winner's name, or None if the comparison is unresolved."""
        name: str | None = self._parsed["best"]
        return name

    def summary(self) -> Any:
        """A pandas DataFrame with a row for each model."""
        return frame({model["name"]: model for model in self._parsed["models"]}, comparison_row)


class MixtureChoice(Choice):
    @property
    def fits(self) -> dict[int, Result]:
        """By the number of components."""
        return dict(zip(map(int, self._parsed["fits"]), self._results, strict=True))

    @property
    def best(self) -> int:
        """The most probable number of components."""
        return list(self.fits)[self._outcome.best]


class Histogram(Report):
    """A bin holds its lower edge, and the last its upper edge too.

    `heights` are events for each unit of the axis, or the means of measurements, and `errors` are
    their standard errors.
    """

    def __init__(self, outcome: _core.Outcome) -> None:
        super().__init__(outcome)
        self.edges, counts, self.heights, self.errors = outcome.bins()
        self.counts = counts.view(np.int64)


class Rejection(Report):
    """`draws` are the first of those accepted, and `mean` and `sd` describe them all."""

    def __init__(self, outcome: _core.Outcome) -> None:
        super().__init__(outcome)
        self.draws = outcome.kept_draws()
        self.tries: int = self._parsed["tries"]
        self.accepted: int = self._parsed["accepted"]
        self.bound: float = self._parsed["bound"]
        self.mean: float | None = self._parsed["mean"]
        self.sd: float | None = self._parsed["sd"]


def shaped(values: NDArray[Any], *shape: int) -> NDArray[Any] | None:
    return values.reshape(shape) if values.size else None


def frame(items: dict[str, Any], row_of: Callable[[Any], dict[str, Any]]) -> Any:
    import pandas as pd

    return pd.DataFrame([row_of(item) for item in items.values()], index=list(items), dtype=float)


def summary_row(parameter: dict[str, Any]) -> dict[str, Any]:
    return {
        **{key: parameter[key] for key in ("mean", "sd")},
        **{f"{level}%": value for level, value in parameter["quantiles"].items()},
        **{key: parameter[key] for key in ("mcse", "ess_bulk", "ess_tail", "rhat")},
    }


def comparison_row(model: dict[str, Any]) -> dict[str, Any]:
    return {
        "log_evidence": model["log_evidence"]["value"],
        "error": model["log_evidence"]["error"],
        **{key: model[key] for key in ("probability", "aic", "bic")},
    }
