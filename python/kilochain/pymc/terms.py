"""Expressions of the model language, with one value for each row of a table.

An array in a term has an entry for each row, or a single entry that stands for all of them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Indices = NDArray[np.intp]
Shape = tuple[int, ...]

LONGEST_VECTOR = 1000


@dataclass(frozen=True, eq=False)
class Element:
    """For each row, one element of a continuous variable."""

    variable: str
    indices: Indices


@dataclass(frozen=True, eq=False)
class Formula:
    template: str  # for str.format
    operands: "tuple[Term, ...]"


Term = Array | Element | Formula


@dataclass(frozen=True, eq=False)
class Law:
    """A distribution. A mixture's arguments are its weights."""

    family: str
    arguments: tuple[Term, ...]
    components: "tuple[Law, ...]" = ()

    def terms(self) -> list[Term]:
        return [*self.arguments, *(term for law in self.components for term in law.terms())]


def number(value: float) -> Array:
    return np.array([value])


def narrowed(values: Array) -> Array:
    """A single entry, if all the rows agree."""
    return values[:1] if values.size > 1 and (values == values[0]).all() else values


def equals(term: Term, value: float) -> bool:
    return isinstance(term, np.ndarray) and term.size == 1 and bool(term[0] == value)


def listed(count: int) -> str:
    """The template of a vector."""
    return f"[{', '.join(['{}'] * count)}]"


def total(*terms: Term) -> Term:
    kept = tuple(term for term in terms if not equals(term, 0)) or terms[:1]
    if len(kept) == 1:
        return kept[0]
    return Formula("({} + {})" if len(kept) == 2 else f"sum({listed(len(kept))})", kept)


def product(*terms: Term) -> Term:
    if any(equals(term, 0) for term in terms):
        return number(0)
    kept = tuple(term for term in terms if not equals(term, 1)) or terms[:1]
    return kept[0] if len(kept) == 1 else Formula(f"({' * '.join(['{}'] * len(kept))})", kept)


def difference(left: Term, right: Term) -> Term:
    return left if equals(right, 0) else Formula("({} - {})", (left, right))


def reciprocal(term: Term) -> Term:
    template = "(1 / {})"
    if isinstance(term, Formula) and term.template == template:
        return term.operands[0]
    return Formula(template, (term,))


def choice(test: Term, yes: Term, no: Term) -> Term:
    if isinstance(test, np.ndarray):
        if test.size == 1:
            return yes if test[0] else no
        if isinstance(yes, np.ndarray) and isinstance(no, np.ndarray):
            return narrowed(np.where(test, yes, no))
    return Formula("where({}, {}, {})", (test, yes, no))
