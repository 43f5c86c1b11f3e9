"""Kills runs at random moments, resumes each, and compares its draws with an unbroken run's."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import xarray

from benchmarks.report import exit_status, figure, print_table
from benchmarks.tables import ROOT

COMMANDS = {
    "fit": "fit data/planets.csv data/planets.model --sampler hmc --ess 100000",
    "compare": "compare data/pendulum.csv data/pendulum.model data/pendulum_normal.model"
    " --sequential --ess 100000",
    "mixture": "mixture data/planets.csv --column radius --log --components 1..4",
}


def without_seconds(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_seconds(each) for key, each in value.items() if key != "seconds"}
    return [without_seconds(each) for each in value] if isinstance(value, list) else value


def outcome_in(folder: Path) -> tuple[Any, ...]:
    with xarray.open_dataset(folder / "posterior.nc", group="posterior") as posterior:
        draws = {name: values.to_numpy().tobytes() for name, values in posterior.items()}
    summary = without_seconds(json.loads((folder / "summary.json").read_text()))
    names = sorted(path.name for path in folder.iterdir())
    return draws, summary, (folder / "rows.csv").read_bytes(), names


def stage_in(folder: Path) -> str:
    if (folder / "checkpoint.state").exists():
        return "fitting"
    return "saving" if (folder / "checkpoint").exists() else "starting"


def start(command: list[str], folder: Path) -> subprocess.Popen[bytes]:
    words = [*command, "--out", str(folder), "--resume", "--checkpoint-every", "0.01"]
    return subprocess.Popen(words, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def try_kills(command: list[str], kills: int, moments: random.Random) -> tuple[list[str], int]:
    """A line of the report, and how many resumed runs ended otherwise than the unbroken one."""
    with tempfile.TemporaryDirectory() as scratch:
        start(command, Path(scratch) / "compiling").wait()
        began = time.perf_counter()
        status = start(command, Path(scratch) / "unbroken").wait()
        seconds = time.perf_counter() - began
        expected = outcome_in(Path(scratch) / "unbroken")
    stages: Counter[str] = Counter()
    failures = 0
    while stages.total() < kills:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            child = start(command, folder)
            time.sleep(moments.uniform(0, seconds))
            child.kill()
            if child.wait() >= 0:
                continue  # It had finished.
            stages[stage_in(folder)] += 1
            failures += start(command, folder).wait() != status or outcome_in(folder) != expected
    counts = [str(stages[stage]) for stage in ("starting", "fitting", "saving")]
    return [figure(seconds), *counts, str(failures)], failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", nargs="+", choices=list(COMMANDS), default=list(COMMANDS))
    parser.add_argument("--kills", type=int, default=50, help="for each command (default 50)")
    parser.add_argument("--seed", type=int, default=1, help="of the moments")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "kilochain")
    options = parser.parse_args()
    moments = random.Random(options.seed)
    tried = {
        name: try_kills(
            [options.program.resolve(), *COMMANDS[name].split()], options.kills, moments
        )
        for name in options.commands
    }
    header = ["command", "seconds", "killed starting", "fitting", "saving", "ended otherwise"]
    print_table("Kills", header, [[name, *line] for name, (line, _) in tried.items()])
    return exit_status([name for name, (_, failures) in tried.items() if failures])


if __name__ == "__main__":
    sys.exit(main())
