"""One timed run of any sampler, and the figures derived from it."""

import math
from dataclasses import dataclass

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
