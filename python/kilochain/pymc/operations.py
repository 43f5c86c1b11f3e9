"""PyTensor's scalar operations and reductions, in the model language."""

import math
from collections.abc import Callable
from typing import Any

from pytensor import scalar

from kilochain.pymc import terms
from kilochain.pymc.errors import RefusalError
from kilochain.pymc.terms import Formula, Term

Builder = Callable[..., Term]


def _written(template: str) -> Builder:
    return lambda *operands: Formula(template, operands)


def _extreme(name: str) -> Builder:
    return lambda *operands: Formula(f"{name}({terms.listed(len(operands))})", operands)


def _same(operand: Term) -> Term:
    return operand


_FUNCTIONS = {
    scalar.Abs: "abs",
    scalar.ArcCos: "acos",
    scalar.ArcSin: "asin",
    scalar.ArcTan: "atan",
    scalar.Ceil: "ceil",
    scalar.Cos: "cos",
    scalar.Cosh: "cosh",
    scalar.Erf: "erf",
    scalar.Erfc: "erfc",
    scalar.Exp: "exp",
    scalar.Exp2: "exp2",
    scalar.Expm1: "expm1",
    scalar.Floor: "floor",
    scalar.GammaLn: "lgamma",
    scalar.Log: "log",
    scalar.Log10: "log10",
    scalar.Log1p: "log1p",
    scalar.Log2: "log2",
    scalar.Sigmoid: "logistic",
    scalar.Sign: "sign",
    scalar.Sin: "sin",
    scalar.Sinh: "sinh",
    scalar.Softplus: "softplus",
    scalar.Sqr: "square",
    scalar.Sqrt: "sqrt",
    scalar.Tan: "tan",
    scalar.Tanh: "tanh",
}

_INFIXES = {scalar.TrueDiv: "/", scalar.Pow: "^"}
_COMPARISONS = {
    scalar.EQ: "==",
    scalar.GE: ">=",
    scalar.GT: ">",
    scalar.LE: "<=",
    scalar.LT: "<",
    scalar.NEQ: "!=",
}

_ON_NUMBERS: dict[type, Builder] = {
    **{kind: _written(f"{name}({{}})") for kind, name in _FUNCTIONS.items()},
    **{kind: _written(f"({{}} {sign} {{}})") for kind, sign in _INFIXES.items()},
    scalar.Add: terms.total,
    scalar.ArcTan2: _written("atan2({}, {})"),
    scalar.Clip: _written("where({0} < {1}, {1}, min({0}, {2}))"),
    scalar.Deg2Rad: _written(f"({{}} * {math.pi / 180})"),
    scalar.IntDiv: _written("floor({} / {})"),
    scalar.Log1mexp: _written("log(-expm1({}))"),
    scalar.Maximum: _extreme("max"),
    scalar.Minimum: _extreme("min"),
    scalar.Mod: _written("({0} - {1} * floor({0} / {1}))"),
    scalar.Mul: terms.product,
    scalar.Neg: _written("(-{})"),
    scalar.Rad2Deg: _written(f"({{}} * {180 / math.pi})"),
    scalar.Reciprocal: terms.reciprocal,
    scalar.Sub: terms.difference,
}

# Operations whose results are true or false. On integers the logical ones work bit by bit.
_ON_TRUTHS: dict[type, Builder] = {
    **{kind: _written(f"({{}} {sign} {{}})") for kind, sign in _COMPARISONS.items()},
    scalar.AND: terms.product,
    scalar.Cast: _written("({} != 0)"),
    scalar.Invert: _written("(1 - {})"),
    scalar.Mul: terms.product,
    scalar.OR: _extreme("max"),
    scalar.XOR: _written("({} != {})"),
}

_ON_EITHER: dict[type, Builder] = {
    scalar.Identity: _same,
    scalar.Second: lambda _, second: second,
    scalar.Switch: terms.choice,
}


def builder_for(node: Any) -> Builder:
    """What makes the term of an elementwise operation, or of a reduction, from its operands'."""
    kind, result = type(node.op.scalar_op), node.outputs[0].dtype
    builders = _ON_TRUTHS if result == "bool" else _ON_NUMBERS
    builder = builders.get(kind) or _ON_EITHER.get(kind)
    if builder is not None:
        return builder
    if kind is not scalar.Cast:
        raise RefusalError(f"the operation {kind.__name__} is not supported")
    source = node.inputs[0].dtype
    if "complex" in result or ("int" in result and "float" in source):
        raise RefusalError(f"the operation Cast, from {source} to {result}, is not supported")
    return _same
