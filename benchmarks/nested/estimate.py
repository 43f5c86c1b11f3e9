"""A timed estimate of ln Z."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    seconds: float
    value: float | None = None  # None if the time cap stopped the run
    error: float = 0.0


def combine(parallel: Sequence[Estimate]) -> Estimate:
    """The mean Z of the runs that finished; one that missed the main mode costs little."""
    finished = [(run.value, run) for run in parallel if run.value is not None]
    if not finished:
        return parallel[0]
    top = max(value for value, _ in finished)
    total = sum(math.exp(value - top) for value, _ in finished)
    return Estimate(
        max(run.seconds for _, run in finished),
        top + math.log(total / len(finished)),
        math.hypot(*(math.exp(value - top) * run.error for value, run in finished)) / total,
    )
