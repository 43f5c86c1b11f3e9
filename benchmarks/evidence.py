"""Times ln Z from kilochain beside dynesty and nautilus, on three multimodal models."""

import argparse
import math
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import report
from benchmarks.nested.estimate import Estimate, combine
from benchmarks.process import CORES, BenchmarkError, run_worker
from benchmarks.program import Program, add_common_options, check_common_options
from benchmarks.report import figure, progress
from benchmarks.tables import MODELS, PLANETS, SPEC, Table, read_radii, read_table

TARGET_ERROR = 0.01
COLUMNS = {"outliers": "reading", "log_radius": "radius", "galaxies": "velocity"}  # by model
PACKAGES = {"dynesty": "dynesty", "nautilus": "nautilus-sampler"}


@dataclass(frozen=True)
class Result:
    name: str
    settings: dict[str, Any]
    estimate: Estimate


def peer_settings(peer: str, model: str) -> dict[str, Any]:
    """For one of the runs, one to a core, whose mean is the peer's estimate."""
    if peer == "nautilus":
        # An effective sample of n gives ln Z to 1 / sqrt(n).
        n_eff = math.ceil(TARGET_ERROR**-2 / CORES)
        # A few hundred live points lose the outlier model's needle.
        search = {"n_live": 1500, "f_live": 1e-6} if model == "outliers" else {"n_live": 300}
        return {**search, "n_networks": 1, "n_batch": 300, "n_eff": n_eff}
    # Uniform draws from ellipsoids are quickest in three dimensions, and stall in more.
    if model == "outliers":
        return {"nlive": 250, "sample": "unif", "bootstrap": 0, "enlarge": 1.25}
    return {"nlive": 250, "sample": "rwalk"}


def time_kilochain(program: Program, model: str, table: Path, repeats: int) -> Result:
    """The run of median time."""
    estimates = []
    for seed in range(1, repeats + 1):
        fit = program.fit(table, MODELS / f"{model}.model", seed).content
        evidence = fit.get("log_evidence") or {}
        if evidence.get("value") is None:
            raise BenchmarkError("kilochain gave no log_evidence")
        seconds = fit["seconds"]["inference"]
        estimates.append(Estimate(seconds, evidence["value"], evidence["error"]))
    return Result("kilochain", {}, sorted(estimates, key=lambda e: e.seconds)[repeats // 2])


def time_peer(peer: str, model: str, table: Path, cap: float) -> Result:
    """Independent runs use the cores better than a pool does, as a likelihood costs so little."""
    settings = peer_settings(peer, model)
    job = {"peer": peer, "model": model, "table": str(table), "cap": cap, "settings": settings}

    def run(seed: int) -> Estimate:
        return Estimate(**run_worker("benchmarks.nested.worker", {**job, "seed": seed}, {}).content)

    with ThreadPoolExecutor(CORES) as pool:
        return Result(peer, settings, combine(list(pool.map(run, range(1, CORES + 1)))))


def describe(result: Result, ours: Estimate | None) -> list[str]:
    estimate = result.estimate
    settings = ", ".join(f"{key}={value}" for key, value in result.settings.items())
    bound = "over " if estimate.value is None else ""
    value, distance = "unfinished", ""
    if estimate.value is not None:
        value = f"{estimate.value:.3f} ± {estimate.error:.3f}"
        if ours and ours.value is not None and estimate is not ours:
            errors = (estimate.value - ours.value) / math.hypot(estimate.error, ours.error)
            distance = f"{errors:+.1f}"
    ratio = bound + figure(estimate.seconds / ours.seconds) if ours else ""
    seconds = bound + figure(estimate.seconds)
    return [result.name, settings or "defaults", value, distance, seconds, ratio]


def compare(model: str, table: Table, options: argparse.Namespace, scratch: Path) -> list[str]:
    """Prints the table of one model, and returns the checks that it fails."""
    path = table.write(scratch / f"{model}.csv", COLUMNS[model])
    results, ours = [], None
    if "kilochain" in options.samplers:
        progress(f"{model}: kilochain")
        program = Program(options.program, "cpu", scratch / "cache")
        results.append(time_kilochain(program, model, path, options.repeats))
        ours = results[0].estimate
    for peer in PACKAGES:
        if peer in options.samplers:
            progress(f"{model}: {peer}")
            results.append(time_peer(peer, model, path, options.cap))
    report.print_table(
        f"{model}.model on {table.title}",
        ["sampler", "settings", "ln Z", "errors from kilochain", "seconds", "ratio"],
        (describe(result, ours) for result in results),
    )

    failures = []
    if ours and ours.error > TARGET_ERROR:
        failures.append(f"kilochain's error is {ours.error:.4f}, above {TARGET_ERROR}")
    if ours and options.require_ratio is not None:
        ratio = min(result.estimate.seconds for result in results[1:]) / ours.seconds
        if ratio < options.require_ratio:
            failures.append(f"the ratio is {figure(ratio)}, below {options.require_ratio:g}")
    return [f"{model}: {failure}" for failure in failures]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    add_common_options(parser, ["kilochain", *PACKAGES])
    add = parser.add_argument
    add("--outliers", type=read_table, metavar=SPEC, help="readings, for outliers.model")
    add("--log-radius", type=read_radii, metavar=SPEC, help="radii, for log_radius.model")
    add("--galaxies", type=read_table, metavar=SPEC, help="velocities, for galaxies.model")
    add("--cap", type=float, default=60, help="seconds per peer and model (default 60)")
    options = parser.parse_args()
    if not any(getattr(options, model) for model in COLUMNS):
        options.log_radius = read_radii(PLANETS)
    if options.cap <= 0:
        parser.error("--cap must be positive")
    check_common_options(parser, options)
    return options


def main() -> int:
    options = parse_options()
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        for model in COLUMNS:
            if table := getattr(options, model):
                try:
                    failures += compare(model, table, options, Path(scratch))
                except BenchmarkError as error:
                    failures.append(f"{model}: {error}")
    print(
        "Seconds leave out compilation, and the ratio is to kilochain's. A peer's Z is the mean"
        "\nof one run per core, made side by side with the settings shown.\n"
    )
    packages = [PACKAGES[name] for name in options.samplers if name in PACKAGES]
    report.print_machine([*packages, "numba"] if packages else [])
    return report.exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
