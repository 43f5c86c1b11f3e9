"""Writes priors and observations as model text and a table. No name of the user's enters either."""

import math

import numpy as np

from kilochain.pymc import terms
from kilochain.pymc.errors import RefusalError
from kilochain.pymc.observations import Observation
from kilochain.pymc.priors import Prior
from kilochain.pymc.terms import Array, Element, Formula, Law, Term

# A longer formula is given a name, which keeps brackets shallow and repetition short.
LONGEST_FORMULA = 280
# A normal distribution with this sd has density 1 at its mean.
UNIT_PEAK_SD = 1 / math.sqrt(2 * math.pi)


def _padded(observation: Observation, rows: int) -> Law:
    """For a table longer than the observation, whose rows then repeat with a likelihood of 1."""
    law = observation.law
    if law.family != "mixture":
        law = Law("mixture", (terms.number(1),), (law,))
    real = np.arange(rows) < observation.values.size
    weights = [terms.product(real, weight) for weight in law.arguments]
    filler = Law("normal", (observation.values, terms.number(UNIT_PEAK_SD)))
    return Law("mixture", (*weights, ~real), (*law.components, filler))


class Writer:
    def __init__(self, rows: int) -> None:
        self.lines: list[str] = []
        self.table: dict[str, Array] = {}
        self.names: dict[tuple[str, int], str] = {}  # of each element of each variable
        self._rows = rows
        self._columns: dict[bytes, str] = {}
        self._grouped: dict[tuple[str, bytes], str] = {}
        self._formulas: dict[Formula, str] = {}

    def declare(self, prior: Prior) -> None:
        law = self._law(prior.law)
        name = left = f"p{len(self.lines)}"
        if prior.groups is not None:
            left += f"[{self._column(prior.groups)}]"
            self._grouped[prior.variable, prior.elements[prior.groups].tobytes()] = name
        elif prior.law.family == "dirichlet":
            left += f"[{prior.elements.size}]"
        for k, element in enumerate(prior.elements.tolist()):
            self.names[prior.variable, element] = name if left == name else f"{name}[{k}]"
        self.lines.append(f"{left} ~ {law}")

    def observe(self, observation: Observation) -> str:
        """Returns what stands for the observed values."""
        size = observation.values.size
        law = _padded(observation, self._rows) if 1 < size < self._rows else observation.law
        left = (
            self._column(observation.values)
            if size == self._rows
            else self.text(observation.values)
        )
        right = self._law(law)
        self.lines.append(f"observe {left} ~ {right}")
        return left

    def text(self, term: Term) -> str:
        if isinstance(term, Element):
            return self._element(term)
        if isinstance(term, Formula):
            return self._formula(term)
        if term.size > 1:
            return self._column(term)
        value = float(self._finite(term)[0])
        digits = repr(abs(value)).removesuffix(".0")
        return f"(-{digits})" if value < 0 else digits

    def _bound(self, term: Term) -> str:
        if terms.equals(term, math.inf):
            return "inf"
        return "-inf" if terms.equals(term, -math.inf) else self.text(term)

    def _law(self, law: Law) -> str:
        if law.family == "truncate":
            low, high = map(self._bound, law.arguments)
            return f"truncate({self._law(law.components[0])}, {low}, {high})"
        arguments = ", ".join(map(self.text, law.arguments))
        if law.family in ("mixture", "dirichlet"):
            arguments = f"[{arguments}]"
        return f"{law.family}({', '.join([arguments, *map(self._law, law.components)])})"

    def _formula(self, formula: Formula) -> str:
        if formula not in self._formulas:
            text = formula.template.format(*map(self.text, formula.operands))
            if len(text) > LONGEST_FORMULA:
                name = f"t{len(self.lines)}"
                self.lines.append(f"{name} = {text}")
                text = name
            self._formulas[formula] = text
        return self._formulas[formula]

    def _element(self, element: Element) -> str:
        if element.indices.size == 1:
            return self.names[element.variable, int(element.indices[0])]
        if name := self._grouped.get((element.variable, element.indices.tobytes())):
            return name
        picked = np.unique(element.indices).tolist()
        names = ", ".join(self.names[element.variable, index] for index in picked)
        return f"sum(where({self._column(element.indices)} == {picked}, [{names}], 0))"

    def _column(self, values: Array) -> str:
        cells = np.resize(self._finite(values), self._rows)
        name = self._columns.setdefault(cells.tobytes(), f"x{len(self._columns)}")
        self.table[name] = cells
        return name

    @staticmethod
    def _finite(values: Array) -> Array:
        """A table's blank cell would have its row skipped, which PyMC would not do."""
        numbers = np.asarray(values, np.float64)
        if not np.isfinite(numbers).all():
            raise RefusalError(f"it uses the value {numbers[~np.isfinite(numbers)][0]}")
        return numbers
