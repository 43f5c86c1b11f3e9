"""What is observed in each row, with the row's labels summed out."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from kilochain.pymc import terms
from kilochain.pymc.errors import RefusalError, blaming
from kilochain.pymc.tensors import Scope
from kilochain.pymc.terms import Array, Indices, Law, Shape
from kilochain.pymc.variables import Evidence, Variable, Variables

MOST_COMPONENTS = 64


@dataclass(frozen=True)
class Observation:
    """With labels, the law is a mixture with a component for each combination of their values."""

    name: str
    values: Array
    law: Law
    labels: dict[str, Indices]  # each row's element
    label_ranges: Shape  # the last varies fastest among the components


def _mixture_over(
    observed: Evidence, labels: dict[str, Variable], rows: Indices, read: dict[str, Indices]
) -> Law:
    ranges = [range(len(label.distribution.arguments)) for label in labels.values()]
    if math.prod(map(len, ranges)) > MOST_COMPONENTS:
        raise RefusalError(f"the labels {list(labels)} have over {MOST_COMPONENTS} combinations")
    weights, components = [], []
    for values in itertools.product(*ranges):
        scope = Scope(dict(zip(labels, values, strict=True)), read)
        components.append(observed.distribution.at(rows, scope))
        factors = [
            label.distribution.arguments[scope.supposed[name]].at(read[name], scope)
            for name, label in labels.items()
        ]
        weights.append(terms.product(terms.number(1), *factors))
    return Law("mixture", tuple(weights), tuple(components)) if labels else components[0]


def _observation(name: str, variables: Variables) -> Observation:
    values = variables.observed[name].values.ravel()
    rows = np.arange(values.size)
    read: dict[str, Indices] = {}
    labels: dict[str, Variable] = {}
    # Reading one label's probabilities, or a branch that it selects, may bring in another.
    while True:
        law = _mixture_over(variables.observed[name], labels, rows, read)
        if len(read) == len(labels):
            break
        labels = {label: variables.labels[label] for label in read}
    for label, elements in read.items():
        if (
            not np.array_equal(np.sort(elements), rows)
            or math.prod(labels[label].shape) != rows.size
        ):
            raise RefusalError(
                f"the label {label!r} can be summed out only if each of its elements belongs to "
                "one observed value"
            )
    ranges = tuple(len(label.distribution.arguments) for label in labels.values())
    return Observation(name, values, law, read, ranges)


def read_observations(variables: Variables) -> list[Observation]:
    """Mixtures come first, since kilochain puts the first one's components in order."""
    observations = []
    for name, evidence in variables.observed.items():
        if evidence.values.size > 0:
            with blaming(name):
                observations.append(_observation(name, variables))
    for label in variables.labels:
        users = [each.name for each in observations if label in each.labels]
        if len(users) != 1:
            with blaming(label):
                raise RefusalError(
                    "a Bernoulli or Categorical variable can be summed out only if one observed "
                    f"variable uses it, but {users or 'none'} do{'' if users else 'es'}"
                )
    return sorted(observations, key=lambda each: each.law.family != "mixture")
