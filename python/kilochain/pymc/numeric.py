"""Runs PyTensor's operations on NumPy arrays, without compiling anything."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from pytensor.graph.basic import Constant
from pytensor.graph.traversal import toposort
from pytensor.scalar import Cast
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.shape import Shape
from pytensor.tensor.utils import import_func_from_string

from kilochain.pymc.terms import Array


def leaf_value(variable: Any) -> Any:
    """The value of a constant, or the present value of a pm.Data."""
    return variable.data if isinstance(variable, Constant) else variable.get_value(borrow=True)


def runner(node: Any) -> Callable[[Sequence[Any]], list[Any]]:
    """A function from the values of a node's inputs to those of its outputs."""
    variables = [*node.inputs, *node.outputs]
    storage: dict[Any, list[Any]] = {variable: [None] for variable in variables}
    computed = {variable: [True] for variable in variables}
    thunk = node.op.make_thunk(node, storage, computed, [], impl="py")

    def run(values: Sequence[Any]) -> list[Any]:
        for variable, value in zip(variables, [*values, *[None] * len(node.outputs)], strict=True):
            storage[variable][0] = value
        thunk()
        return [storage[output][0] for output in node.outputs]

    return run


def apply_elementwise(node: Any, operands: Sequence[Array]) -> Array:
    """The operands may have any shapes that broadcast."""
    operation, dtype = node.op.scalar_op, node.outputs[0].dtype
    if isinstance(operation, Cast):
        return np.asarray(operands[0], dtype)
    name, arity, _ = getattr(operation, "nfunc_spec", None) or ("", None, None)
    if "float" in dtype:
        operands = [np.asarray(x, np.promote_types(x.dtype, dtype)) for x in operands]
    if arity == len(operands):
        return np.asarray(import_func_from_string(name)(*operands), dtype)
    return np.asarray(np.frompyfunc(operation.impl, len(operands), 1)(*operands), dtype)


def _apply_to_draws(node: Any, values: Sequence[Any], drawn: Sequence[bool]) -> list[Array]:
    if isinstance(node.op, Elemwise) and len(node.outputs) == 1:
        return [apply_elementwise(node, values)]
    if isinstance(node.op, DimShuffle):
        moved = values[0].transpose(0, *(axis + 1 for axis in node.op.transposition))
        shape = [1 if axis == "x" else values[0].shape[axis + 1] for axis in node.op.new_order]
        return [moved.reshape(len(moved), *shape)]
    run = runner(node)
    pairs = list(zip(values, drawn, strict=True))
    count = len(values[drawn.index(True)])
    results = [run([x[draw, ...] if varies else x for x, varies in pairs]) for draw in range(count)]
    return [np.array(outputs) for outputs in zip(*results, strict=True)]


def evaluate_on_draws(
    outputs: Sequence[Any], draws: Mapping[Any, Array], fixed: Mapping[Any, Array], count: int
) -> list[Array]:
    """The outputs' values. These, like those in `draws`, have the draws along their first axis."""
    known: dict[Any, Any] = {**fixed, **draws}
    varying = set(draws)

    def value(variable: Any) -> Any:
        return known[variable] if variable in known else leaf_value(variable)

    for node in toposort(outputs, blockers=list(known)):
        values = [value(variable) for variable in node.inputs]
        drawn = [variable in varying for variable in node.inputs]
        if not any(drawn):
            results = runner(node)(values)
        elif isinstance(node.op, Shape):
            results = [np.array(values[0].shape[1:], np.int64)]
        else:
            results = _apply_to_draws(node, values, drawn)
            varying.update(node.outputs)
        known.update(zip(node.outputs, results, strict=True))
    return [value(x) if x in varying else np.stack([value(x)] * count) for x in outputs]
