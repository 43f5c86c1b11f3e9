"""One model on one simulated table, for kilochain and for the peers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from benchmarks.mcmc.problem import Maths, Problem
from benchmarks.tables import Array


@dataclass(frozen=True)
class Block:
    """Coordinates of the peers. They are logarithms unless they are real or hidden."""

    name: str
    size: int | None = None  # None for a scalar
    # A weight is over the sum of its block, and a hidden value is standardised and not reported.
    kind: Literal["real", "positive", "weights", "hidden"] = "real"

    @property
    def labels(self) -> list[str]:
        return [self.name] if self.size is None else [f"{self.name}[{i}]" for i in range(self.size)]


@dataclass(frozen=True)
class Case:
    table: Mapping[str, Any]
    model: str
    blocks: list[Block]
    log_density: Callable[..., Any]  # of Maths, and of each block's coordinates

    @property
    def rows(self) -> int:
        return len(next(iter(self.table.values())))

    @property
    def reported(self) -> list[str]:
        return [label for block in self.blocks if block.kind != "hidden" for label in block.labels]

    def first_guess(self, summaries: Mapping[str, Any]) -> tuple[Array, Array]:
        """A centre and a scale for each coordinate, from kilochain's posterior."""

        def guess(block: Block, label: str) -> tuple[float, float]:
            if block.kind == "hidden":
                return 0, 0.5
            mean, sd = summaries[label]["mean"], summaries[label]["sd"]
            return (mean, sd) if block.kind == "real" else (np.log(mean), sd / mean)

        pairs = np.array([guess(block, label) for block in self.blocks for label in block.labels])
        return pairs[:, 0], pairs[:, 1]

    def problem(self, centre: Array, scale: Array) -> Problem:
        ends = np.cumsum([len(block.labels) for block in self.blocks]).tolist()
        spans = [
            (b, slice(end - len(b.labels), end)) for b, end in zip(self.blocks, ends, strict=True)
        ]

        def log_density(m: Maths, position: Any) -> Any:
            own = (position[span if block.size else span.start] for block, span in spans)
            return self.log_density(m, *own)

        def values(block: Block, own: Array) -> Array:
            own = own if block.kind == "real" else np.exp(own)
            return own / own.sum(axis=-1, keepdims=True) if block.kind == "weights" else own

        def constrain(positions: Array) -> Array:
            parts = [values(b, positions[..., span]) for b, span in spans if b.kind != "hidden"]
            return np.concatenate(parts, axis=-1)

        return Problem(log_density, constrain, centre, scale)


def normal(x: Any, sd: float) -> Any:
    """The log density of a normal prior about zero, up to a constant."""
    return -0.5 * ((x / sd) ** 2).sum()


def half_normal(m: Maths, log_x: Any, sd: float) -> Any:
    """The same for a half-normal prior, on the logarithm."""
    return normal(m.exp(log_x), sd) + log_x.sum()
