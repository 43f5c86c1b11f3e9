"""Runs the kilochain program."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from benchmarks.process import BenchmarkError, Reply, run_for_json
from benchmarks.tables import ROOT


@dataclass(frozen=True)
class Program:
    path: Path
    device: str
    cache: Path

    def fit(self, table: Path, model: Path, seed: int, *options: str) -> Reply:
        """One fit. A result that kilochain does not vouch for is an error."""
        command = [str(self.path.resolve()), "fit", str(table), str(model), "--json", *options]
        command += ["--seed", str(seed), "--device", self.device]
        reply = run_for_json(command, {"KILOCHAIN_CACHE": str(self.cache)})
        if not reply.content["device"].startswith(self.device):
            raise BenchmarkError(f"kilochain ran on {reply.content['device']}, not {self.device}")
        return reply


def positive_integer(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_common_options(parser: argparse.ArgumentParser, samplers: list[str]) -> None:
    def subset(text: str) -> list[str]:
        names = text.lower().split(",")
        if unknown := set(names) - set(samplers):
            raise argparse.ArgumentTypeError(f"unknown sampler '{unknown.pop()}'")
        return names

    add = parser.add_argument
    add("--program", type=Path, default=ROOT / "build" / "kilochain", help="the kilochain to time")
    add("--samplers", type=subset, default=samplers, help=f"a subset of {','.join(samplers)}")
    add("--repeats", type=positive_integer, default=5, help="runs behind a median (default 5)")
    add("--require-ratio", type=float, metavar="R", help="fail if kilochain is not R times faster")


def check_common_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    has_both = "kilochain" in options.samplers and len(set(options.samplers)) > 1
    if options.require_ratio is not None and not has_both:
        parser.error("--require-ratio needs kilochain and a peer")
