"""Reads a PyMC model's random variables, with their distributions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pymc.distributions.distribution import SymbolicRandomVariable
from pymc.distributions.transforms import (
    ChainedTransform,
    LogOddsTransform,
    LogTransform,
    Ordered,
    _default_transform,
)
from pymc.logprob.abstract import MeasurableOp
from pytensor.graph.traversal import ancestors
from pytensor.tensor.shape import Shape as ShapeOp
from pytensor.tensor.shape import Shape_i

from kilochain.pymc import numeric
from kilochain.pymc.array_operations import apply_to_tensors
from kilochain.pymc.distributions import (
    COUNTS,
    Distribution,
    family_of,
    read_distribution,
    shape_of,
)
from kilochain.pymc.errors import RefusalError, UnsupportedModelError, blaming
from kilochain.pymc.tensors import (
    Chained,
    Continuous,
    Known,
    Label,
    Mapped,
    Rearranged,
    Reduced,
    Tensor,
    Unnamed,
)
from kilochain.pymc.terms import Array, Formula, Shape, difference, product


@dataclass(frozen=True)
class Variable:
    shape: Shape
    distribution: Distribution


@dataclass(frozen=True)
class Evidence:
    """A factor of the likelihood: the density of `values`."""

    values: Array
    distribution: Distribution


def _is_random(node: Any) -> bool:
    return node is not None and isinstance(node.op, MeasurableOp | SymbolicRandomVariable)


def _split_order(transform: Any) -> tuple[Any, bool]:
    """The transform without a last step that makes the elements ascend, and whether it has one."""
    *first, last = transform.transform_list if type(transform) is ChainedTransform else [transform]
    is_order = type(last) is Ordered and last.ascending and not last.positive
    keeps_order = [type(step) for step in first] in ([], [LogTransform], [LogOddsTransform])
    return (next(iter(first), None), True) if is_order and keeps_order else (transform, False)


def _check_transform(variable: Any, transform: Any) -> None:
    """PyMC's own transforms cover a distribution's support. Any other may cut it."""
    if transform is None:
        return
    default = _default_transform(variable.owner.op, variable)
    if type(transform) is type(default) and not hasattr(default, "args_fn"):
        return
    if type(transform) is type(default):
        bounds = [each.args_fn(*variable.owner.inputs) for each in (transform, default)]
        if all(given is usual for given, usual in zip(*bounds, strict=True)):
            return
    name = type(getattr(transform, "transform_list", [transform])[-1]).__name__
    raise RefusalError(f"the transform {name} is not supported here")


def _as_success(categorical: Distribution, values: Array) -> Distribution:
    """The chance of each value that was observed, as the p of a Bernoulli trial."""
    chances = categorical.arguments
    if not np.isin(values, np.arange(len(chances))).all():
        raise RefusalError(f"its values must be whole numbers from 0 to {len(chances) - 1}")
    positions = values.astype(np.intp) * values.size + chances[0].positions()
    return Distribution("bernoulli", [Rearranged(Chained(chances), positions)])


def _ascent(tensor: Tensor) -> Evidence:
    """A trial that succeeds just if the elements ascend along the last axis."""
    positions = tensor.positions()
    pairs = [Rearranged(tensor, part.ravel()) for part in (positions[..., :-1], positions[..., 1:])]
    rises = Mapped(pairs, lambda *pair: Formula("({} < {})", pair))
    return Evidence(np.ones(()), Distribution("bernoulli", [Reduced(rises, product, "Ordered")]))


class Variables:
    """By name, in the model's order. A label's arguments are the probabilities of its values."""

    def __init__(self, model: Any) -> None:
        self.continuous: dict[str, Variable] = {}
        self.labels: dict[str, Variable] = {}
        self.observed: dict[str, Evidence] = {}
        self.data: dict[str, Array] = {}
        self._tensors: dict[Any, Tensor] = {}
        self._model = model
        for potential in model.potentials:
            raise UnsupportedModelError(
                f"cannot translate {potential.name!r}: the operation Potential is not supported"
            )
        for variable in model.observed_RVs:
            with blaming(variable.name):
                self._read_data(variable)
        for variable in model.free_RVs:
            with blaming(variable.name):
                self._read_free(variable)
        for variable in model.observed_RVs:
            with blaming(variable.name):
                self._read_observed(variable)
        for variable in model.deterministics:
            with blaming(variable.name):
                self._check_deterministic(variable)

    def _read_data(self, variable: Any) -> None:
        if variable.name.removesuffix("_observed") + "_unobserved" in self._model.named_vars:
            raise RefusalError("imputation is not supported; leave out the missing observations")
        family_of(variable)
        data = self._read(self._model.rvs_to_values[variable])
        if not isinstance(data, Known):
            raise RefusalError("what is observed depends on a random variable")
        self._tensors[variable] = data
        self.data[variable.name] = np.asarray(data.value)

    def _read_free(self, variable: Any) -> None:
        name, shape = variable.name, shape_of(variable, self._read)
        distribution = read_distribution(variable, shape, self._read)
        if distribution.family == "bernoulli":
            p = distribution.arguments[0]
            distribution = Distribution("categorical", [Mapped([Known(1), p], difference), p])
        if distribution.family == "categorical":
            self.labels[name] = Variable(shape, distribution)
            self._tensors[variable] = Label(name, shape)
            return
        if counts := distribution.families().intersection(COUNTS):
            own = "DiracDelta" if family_of(variable) == "dirac_delta" else min(counts).title()
            raise RefusalError(f"the distribution {own} can only be observed")
        transform, is_ordered = _split_order(self._model.rvs_to_transforms[variable])
        _check_transform(variable, transform)
        self.continuous[name] = Variable(shape, distribution)
        self._tensors[variable] = tensor = Continuous(name, shape)
        if is_ordered:
            self.observed[name] = _ascent(tensor)

    def _read_observed(self, variable: Any) -> None:
        values = self.data[variable.name]
        distribution = read_distribution(variable, values.shape, self._read)
        if distribution.family == "dirichlet":
            raise RefusalError("the distribution Dirichlet cannot be observed")
        if distribution.family == "categorical":
            values, distribution = np.ones(values.shape), _as_success(distribution, values)
        self.observed[variable.name] = Evidence(values, distribution)

    def _check_deterministic(self, variable: Any) -> None:
        named = set(self._model.basic_RVs)
        if any(_is_random(x.owner) and x not in named for x in ancestors([variable], named)):
            raise RefusalError("it uses a random value that is not a variable of the model")

    def _read(self, variable: Any) -> Tensor:
        if variable not in self._tensors:
            self._tensors[variable] = self._interpret(variable)
        return self._tensors[variable]

    def _interpret(self, variable: Any) -> Tensor:
        node = variable.owner
        if node is None:
            return Known(numeric.leaf_value(variable))
        if _is_random(node):
            return Unnamed(shape_of(variable, self._read))
        inputs = [self._read(each) for each in node.inputs]
        values = [each.value for each in inputs if isinstance(each, Known)]
        if len(values) == len(inputs):
            return Known(numeric.runner(node)(values)[variable.index])
        if isinstance(node.op, ShapeOp):
            return Known(np.array(inputs[0].shape, np.int64))
        if isinstance(node.op, Shape_i):
            return Known(np.array(inputs[0].shape[node.op.i], np.int64))
        return apply_to_tensors(node, inputs)
