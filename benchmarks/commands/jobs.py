"""What is timed: each command, and each family of model feature."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from benchmarks.commands import simulated
from benchmarks.commands.simulated import Columns, Random, events, fluxes, line, sizes, velocities

Options = Mapping[str, bool | int | str | list[str]]


@dataclass(frozen=True)
class Job:
    command: str
    simulate: Callable[[Random, int], Columns] | None  # None if the size is a number of tries
    large: int
    models: Sequence[str] = ()
    options: Options = field(default_factory=dict)
    saved: bool = False
    small: int = 300


def fit(
    simulate: Callable[[Random, int], Columns], model: str, large: int, **options: bool | int | str
) -> Job:
    return Job("fit", simulate, large, [model], options)


LINES = [simulated.NORMAL_LINE, simulated.HEAVY_LINE]
DRAWS = {"labels": 100, "posterior_predictive": 100, "prior_predictive": 100}
RATIO = {"target": "gamma(3, 2)", "proposal": "exponential(0.6)"}

JOBS = {
    "fit": fit(sizes, simulated.TWO_SIZES, 10**6),
    "fit-out": Job("fit", sizes, 10**6, [simulated.TWO_SIZES], saved=True),
    "fit-out-line": Job("fit", line, 10**5, [simulated.MEASURED_LINE], saved=True),
    "fit-predictions": Job("fit", sizes, 50_000, [simulated.TWO_SIZES], DRAWS, saved=True),
    "fit-loo": fit(line, simulated.NORMAL_LINE, 30_000, loo=True),
    "fit-where": fit(line, simulated.NORMAL_LINE, 10**6, where='x > 2 and site != "site 1"'),
    "fit-by": fit(line, simulated.NORMAL_LINE, 20_000, by="site"),
    "compare": Job("compare", line, 10**5, LINES),
    "compare-sequential": Job("compare", line, 10**4, LINES, {"sequential": True}),
    "mixture": Job(
        "mixture", sizes, 10**5, options={"column": "size", "log": True, "components": "1..3"}
    ),
    "mixture-2d": Job("mixture", sizes, 10**5, options={"column": ["size", "colour"], "log": True}),
    "blocks": Job("blocks", events, 10**6, options={"column": "time"}),
    "blocks-out": Job("blocks", events, 10**6, options={"column": "time"}, saved=True),
    "knuth": Job("knuth", events, 10**6, options={"column": "time"}),
    "knuth-ties": Job("knuth", events, 10**5, options={"column": "heaped"}),
    "reject": Job("reject", None, 10**8, options=RATIO, small=20_000),
    "columns": Job("columns", line, 10**6),
    "report": Job("report", sizes, 10**5, [simulated.TWO_SIZES]),
    "line": fit(line, simulated.NORMAL_LINE, 10**6),
    "counts": fit(line, simulated.COUNTS, 10**5),
    "weights": fit(line, simulated.WEIGHTED_LINE, 10**5),
    "levels": fit(line, simulated.LEVELS, 20_000),
    "latent": fit(line, simulated.LATENT_LINE, 1000),
    "errors": fit(sizes, simulated.MEASURED_SIZES, 10**4),
    "limits": fit(fluxes, simulated.LIMITS, 10**5),
    "selection": fit(fluxes, simulated.SELECTED, 3000),
    "orbit": Job("fit", velocities, 2000, [simulated.ORBIT], small=60),
}
