"""The one-column tables that every sampler is given."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT / "benchmarks" / "models"
PLANETS = f"{ROOT / 'data' / 'planets.csv'}:radius"
SPEC = "PATH:COLUMN[:FACTOR]"


@dataclass(frozen=True)
class Table:
    name: str
    values: Array

    @property
    def title(self) -> str:
        return f"{self.name}: {self.values.size:,} rows, {np.unique(self.values).size:,} distinct"

    def write(self, path: Path, column: str) -> Path:
        np.savetxt(path, self.values, fmt="%.17g", header=column, comments="")
        return path


def read_table(spec: str) -> Table:
    """Reads PATH:COLUMN[:FACTOR] from a CSV file: the non-blank cells, times the factor."""
    path, *rest = spec.split(":")
    if len(rest) not in (1, 2):
        raise argparse.ArgumentTypeError(f"expected {SPEC}, not '{spec}'")
    column = rest[0]
    try:
        factor = float(rest[1]) if len(rest) == 2 else 1.0
        with Path(path).open(newline="", encoding="utf-8-sig") as file:
            rows = csv.DictReader((line for line in file if not line.startswith("#")), restval="")
            if column not in (rows.fieldnames or []):
                raise ValueError(f"no column '{column}'")
            values = np.array([float(row[column]) for row in rows if row[column].strip()])
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{path}: {error}") from error
    values = factor * values[np.isfinite(values)]
    if values.size == 0:
        raise argparse.ArgumentTypeError(f"{path}: column '{column}' holds no numbers")
    return Table(Path(path).name, values)


def read_radii(spec: str) -> Table:
    table = read_table(spec)
    if table.values.min() <= 0:
        raise argparse.ArgumentTypeError(f"{table.name}: radii must be positive")
    return table


def simulate_radii(rows: int) -> Table:
    """Distinct radii from a two-component mixture that resembles the planet catalogue."""
    rng = np.random.default_rng(0)
    giant = rng.random(rows) < 0.3
    logs = rng.normal(np.where(giant, 2.6, 0.8), np.where(giant, 0.2, 0.5))
    return Table("simulated", np.exp(logs))
