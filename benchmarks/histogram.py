"""Times Bayesian blocks and Knuth's rule beside astropy's, and checks the answers against it."""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from astropy.stats import bayesian_blocks, knuth_bin_width
from scipy.special import gammaln

from benchmarks import report
from benchmarks.process import BenchmarkError, run_for_json
from benchmarks.program import positive_integer
from benchmarks.report import figure
from benchmarks.tables import ROOT, Array

LEAST_BLOCKS_RATIO = 100
MOST_GROWTH = 15
# A peer that has taken this many seconds is not run again.
PEER_PATIENCE = 5


def flat(count: int) -> Array:
    return np.random.default_rng(0).random(count)


def peaked(count: int) -> Array:
    """Four Cauchy peaks of different widths, cut to the range from 0 to 30."""
    rng = np.random.default_rng(0)
    which = rng.integers(4, size=2 * count)
    centres, widths = np.array([6, 9, 14, 21]), np.array([1.5, 0.1, 0.5, 2])
    values = centres[which] + widths[which] * rng.standard_cauchy(2 * count)
    return values[(values > 0) & (values < 30)][:count]


SHAPES = {"flat": flat, "peaked": peaked}


@dataclass(frozen=True)
class Timing:
    edges: Array
    seconds: float
    whole_seconds: float  # for kilochain, with starting up and reading the file


@dataclass(frozen=True)
class Bench:
    program: Path
    repeats: int
    scratch: Path

    def ours(self, command: str, values: Array) -> Timing:
        path = self.scratch / "values.csv"
        with path.open("w") as file:
            file.write("x\n")
            file.writelines(f"{value!r}\n" for value in values.tolist())
        line = [str(self.program.resolve()), command, str(path), "--column", "x", "--json"]
        replies = [run_for_json(line, {}) for _ in range(self.repeats)]
        return Timing(
            np.array(replies[0].content["edges"]),
            statistics.median(reply.content["seconds"]["inference"] for reply in replies),
            statistics.median(reply.seconds for reply in replies),
        )

    def theirs(self, find_edges: Callable[[Array], Any], values: Array) -> Timing:
        find_edges(values[:100])
        seconds: list[float] = []
        while len(seconds) < self.repeats and sum(seconds) < PEER_PATIENCE:
            began = time.perf_counter()
            edges = find_edges(values)
            seconds.append(time.perf_counter() - began)
        return Timing(np.asarray(edges), statistics.median(seconds), statistics.median(seconds))


def knuth_score(values: Array, edges: Array) -> float:
    n, m = values.size, edges.size - 1
    spread = n * np.log(m) + gammaln(m / 2) - m * gammaln(0.5) - gammaln(n + m / 2)
    return float(spread + gammaln(np.histogram(values, edges)[0] + 0.5).sum())


def times(ours: Timing, theirs: Timing) -> list[str]:
    seconds = [ours.seconds, ours.whole_seconds, theirs.seconds]
    return [*(figure(1000 * each) for each in seconds), figure(theirs.seconds / ours.seconds)]


TIMES = ["kilochain, ms", "whole command, ms", "astropy, ms", "ratio"]


def compare_blocks(bench: Bench) -> list[str]:
    rows, failures = [], []
    for name, shape in SHAPES.items():
        values = shape(50_000)
        ours = bench.ours("blocks", values)
        theirs = bench.theirs(partial(bayesian_blocks, fitness="events", p0=0.05), values)
        rows.append([name, str(ours.edges.size - 1), *times(ours, theirs)])
        if not np.array_equal(ours.edges, theirs.edges):
            failures.append(f"the blocks of {name} data differ from astropy's")
        if theirs.seconds < LEAST_BLOCKS_RATIO * ours.seconds:
            failures.append(f"blocks of {name} data are not {LEAST_BLOCKS_RATIO} times faster")
    report.print_table("Blocks of 50,000 events", ["data", "blocks", *TIMES], rows)
    return failures


def scale_blocks(bench: Bench) -> list[str]:
    rows, failures = [], []
    counts = [10**power for power in range(3, 8)]
    for name, shape in SHAPES.items():
        seconds = [bench.ours("blocks", shape(count)).seconds for count in counts]
        growth = max(later / earlier for earlier, later in pairwise(seconds))
        rows.append([name, *(figure(1000 * each) for each in seconds), figure(growth)])
        if growth > MOST_GROWTH:
            failures.append(f"ten times the {name} events took {figure(growth)} times as long")
    header = ["data", *(f"{count:,}" for count in counts), "greatest step"]
    report.print_table("Milliseconds for blocks, by events", header, rows)
    return failures


def compare_knuth(bench: Bench) -> list[str]:
    rows, failures = [], []
    for name, shape in SHAPES.items():
        for count in (5_000, 1_000_000):
            values = shape(count)
            ours = bench.ours("knuth", values)
            theirs = bench.theirs(lambda x: knuth_bin_width(x, return_bins=True)[1], values)
            gain = knuth_score(values, ours.edges) - knuth_score(values, theirs.edges)
            bins = [str(each.edges.size - 1) for each in (ours, theirs)]
            rows.append([name, f"{count:,}", *bins, f"{gain:.1f}", *times(ours, theirs)])
            if gain < -1e-6 or ours.seconds >= theirs.seconds:
                failures.append(f"Knuth's rule is worse or slower on {count:,} {name} values")
    header = ["data", "values", "bins", "astropy's", "gain in log posterior", *TIMES]
    report.print_table("Knuth's rule", header, rows)
    return failures


PARTS = {"blocks": compare_blocks, "scaling": scale_blocks, "knuth": compare_knuth}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.histogram", description=__doc__)
    add = parser.add_argument
    add("--program", type=Path, default=ROOT / "build" / "kilochain", help="the kilochain to time")
    add("--repeats", type=positive_integer, default=5, help="runs behind a median (default 5)")
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to time")
    options = parser.parse_args()
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.parts:
            try:
                failures += PARTS[part](Bench(options.program, options.repeats, Path(scratch)))
            except BenchmarkError as error:
                failures.append(f"{part}: {error}")
    report.print_machine(["astropy", "numpy"])
    return report.exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
