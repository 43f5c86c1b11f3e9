"""Times kilochain beside NumPyro, nutpie and BlackJAX on regressions, hierarchies and mixtures."""

import argparse
import statistics
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.mcmc.measurement import Measurement, median_run
from benchmarks.mcmc.peers import PEERS, Entrant
from benchmarks.mcmc.worker import Plan
from benchmarks.process import BenchmarkError
from benchmarks.program import Program, add_common_options
from benchmarks.report import figure
from benchmarks.suite.cases import CASES

TARGET_ESS = 10_000
LEAST_RATIO = 5
LEAST_MEAN_RATIO = 20
RIVALS = ("numpyro", "nutpie", "blackjax")


@dataclass(frozen=True)
class Outcome:
    name: str
    rows: int
    parameters: int
    evaluations: int
    ours: Measurement
    theirs: dict[str, Measurement]

    @property
    def ratio(self) -> float:
        return self.ours.rate / max(run.rate for run in self.theirs.values())

    def cells(self) -> list[str]:
        counts = [f"{self.rows:,}", str(self.parameters), figure(self.evaluations / self.ours.ess)]
        rates = [figure(run.rate) for run in (self.ours, *self.theirs.values())]
        return [self.name, *counts, *rates, *([f"{self.ratio:.1f}"] if self.theirs else [])]


def contest(name: str, options: argparse.Namespace, scratch: Path) -> Outcome:
    case = CASES[name]()
    table, model = scratch / f"{name}.csv", scratch / f"{name}.model"
    cells = np.column_stack(list(case.table.values()))
    np.savetxt(table, cells, "%.17g", ",", header=",".join(case.table), comments="")
    model.write_text(case.model)
    program = Program(options.program, "cpu", scratch / "cache")
    fits = [
        program.fit(table, model, seed, "--ess", str(TARGET_ESS), "--evidence", "none").content
        for seed in range(1, options.repeats + 1)
    ]
    runs = [Measurement.of_fit(fit, case.reported, TARGET_ESS) for fit in fits]
    fit = fits[runs.index(median_run(runs))]

    centre, scale = case.first_guess(fit["parameters"])
    np.savez(scratch / "problem.npz", source="suite.cases", name=name, centre=centre, scale=scale)
    plan = asdict(Plan(TARGET_ESS, options.repeats, options.cap, in_full=False))
    theirs = {}
    for peer in (PEERS[rival] for rival in RIVALS if rival in options.samplers):
        entrant = Entrant(peer, peer.settings(case.rows), "cpu")
        reply = entrant.run(scratch / "problem.npz", scratch / "cache", plan=plan)
        theirs[peer.name] = median_run([Measurement(**run) for run in reply.content])
    evaluations = fit["sampling"]["evaluations"]
    return Outcome(name, case.rows, len(fit["parameters"]), evaluations, median_run(runs), theirs)


def shortcomings(outcome: Outcome) -> list[str]:
    found = [
        f"{outcome.name}: the posterior means of {peer} differ"
        for peer, run in outcome.theirs.items()
        if not run.agrees_with(outcome.ours)
    ]
    if outcome.theirs and outcome.ratio < LEAST_RATIO:
        found.append(f"{outcome.name}: only {outcome.ratio:.1f} times faster")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.suite", description=__doc__)
    add_common_options(parser, ["kilochain", *RIVALS])
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--cap", type=float, default=3, help="seconds per peer (default 3)")
    parser.add_argument("--keep", type=Path, help="a folder for the tables, models and caches")
    parser.set_defaults(require_ratio=LEAST_MEAN_RATIO)
    options = parser.parse_args()
    outcomes, failures = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.cases:
            try:
                outcomes.append(contest(name, options, options.keep or Path(scratch)))
                report.progress(" | ".join(outcomes[-1].cells()))
                failures += shortcomings(outcomes[-1])
            except BenchmarkError as error:
                failures.append(f"{name}: {error}")
    peers = [PEERS[rival] for rival in RIVALS if rival in options.samplers]
    header = ["model", "rows", "parameters", "evaluations per draw", "kilochain"]
    header += [*(peer.name for peer in peers), "over the fastest"] if peers else []
    report.print_table("Effective draws per second", header, map(Outcome.cells, outcomes))
    if peers and outcomes:
        mean = statistics.geometric_mean(outcome.ratio for outcome in outcomes)
        print(f"The geometric mean of the ratios is {mean:.1f}.")
        if mean < options.require_ratio:
            failures.append(f"the geometric mean is below {options.require_ratio:g}")
    report.print_machine(package for peer in peers for package in peer.packages)
    return report.exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
