"""Arrays of expressions. Each gives the term for whichever of its elements the rows ask for.

Asking from the observations backwards makes every reshaping, stacking and indexing a matter of
integer arrays, whose cost does not depend on how the model was written.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kilochain.pymc import terms
from kilochain.pymc.errors import RefusalError
from kilochain.pymc.terms import Array, Element, Indices, Shape, Term


@dataclass
class Scope:
    """Values that the labels are supposed to have, and which of their elements have been read."""

    supposed: dict[str, int] = field(default_factory=dict)
    labels_read: dict[str, Indices] = field(default_factory=dict)
    found: dict[tuple["Tensor", bytes], Term] = field(default_factory=dict)


class Tensor(ABC):
    def __init__(self, shape: Sequence[int]) -> None:
        self.shape: Shape = tuple(int(length) for length in shape)
        self.size = math.prod(self.shape)

    def at(self, indices: Indices, scope: Scope) -> Term:
        """`indices` count through the flattened array, and there is one for each row."""
        indices = terms.narrowed(indices)
        key = (self, indices.tobytes())
        if key not in scope.found:
            term = self._at(indices, scope)
            scope.found[key] = terms.narrowed(term) if isinstance(term, np.ndarray) else term
        return scope.found[key]

    def along_last_axis(self, indices: Indices, scope: Scope) -> list[Term]:
        """Here `indices` count through the other axes."""
        length = self.shape[-1]
        return [self.at(indices * length + k, scope) for k in range(length)]

    def positions(self) -> Indices:
        return np.arange(self.size).reshape(self.shape)

    def broadcast_to(self, shape: Shape) -> "Tensor":
        if shape == self.shape:
            return self
        try:
            return Rearranged(self, np.broadcast_to(self.positions(), shape))
        except ValueError:
            raise RefusalError(f"an array of shape {self.shape} does not fit {shape}") from None

    @abstractmethod
    def _at(self, indices: Indices, scope: Scope) -> Term: ...


class Known(Tensor):
    """Data, or whatever else does not depend on a random variable, such as a slice."""

    def __init__(self, value: Any) -> None:
        super().__init__(np.shape(value))
        self.value = value

    def _at(self, indices: Indices, scope: Scope) -> Term:
        return np.asarray(self.value).flat[indices]


class Continuous(Tensor):
    def __init__(self, name: str, shape: Shape) -> None:
        super().__init__(shape)
        self._name = name

    def _at(self, indices: Indices, scope: Scope) -> Term:
        return Element(self._name, indices)


class Label(Tensor):
    def __init__(self, name: str, shape: Shape) -> None:
        super().__init__(shape)
        self._name = name

    def _at(self, indices: Indices, scope: Scope) -> Term:
        if not np.array_equal(scope.labels_read.setdefault(self._name, indices), indices):
            raise RefusalError(f"a row depends on several elements of the label {self._name!r}")
        return terms.number(scope.supposed.get(self._name, 0))


class Unnamed(Tensor):
    """A distribution that is no variable of the model: a component of a mixture, as a rule."""

    def _at(self, indices: Indices, scope: Scope) -> Term:
        raise RefusalError("it uses a random value that is not a variable of the model")


class Rearranged(Tensor):
    def __init__(self, source: Tensor, positions: Indices) -> None:
        super().__init__(np.shape(positions))
        self._source, self._positions = source, np.asarray(positions)

    def _at(self, indices: Indices, scope: Scope) -> Term:
        return self._source.at(self._positions.flat[indices], scope)


class Chained(Tensor):
    """Flattened arrays, end to end."""

    def __init__(self, parts: Sequence[Tensor]) -> None:
        self._parts = parts
        self.starts = np.cumsum([0, *(part.size for part in parts)])
        super().__init__(self.starts[-1:].tolist())

    def _at(self, indices: Indices, scope: Scope) -> Term:
        owners = np.searchsorted(self.starts, indices, side="right") - 1
        term: Term | None = None
        for owner in np.unique(owners):
            own = owners == owner
            inside = np.where(own, indices, indices[own][0]) - self.starts[owner]
            part = self._parts[owner].at(inside, scope)
            term = part if term is None else terms.choice(own, part, term)
        assert term is not None
        return term


@dataclass(frozen=True)
class Lookup:
    """An index that depends on labels, into an axis of this length and stride."""

    index: Tensor
    length: int
    stride: int


class LookedUp(Tensor):
    """`origins` are the positions that would be read if all the lookups gave 0."""

    def __init__(self, source: Tensor, origins: Indices, lookups: Sequence[Lookup]) -> None:
        super().__init__(origins.shape)
        self._source, self._origins, self._lookups = source, origins, lookups

    def _at(self, indices: Indices, scope: Scope) -> Term:
        positions = self._origins.flat[indices]
        for lookup in self._lookups:
            index = lookup.index.at(indices, scope)
            if not isinstance(index, np.ndarray):
                raise RefusalError("indexing by a continuous variable is not supported")
            if index.min() < -lookup.length or index.max() >= lookup.length:
                raise RefusalError(f"a label indexes beyond an axis of length {lookup.length}")
            positions = positions + index.astype(np.intp) % lookup.length * lookup.stride
        return self._source.at(positions, scope)


class Mapped(Tensor):
    """An elementwise function: `build` makes its term, and `compute` its value from numbers."""

    def __init__(
        self,
        operands: Sequence[Tensor],
        build: Callable[..., Term],
        compute: Callable[[list[Array]], Array] | None = None,
    ) -> None:
        super().__init__(np.broadcast_shapes(*(operand.shape for operand in operands)))
        self._operands = [operand.broadcast_to(self.shape) for operand in operands]
        self._build, self._compute = build, compute

    def _at(self, indices: Indices, scope: Scope) -> Term:
        operands = [operand.at(indices, scope) for operand in self._operands]
        arrays = [operand for operand in operands if isinstance(operand, np.ndarray)]
        if self._compute is not None and len(arrays) == len(operands):
            return self._compute(arrays)
        return self._build(*operands)


class Reduced(Tensor):
    """A function of the elements along the last axis."""

    def __init__(self, source: Tensor, build: Callable[..., Term], name: str) -> None:
        super().__init__(source.shape[:-1])
        if not 1 <= source.shape[-1] <= terms.LONGEST_VECTOR:
            raise RefusalError(
                f"the operation {name} takes from 1 to {terms.LONGEST_VECTOR} random elements, "
                f"not {source.shape[-1]}"
            )
        self._source, self._build = source, build

    def _at(self, indices: Indices, scope: Scope) -> Term:
        return self._build(*self._source.along_last_axis(indices, scope))
