"""PyTensor's array operations, on tensors of which at least one is random."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from pytensor.compile.ops import ViewOp
from pytensor.raise_op import CheckAndRaise
from pytensor.tensor.basic import Alloc, Join, MakeVector
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import CAReduce, DimShuffle, Elemwise
from pytensor.tensor.extra_ops import CumOp, Repeat
from pytensor.tensor.math import Dot
from pytensor.tensor.shape import Reshape, SpecifyShape
from pytensor.tensor.special import Softmax
from pytensor.tensor.subtensor import (
    AdvancedSubtensor,
    AdvancedSubtensor1,
    IncSubtensor,
    Subtensor,
)

from kilochain.pymc import numeric, terms
from kilochain.pymc.errors import RefusalError
from kilochain.pymc.operations import builder_for
from kilochain.pymc.tensors import (
    Chained,
    Known,
    LookedUp,
    Lookup,
    Mapped,
    Rearranged,
    Reduced,
    Tensor,
)
from kilochain.pymc.terms import Formula, Indices, Term


def _name(node: Any) -> str:
    return type(getattr(node.op, "core_op", node.op)).__name__


def _values(node: Any, inputs: Sequence[Tensor]) -> list[Any]:
    """Inputs that give shapes, axes or indices."""
    values = [tensor.value for tensor in inputs if isinstance(tensor, Known)]
    if len(values) < len(inputs):
        raise RefusalError(f"the operation {_name(node)} is not supported with a random argument")
    return values


def _elementwise(node: Any, *inputs: Tensor) -> Tensor:
    return Mapped(inputs, builder_for(node), partial(numeric.apply_elementwise, node))


def _rearranged(node: Any, source: Tensor, *rest: Tensor) -> Tensor:
    """For an operation that only moves elements: it moves their positions in the same way."""
    return Rearranged(source, numeric.runner(node)([source.positions(), *_values(node, rest)])[0])


def _allocated(node: Any, source: Tensor, *shape: Tensor) -> Tensor:
    return source.broadcast_to(tuple(int(length) for length in _values(node, shape)))


def _stacked(node: Any, *scalars: Tensor) -> Tensor:
    return Chained(scalars)


def _joined(node: Any, axis: Tensor, *parts: Tensor) -> Tensor:
    chain = Chained(parts)
    positions = [part.positions() + start for part, start in zip(parts, chain.starts, strict=False)]
    return Rearranged(chain, np.concatenate(positions, int(_values(node, [axis])[0])))


def _replaced(node: Any, whole: Tensor, part: Tensor, *indices: Tensor) -> Tensor:
    if not node.op.set_instead_of_inc:
        raise RefusalError("the operation inc_subtensor is not supported")
    positions = [whole.positions(), part.positions() + whole.size, *_values(node, indices)]
    return Rearranged(Chained([whole, part]), numeric.runner(node)(positions)[0])


def _indexed(node: Any, source: Tensor, *indices: Tensor) -> Tensor:
    if all(isinstance(index, Known) for index in indices):
        return _rearranged(node, source, *indices)
    if any(getattr(index, "dtype", "") == "bool" for index in node.inputs[1:]):
        raise RefusalError("indexing by a mask together with a random index is not supported")
    at_zero = [x.value if isinstance(x, Known) else np.zeros(x.shape, np.intp) for x in indices]
    lookups = []
    for place, index in enumerate(indices):
        if isinstance(index, Known):
            continue
        axis = sum(earlier is not None for earlier in at_zero[:place])
        # The index's own positions, as they would lie in the result.
        shape = (*source.shape[:axis], index.size, *source.shape[axis + 1 :])
        own = np.arange(index.size).reshape(-1, *[1] * (len(shape) - axis - 1))
        spread = np.broadcast_to(own, shape)[
            *at_zero[:place], index.positions(), *at_zero[place + 1 :]
        ]
        stride = math.prod(source.shape[axis + 1 :])
        lookups.append(Lookup(Rearranged(index, spread), source.shape[axis], stride))
    return LookedUp(source, np.asarray(source.positions()[*at_zero]), lookups)


def _with_axes_last(positions: Indices, axes: Sequence[int] | int | None) -> Indices:
    """The axes, or all of them, merged into one."""
    chosen = list(range(positions.ndim)) if axes is None else np.atleast_1d(axes).tolist()
    moved = np.moveaxis(positions, chosen, range(-len(chosen), 0))
    kept = positions.ndim - len(chosen)
    return moved.reshape(*moved.shape[:kept], math.prod(moved.shape[kept:]))


def _reduced(node: Any, source: Tensor) -> Tensor:
    lined_up = Rearranged(source, _with_axes_last(source.positions(), node.op.axis))
    return Reduced(lined_up, builder_for(node), _name(node))


def _accumulated(node: Any, source: Tensor) -> Tensor:
    """Each element is the sum or product of its whole line, with the later ones made neutral."""
    positions, axis = source.positions(), node.op.axis
    if axis is None:
        positions, axis = positions.ravel(), 0
    axis %= positions.ndim
    lines = Rearranged(source, np.expand_dims(_with_axes_last(positions, axis), axis))
    length = lines.shape[-1]
    reached = np.tri(length, dtype=bool).reshape(length, *[1] * (positions.ndim - axis - 1), length)
    neutral, build = (0, terms.total) if node.op.mode == "add" else (1, terms.product)
    return Reduced(Mapped([Known(reached), lines, Known(neutral)], terms.choice), build, "CumOp")


def _matrix_product(node: Any, left: Tensor, right: Tensor) -> Tensor:
    rows = Rearranged(left, left.positions()[..., :, None, :])
    columns = Rearranged(right, right.positions().swapaxes(-1, -2)[..., None, :, :])
    if rows.shape[-1] != columns.shape[-1]:
        raise RefusalError(f"matrices of shapes {left.shape} and {right.shape} do not multiply")
    return Reduced(Mapped([rows, columns], terms.product), terms.total, "Dot")


def _softmax(node: Any, source: Tensor) -> Tensor:
    """1 / sum_j exp(x_j - x_i), which stays finite however large the x are."""

    def ratio(other: Term, own: Term) -> Term:
        return terms.number(1) if other is own else Formula("exp({} - {})", (other, own))

    positions = source.positions()
    rivals = _with_axes_last(positions, node.op.axis)
    if node.op.axis is not None:
        rivals = np.expand_dims(rivals, node.op.axis % positions.ndim)
    pairs = [Rearranged(source, rivals), Rearranged(source, positions[..., None])]
    return Mapped([Reduced(Mapped(pairs, ratio), terms.total, "Softmax")], terms.reciprocal)


_READERS: list[tuple[Any, Callable[..., Tensor]]] = [
    (Elemwise, _elementwise),
    (
        DimShuffle | Subtensor | Reshape | Repeat | SpecifyShape | ViewOp | CheckAndRaise,
        _rearranged,
    ),
    (AdvancedSubtensor | AdvancedSubtensor1, _indexed),
    (IncSubtensor, _replaced),
    (CumOp, _accumulated),
    (MakeVector, _stacked),
    (Join, _joined),
    (Alloc, _allocated),
    (CAReduce, _reduced),
    (Dot, _matrix_product),
    (Softmax, _softmax),
]


def apply_to_tensors(node: Any, inputs: Sequence[Tensor]) -> Tensor:
    if isinstance(node.op, Blockwise) and isinstance(node.op.core_op, Dot):
        return _matrix_product(node, *inputs)
    for kinds, reader in _READERS:
        if isinstance(node.op, kinds):
            return reader(node, *inputs)
    raise RefusalError(f"the operation {_name(node)} is not supported")
