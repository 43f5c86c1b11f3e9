"""Times kilochain beside NumPyro, nutpie, BlackJAX and PyMC on the log-radius mixture."""

import argparse
import sys
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.mcmc.log_radius import PARAMETERS, find_mode
from benchmarks.mcmc.measurement import Measurement, median_run
from benchmarks.mcmc.peers import GPU_CHAINS, PEERS, Entrant, vectorised_numpyro
from benchmarks.mcmc.worker import Plan
from benchmarks.process import BenchmarkError
from benchmarks.program import Program, add_common_options, check_common_options, positive_integer
from benchmarks.report import figure, progress
from benchmarks.tables import MODELS, PLANETS, SPEC, Table, read_radii, simulate_radii

MODEL = MODELS / "log_radius.model"
SOURCE = "mcmc.log_radius"
FULL_BUDGET = 2  # in time caps, for the repeats of the fastest peer


@dataclass(frozen=True)
class Result:
    entrant: Entrant | None  # None for kilochain
    runs: list[Measurement]

    @property
    def median(self) -> Measurement:
        return median_run(self.runs)

    @property
    def name(self) -> str:
        return self.entrant.peer.name if self.entrant else "kilochain"


class Contest:
    """Every sampler on one table, one after another."""

    def __init__(self, table: Table, options: argparse.Namespace, scratch: Path) -> None:
        self.table = table
        self._options = options
        self._scratch = scratch
        self._csv = table.write(scratch / "radii.csv", "radius")
        self._problem = scratch / "problem.npz"
        values = np.log(table.values)
        mode = find_mode(values)
        if options.merge_ties:
            values, counts = np.unique(values, return_counts=True)
            np.savez(
                self._problem, source=SOURCE, values=values, counts=counts.astype(float), mode=mode
            )
        else:
            np.savez(self._problem, source=SOURCE, values=values, mode=mode)
        self._rows = values.size

    def time_kilochain(self) -> Result:
        progress(f"{self.table.name}: kilochain")
        seeds = range(1, self._options.repeats + 1)
        return Result(None, [self._fit(self._scratch / "cache", seed)[0] for seed in seeds])

    def time_peers(self) -> list[Result]:
        """Fastest first. The fastest is run to the target, however long that takes."""
        plan = Plan(self._options.ess, self._options.repeats, self._options.cap, in_full=False)
        in_full = replace(plan, budget=FULL_BUDGET * plan.budget, in_full=True)
        results = {entrant: self._time_peer(entrant, plan) for entrant in self._entrants()}
        rerun = set()
        while results:
            fastest = max(results, key=lambda entrant: results[entrant].median.rate)
            if not results[fastest].median.scaled or fastest in rerun:
                break
            results[fastest] = self._time_peer(fastest, in_full)
            rerun.add(fastest)
        return sorted(results.values(), key=lambda result: -result.median.rate)

    def time_first_run(self, result: Result) -> float:
        """The seconds of a whole process that starts with empty caches and reaches the target."""
        progress(f"{self.table.name}: {result.name}, first run")
        cache = Path(tempfile.mkdtemp(dir=self._scratch))
        if result.entrant is None:
            return self._fit(cache, seed=1)[1]
        run = result.median
        draws = int(run.draws * run.target_ess / run.ess)
        return result.entrant.run(self._problem, cache, draws=draws).seconds

    def _entrants(self) -> list[Entrant]:
        options = self._options
        peers = [PEERS[name] for name in PEERS if name in options.samplers]
        return [
            Entrant(peer, settings, options.device)
            for peer in peers
            for settings in (
                map(vectorised_numpyro, options.chains)
                if options.chains and peer is PEERS["numpyro"]
                else [peer.settings(self._rows)]
            )
        ]

    def _time_peer(self, entrant: Entrant, plan: Plan) -> Result:
        extent = ", in full" if plan.in_full else ""
        progress(f"{self.table.name}: {entrant.peer.name} ({entrant.settings}){extent}")
        reply = entrant.run(self._problem, self._scratch / "cache", plan=asdict(plan))
        return Result(entrant, [Measurement(**run) for run in reply.content])

    def _fit(self, cache: Path, seed: int) -> tuple[Measurement, float]:
        """A fit by kilochain, and the seconds of its whole process."""
        program = Program(self._options.program, self._options.device, cache / "kilochain")
        reply = program.fit(self._csv, MODEL, seed, "--ess", str(self._options.ess))
        return Measurement.of_fit(reply.content, PARAMETERS, self._options.ess), reply.seconds


def print_rates(title: str, results: list[Result], fastest: Result) -> None:
    """The first result is the reference for the posterior means."""

    def row(result: Result) -> list[str]:
        run, rates = result.median, [run.rate for run in result.runs]
        agreement = "agree" if run.agrees_with(results[0].median) else "DIFFER"
        return [
            result.name,
            str(result.entrant.settings) if result.entrant else "defaults",
            f"{run.ess:,.0f}",
            figure(run.seconds) + (" (scaled)" if run.scaled else ""),
            figure(run.rate),
            f"{figure(min(rates))} to {figure(max(rates))} ({len(rates)})",
            figure(run.rate / fastest.median.rate),
            "reference" if result is results[0] else agreement,
        ]

    header = ["sampler", "settings", "ESS", "seconds", "ESS/s", "range (runs)", "ratio", "means"]
    report.print_table(title, header, map(row, results))


def print_first_runs(contest: Contest, results: list[Result]) -> None:
    best_of_each = {result.name: result for result in reversed(results)}
    seconds = {name: contest.time_first_run(result) for name, result in best_of_each.items()}
    shortest = min((s for name, s in seconds.items() if name != "kilochain"), default=None)
    report.print_table(
        f"First run with empty caches, as a whole process ({contest.table.name})",
        ["sampler", "seconds", "share of the quickest peer's"],
        (
            [name, figure(seconds[name]), figure(seconds[name] / shortest) if shortest else ""]
            for name in sorted(seconds, key=lambda name: seconds[name])
        ),
    )


def compare(contest: Contest, options: argparse.Namespace, first_runs: bool) -> list[str]:
    """Prints the tables of one contest, and returns the checks that it fails."""
    ours = [contest.time_kilochain()] if "kilochain" in options.samplers else []
    peers = contest.time_peers()
    results = ours + peers
    print_rates(contest.table.title, results, fastest=(peers or ours)[0])
    if first_runs:
        print_first_runs(contest, results)

    failures = [
        f"{peer.name}'s posterior means {np.round(peer.median.means, 4)} differ from "
        f"{results[0].name}'s {np.round(results[0].median.means, 4)}"
        for peer in peers
        if not peer.median.agrees_with(results[0].median)
    ]
    if options.require_ratio is not None:
        ratio = ours[0].median.rate / peers[0].median.rate
        if ratio < options.require_ratio:
            failures.append(f"the ratio is {figure(ratio)}, below {options.require_ratio:g}")
    return [f"{contest.table.name}: {failure}" for failure in failures]


def chain_counts(text: str) -> list[int]:
    return [positive_integer(count) for count in text.split(",")]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit", description=__doc__)
    add_common_options(parser, ["kilochain", *PEERS])
    add = parser.add_argument
    add("--table", type=read_radii, action="append", metavar=SPEC, help="radii; repeatable")
    add("--simulated", type=int, default=100_000, metavar="ROWS", help="default 100000; 0: none")
    add("--ess", type=positive_integer, default=10_000, help="the target (default 10000)")
    add("--cap", type=float, default=12, help="seconds per peer and table (default 12)")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="cuda: beside NumPyro alone")
    add("--chains", type=chain_counts, metavar="N,N", help="vectorised chain counts for NumPyro")
    add("--merge-ties", action="store_true", help="give the peers distinct values with counts")
    add("--no-first-run", action="store_true", help="skip the runs with empty caches")
    options = parser.parse_args()

    if options.device == "cuda":
        options.samplers = [name for name in options.samplers if name in ("kilochain", "numpyro")]
        options.chains = options.chains or GPU_CHAINS
    elif options.table is None:
        options.table = [read_radii(PLANETS)]
    options.table = options.table or []
    if options.simulated > 0:
        options.table.append(simulate_radii(options.simulated))
    if not options.table or not options.samplers:
        parser.error("there is nothing to time")
    check_common_options(parser, options)
    return options


def main() -> int:
    options = parse_options()
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        for index, table in enumerate(options.table):
            try:
                contest = Contest(table, options, Path(scratch))
                failures += compare(contest, options, index == 0 and not options.no_first_run)
            except BenchmarkError as error:
                failures.append(f"{table.name}: {error}")
    print(
        "ESS is the smallest bulk ESS, and seconds count warm-up and sampling but not compilation,"
        "\nfor the median run. The ratio is to the fastest peer. A scaled run stopped short of"
        f"\nESS {options.ess:,}: its sampling time is scaled to that, and its warm-up counted once."
        f"\nThe peers were given {'merged ties' if options.merge_ties else 'every row'}.\n"
    )
    peers = [PEERS[name] for name in options.samplers if name in PEERS]
    report.print_machine((package for peer in peers for package in peer.packages), options.device)
    return report.exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
