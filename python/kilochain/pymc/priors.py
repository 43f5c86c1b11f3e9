"""Declares each continuous variable: element by element, or as one value for each group of rows."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kilochain.pymc import terms
from kilochain.pymc.errors import RefusalError, blaming
from kilochain.pymc.observations import Observation
from kilochain.pymc.tensors import Scope
from kilochain.pymc.terms import Element, Formula, Indices, Law, Term
from kilochain.pymc.variables import Variable, Variables


@dataclass(frozen=True)
class Prior:
    """One statement: a scalar, a Dirichlet vector, or a parameter for each group."""

    variable: str
    elements: Indices  # ascending; the statement's own element or group k is elements[k]
    law: Law
    groups: Indices | None = None  # each row's


class _Uses:
    """The ways in which rows pick elements of each variable."""

    def __init__(self) -> None:
        self._picks: dict[str, dict[bytes, Indices]] = defaultdict(dict)
        self._barred: set[tuple[str, bytes]] = set()

    def note(self, roots: Iterable[Term], groups: Indices | None = None) -> None:
        """A prior for each of `groups` can use another such parameter only if the groups agree."""
        pending, seen = list(roots), set()
        while pending:
            term = pending.pop()
            if isinstance(term, Formula) and term not in seen:
                seen.add(term)
                pending.extend(term.operands)
            elif isinstance(term, Element) and term.indices.size > 1:
                key = term.indices.tobytes()
                self._picks[term.variable][key] = term.indices
                if groups is not None and not np.array_equal(_groups(term.indices)[1], groups):
                    self._barred.add((term.variable, key))

    def groupings(self, name: str, size: int) -> list[tuple[Indices, Indices]]:
        """The elements and groups of each pick that shares no element with another."""
        picks = {key: _groups(indices) for key, indices in self._picks[name].items()}
        pickers = np.zeros(size, int)
        for elements, _ in picks.values():
            pickers[elements] += 1
        return [
            (elements, groups)
            for key, (elements, groups) in picks.items()
            if (name, key) not in self._barred and pickers[elements].max() == 1
        ]


def _groups(indices: Indices) -> tuple[Indices, Indices]:
    return np.unique(indices, return_inverse=True)


def _law(variable: Variable, indices: Indices) -> Law:
    scope = Scope()
    law = variable.distribution.at(indices, scope)
    for label in scope.labels_read:
        raise RefusalError(f"its prior depends on the label {label!r}; use a Mixture as the prior")
    return law


def _simplexes(name: str, variable: Variable) -> list[Prior]:
    priors = []
    for elements in np.arange(math.prod(variable.shape)).reshape(-1, variable.shape[-1]):
        concentrations = [_law(variable, element).arguments[0] for element in elements[:, None]]
        priors.append(Prior(name, elements, Law("dirichlet", tuple(concentrations))))
    return priors


def _priors_of(name: str, variable: Variable, uses: _Uses) -> list[Prior]:
    if variable.distribution.family == "dirichlet":
        return _simplexes(name, variable)
    single = np.ones(math.prod(variable.shape), bool)
    priors = []
    for elements, groups in uses.groupings(name, single.size):
        priors.append(Prior(name, elements, _law(variable, elements[groups]), groups))
        single[elements] = False
    if single.sum() > terms.LONGEST_VECTOR:
        raise RefusalError(
            f"{single.sum()} of its elements are not picked by the rows through one index array, "
            f"and at most {terms.LONGEST_VECTOR} can be declared one by one"
        )
    return priors + [Prior(name, i, _law(variable, i)) for i in np.flatnonzero(single)[:, None]]


def read_priors(variables: Variables, observations: list[Observation]) -> list[Prior]:
    """Each comes after those that it depends on."""
    uses = _Uses()
    for observation in observations:
        uses.note(observation.law.terms())
    priors: list[Prior] = []
    for name, variable in reversed(variables.continuous.items()):
        with blaming(name):
            own = _priors_of(name, variable, uses)
        for prior in own:
            uses.note(prior.law.terms(), prior.groups)
        priors[:0] = own
    return priors
