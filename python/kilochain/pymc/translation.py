"""A PyMC model as model text and a table, and the way back to its own variables."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm

from kilochain.pymc.errors import UnsupportedModelError, blaming
from kilochain.pymc.observations import Observation, read_observations
from kilochain.pymc.priors import read_priors
from kilochain.pymc.terms import Array, Shape
from kilochain.pymc.variables import Variables
from kilochain.pymc.writer import Writer


@dataclass(frozen=True)
class Translation:
    """`kilochain.fit(table, text=text)` has the PyMC model's posterior and evidence."""

    text: str
    table: dict[str, Array]
    #: For each continuous variable, what the text calls each element, in C order.
    names: dict[str, list[str]]
    #: Of the continuous variables and the labels.
    shapes: dict[str, Shape]
    #: The values of each observed variable.
    data: dict[str, Array]
    #: In the order of the text.
    observations: list[Observation]
    #: What the text and the table call the observed values, and the model's names for them.
    observed_names: Mapping[str, str]
    #: The variable behind each line of the text.
    owners: list[str]

    def in_own_names(self, message: str) -> str:
        """A message about the text, with the names of the PyMC model."""
        own = dict(self.observed_names)
        for variable, names in self.names.items():
            for name, index in zip(names, np.ndindex(self.shapes[variable]), strict=True):
                own[name] = f"{variable}{list(index) or ''}"
                own.setdefault(name.partition("[")[0], variable)
        named = re.sub(r"\b[px]\d+\b(\[\d+\])?", lambda found: own.get(found[0], found[0]), message)
        return re.sub(r"\bmodel:(\d+):\d+", lambda at: repr(self.owners[int(at[1]) - 1]), named)


def translate(model: Any = None) -> Translation:
    """Translates the model, by default that of the `with` block, with its pm.Data as they are now.

    Raises UnsupportedModelError, naming the variable and the operation that stand in the way.
    """
    with np.errstate(all="ignore"):
        variables = Variables(pm.modelcontext(model))
        observations = read_observations(variables)
        priors = read_priors(variables, observations)
    if not priors or not any(each.name in variables.data for each in observations):
        raise UnsupportedModelError("the model needs a continuous variable and an observed one")
    writer = Writer(max(observation.values.size for observation in observations))
    owners: list[str] = []

    @contextmanager
    def writing(name: str) -> Iterator[None]:
        with blaming(name):
            yield
        owners.extend([name] * (len(writer.lines) - len(owners)))

    for prior in priors:
        with writing(prior.variable):
            writer.declare(prior)
    observed_names = {}
    for observation in observations:
        with writing(observation.name):
            observed_names[writer.observe(observation)] = observation.name
    shapes = {name: each.shape for name, each in (variables.continuous | variables.labels).items()}
    names = {
        name: [writer.names[name, element] for element in range(math.prod(shapes[name]))]
        for name in variables.continuous
    }
    text = "".join(f"{line}\n" for line in writer.lines)
    return Translation(
        text, writer.table, names, shapes, variables.data, observations, observed_names, owners
    )
