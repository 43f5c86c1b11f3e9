"""One timed run of any sampler, and the figures derived from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

MEAN_TOLERANCE_IN_ERRORS = 5.0
# The peers keep to one labelling and kilochain pools both, whose priors differ a little.
MEAN_TOLERANCE_IN_SDS = 0.05


@dataclass(frozen=True)
class Measurement:
    target_ess: int
    ess: float  # the smallest bulk ESS
    draws: int  # per chain; 0 where the sampler chooses
    warmup_seconds: float
    sampling_seconds: float
    means: list[float]
    sds: list[float]
    errors: list[float]  # Monte Carlo standard errors of the means

    @classmethod
    def of_fit(cls, fit: Any, names: Sequence[str], target_ess: int) -> "Measurement":
        """From kilochain's JSON."""
        means, sds, errors, sizes = (
            [fit["parameters"][name][key] for name in names]
            for key in ("mean", "sd", "mcse", "ess_bulk")
        )
        return cls(target_ess, min(sizes), 0, 0, fit["seconds"]["inference"], means, sds, errors)

    @property
    def scaled(self) -> bool:
        return self.ess < self.target_ess

    @property
    def seconds(self) -> float:
        """The time to the target. A shorter run's sampling is scaled up, but not its warm-up."""
        return self.warmup_seconds + self.sampling_seconds * max(1, self.target_ess / self.ess)

    @property
    def rate(self) -> float:
        """Effective draws per second."""
        return max(self.ess, self.target_ess) / self.seconds

    def agrees_with(self, other: "Measurement") -> bool:
        return all(
            abs(self.means[i] - other.means[i])
            <= MEAN_TOLERANCE_IN_ERRORS * math.hypot(self.errors[i], other.errors[i])
            + MEAN_TOLERANCE_IN_SDS * other.sds[i]
            for i in range(len(self.means))
        )


def median_run(runs: Sequence[Measurement]) -> Measurement:
    """Of the runs that reached the target, if any did."""
    counted = [run for run in runs if not run.scaled] or runs
    return sorted(counted, key=lambda run: run.rate)[(len(counted) - 1) // 2]
