"""PyMC's distributions, as families of the model language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm

from kilochain.pymc import terms
from kilochain.pymc.errors import RefusalError
from kilochain.pymc.tensors import Known, Mapped, Rearranged, Scope, Tensor
from kilochain.pymc.terms import Indices, Law, Shape

Reader = Callable[[Any], Tensor]

# By exact type, since a subclass may have another density.
_FAMILIES = {
    pm.Bernoulli.rv_type: "bernoulli",
    pm.Beta.rv_type: "beta",
    pm.Binomial.rv_type: "binomial",
    pm.Categorical.rv_type: "categorical",
    pm.Cauchy.rv_type: "cauchy",
    pm.DiracDelta.rv_type: "dirac_delta",
    pm.Dirichlet.rv_type: "dirichlet",
    pm.Exponential.rv_type: "exponential",
    pm.Gamma.rv_type: "gamma",
    pm.HalfCauchy.rv_type: "half_cauchy",
    pm.HalfNormal.rv_type: "half_normal",
    pm.HalfStudentT.rv_type: "half_student_t",
    pm.InverseGamma.rv_type: "inverse_gamma",
    pm.Laplace.rv_type: "laplace",
    pm.LogNormal.rv_type: "lognormal",
    pm.Mixture.rv_type: "mixture",
    pm.Normal.rv_type: "normal",
    pm.Poisson.rv_type: "poisson",
    pm.StudentT.rv_type: "student_t",
    pm.TruncatedNormal.rv_type: "truncated_normal",
    pm.Uniform.rv_type: "uniform",
    pm.distributions.continuous.BetaClippedRV: "beta",
}

_TRUNCATED = {"half_student_t": "student_t", "truncated_normal": "normal"}

COUNTS = ("bernoulli", "binomial", "poisson")


@dataclass(frozen=True)
class Distribution:
    """Arguments have the variable's shape. A mixture's arguments are its weights."""

    family: str
    arguments: Sequence[Tensor]
    components: "Sequence[Distribution]" = ()

    def at(self, indices: Indices, scope: Scope) -> Law:
        arguments = tuple(argument.at(indices, scope) for argument in self.arguments)
        return Law(self.family, arguments, tuple(c.at(indices, scope) for c in self.components))

    def families(self) -> set[str]:
        return {self.family}.union(*(component.families() for component in self.components))

    def part(self, positions: Indices) -> "Distribution":
        arguments = [Rearranged(argument, positions) for argument in self.arguments]
        return Distribution(self.family, arguments, [c.part(positions) for c in self.components])


def family_of(variable: Any) -> str:
    kind = type(variable.owner.op)
    if kind not in _FAMILIES:
        name = kind.__name__.lstrip("_").removesuffix("RV") or kind.__name__
        raise RefusalError(f"the distribution {name} is not supported")
    return _FAMILIES[kind]


def shape_of(variable: Any, read: Reader) -> Shape:
    node, family = variable.owner, family_of(variable)
    if family == "mixture":
        weights, *components = (read(x).shape for x in node.inputs[1:])
        return np.broadcast_shapes(
            weights[:-1], *(components if components[1:] else [components[0][:-1]])
        )
    shapes = [read(argument).shape for argument in node.op.dist_params(node)]
    support = shapes[0][-1:] if family == "dirichlet" else ()
    size = read(node.op.size_param(node))
    if not isinstance(size, Known):
        raise RefusalError("its shape is random")
    if size.value is not None:
        return (*size.value.tolist(), *support)
    return shapes[0][:-1] if family == "categorical" else np.broadcast_shapes(*shapes)


def _unstacked(vectors: Tensor, shape: Shape) -> list[Tensor]:
    length = vectors.shape[-1]
    whole = vectors.broadcast_to((*shape, length))
    return [Rearranged(whole, whole.positions()[..., k]) for k in range(length)]


def _is_zero(tensor: Tensor) -> bool:
    return isinstance(tensor, Known) and not np.any(tensor.value)


def _mixture(variable: Any, shape: Shape, read: Reader) -> Distribution:
    weights, *given = variable.owner.inputs[1:]
    shares = _unstacked(read(weights), shape)
    if len(given) == 1:
        stacked = read_distribution(given[0], (*shape, len(shares)), read)
        positions = stacked.arguments[0].positions()
        components = [stacked.part(positions[..., k]) for k in range(len(shares))]
    else:
        components = [read_distribution(component, shape, read) for component in given]
    mixture = Distribution("mixture", shares, components)
    if vectors := mixture.families() & {"categorical", "dirichlet"}:
        raise RefusalError(f"a mixture of {min(vectors).title()} components is not supported")
    return mixture


def read_distribution(variable: Any, shape: Shape, read: Reader) -> Distribution:
    node, family = variable.owner, family_of(variable)
    if family == "mixture":
        return _mixture(variable, shape, read)
    arguments = [read(argument) for argument in node.op.dist_params(node)]
    if family == "categorical":
        return Distribution(family, _unstacked(arguments[0], shape))
    if family == "dirac_delta":  # The extra zeros of a zero-inflated count.
        if not _is_zero(arguments[0]) or "int" not in variable.dtype:
            raise RefusalError("the distribution DiracDelta is supported only at the integer 0")
        family = "poisson"
    if family == "half_normal" and not _is_zero(arguments.pop(0)):
        raise RefusalError("the distribution HalfNormal is not supported with a location")
    if family in ("exponential", "gamma"):  # PyTensor gives these a scale, not a rate.
        arguments[-1] = Mapped([arguments[-1]], terms.reciprocal, lambda scale: 1 / scale[0])
    if family == "half_student_t":
        arguments = [arguments[0], Known(0), arguments[1], Known(0), Known(np.inf)]
    arguments = [argument.broadcast_to(shape) for argument in arguments]
    if family in _TRUNCATED:
        return Distribution(
            "truncate", arguments[-2:], [Distribution(_TRUNCATED[family], arguments[:-2])]
        )
    return Distribution(family, arguments)
