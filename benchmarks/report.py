"""Markdown output, and a description of the machine."""

import math
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path

from benchmarks.process import CORES


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def figure(value: float) -> str:
    """A positive number to three significant digits, without an exponent."""
    decimals = 2 - math.floor(math.log10(value))
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows]]
    print(f"### {title}\n", *lines, "", sep="\n", flush=True)


def print_machine(packages: Iterable[str], device: str = "cpu") -> None:
    print(f"Processor: {_processor()}, {CORES} cores.")
    if device == "cuda":
        print(f"GPU: {_gpu()}.")
    versions = [f"{name} {_version(name)}" for name in sorted(set(packages))]
    print(f"Versions: {', '.join([f'Python {platform.python_version()}', *versions])}.")


def exit_status(failures: Sequence[str]) -> int:
    for failure in failures:
        progress(f"FAILED: {failure}")
    return 1 if failures else 0


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


def _processor() -> str:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    info = {key.strip(): value.strip() for key, _, value in lines}
    vectors = next((f for f in ("avx512f", "avx2") if f in info.get("flags", "").split()), None)
    name = info.get("model name", platform.machine())
    return f"{name} ({vectors})" if vectors else name


def _gpu() -> str:
    if not shutil.which("nvidia-smi"):
        return "unknown"
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    cards = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    return cards[0].replace(", ", ", driver ") if cards else "unknown"
