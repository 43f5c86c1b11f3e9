"""Cauchy against normal for each of many simulated stars."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.groups.stars import MODELS, log_evidence, values_of, write_table
from benchmarks.mcmc.peers import XLA_CPU_FLAGS
from benchmarks.process import BenchmarkError, run_worker
from benchmarks.program import positive_integer
from benchmarks.report import exit_status, figure, print_machine, print_table, progress
from benchmarks.tables import ROOT

LARGEST_ERROR = 0.05
# The best of those tried: depths and steps of 2 and 3, and acceptance rates from 0.7 to 0.9.
PEERS = {
    "NUTS": {"steps": 0, "depth": 2, "acceptance": 0.8},
    "HMC, 3 steps": {"steps": 3, "acceptance": 0.9},
}


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: list[float]  # resident, ten times a second


def run_program(options: argparse.Namespace, table: Path, *launcher: str, threads: int = 0) -> Run:
    command = [*launcher, options.program, "compare", table, *MODELS.values(), "--by", "star"]
    command += ["--ess", str(options.ess), "--device", options.device]
    command += ["--out", table.with_name("out"), "--overwrite"]
    command += ["--threads", str(threads)] if threads else []
    began, megabytes = time.perf_counter(), []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            pages = Path(f"/proc/{process.pid}/statm").read_text().split()[1]
            megabytes.append(int(pages) * 4096 / 1e6)
            try:
                process.wait(0.1)
            except subprocess.TimeoutExpired:
                continue
    if process.returncode not in (0, 3):
        raise BenchmarkError(f"kilochain exited with status {process.returncode}")
    return Run(time.perf_counter() - began, megabytes)


def check_evidences(table: Path, options: argparse.Namespace) -> list[str]:
    statuses: Counter[str] = Counter()
    errors, misses = [], []
    every = max(options.groups // options.sample, 1) | 1  # odd, so that both kinds of star are met
    with (table.with_name("out") / "groups.csv").open() as file:
        for line in csv.DictReader(file):
            statuses[line["status"]] += 1
            star = int(line["star"])
            for model in MODELS if line["status"] == "done" else ():
                errors.append(float(line[f"{model}.log_evidence_error"]))
                if star % every == 0:
                    exact = log_evidence(model, values_of(star, options.seed))
                    misses.append((float(line[f"{model}.log_evidence"]) - exact, errors[-1]))
    miss, error = np.array(misses).T
    print_table(
        "Evidences",
        ["statuses", "largest stated error", "checked", "largest miss", "rms of miss / error"],
        [
            [
                ", ".join(f"{count:,} {status}" for status, count in statuses.most_common()),
                f"{max(errors):.4f}",
                f"{len(miss):,}",
                f"{np.abs(miss).max():.4f}",
                f"{np.sqrt(np.mean((miss / error) ** 2)):.2f}",
            ]
        ],
    )
    failures = [f"{n} groups: {status}" for status, n in statuses.items() if status != "done"]
    if max(*errors, *np.abs(miss)) > LARGEST_ERROR:
        failures.append(f"an evidence is not within {LARGEST_ERROR}")
    return failures


def time_kilochain(table: Path, options: argparse.Namespace) -> float:
    run = run_program(options, table)
    held = [run.megabytes[int(share * len(run.megabytes))] for share in (0.2, 0.5, 0.8)]
    print_table(
        f"{options.groups:,} groups at ESS {options.ess:,}, reading and saving included",
        ["seconds", "groups a second", "peak MB", "MB at 20%, 50% and 80% of the time"],
        [
            [
                figure(run.seconds),
                figure(options.groups / run.seconds),
                f"{max(run.megabytes):.0f}",
                ", ".join(f"{each:.0f}" for each in held),
            ]
        ],
    )
    return options.groups / run.seconds


def time_numpyro(rate: float, options: argparse.Namespace) -> None:
    flags = " ".join(XLA_CPU_FLAGS)
    job = {"groups": 768, "draws": 1000, "warmup": 100, "step_size": 0.9}
    job |= {"seed": options.seed, "ess": options.ess}
    rows = []
    for name, settings in PEERS.items():
        progress(f"NumPyro, {name}")
        found = run_worker(
            "benchmarks.groups.numpyro_worker",
            job | settings,
            {"XLA_FLAGS": flags, "JAX_PLATFORMS": "cpu"},
        ).content
        speed = found["groups_per_second"]
        rows.append([name, f"{found['ess_per_draw']:.2f}", figure(speed), figure(rate / speed)])
    header = ["sampler", "ESS for a draw", "groups a second", "kilochain's lead"]
    print_table("NumPyro under vmap, without evidences", header, rows)


def time_ranks(table: Path, options: argparse.Namespace) -> None:
    one, two = (
        run_program(options, table, "mpiexec", "-bind-to", "core", "-n", ranks, threads=1).seconds
        for ranks in "12"
    )
    row = [figure(one), figure(two), f"{one / two:.2f}"]
    print_table("Ranks of one thread", ["one, seconds", "two, seconds", "gain"], [row])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.groups", description=__doc__)
    add = parser.add_argument
    add("--program", type=Path, default=ROOT / "build" / "kilochain", help="the kilochain to time")
    add("--groups", type=positive_integer, default=100_000)
    add("--ess", type=positive_integer, default=4000)
    add("--seed", type=int, default=1, help="of the simulated stars")
    add("--device", choices=["cpu", "cuda"], default="cpu")
    add("--sample", type=positive_integer, default=200, help="groups to check by quadrature")
    add("--numpyro", action="store_true", help="time NumPyro too, on the CPU")
    add("--ranks", action="store_true", help="time one MPI rank against two, and nothing else")
    options = parser.parse_args()
    print_machine(["numpyro", "jax"] if options.numpyro else [], options.device)
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "stars.csv")
        write_table(table, 2, options.seed)
        run_program(options, table)  # compiles the models
        write_table(table, options.groups, options.seed)
        if options.ranks:
            time_ranks(table, options)
            return 0
        rate = time_kilochain(table, options)
        failures = check_evidences(table, options)
    if options.numpyro:
        time_numpyro(rate, options)
    return exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
