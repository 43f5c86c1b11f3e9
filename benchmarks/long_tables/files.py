"""Each case's table and reference, written once and kept."""

import dataclasses
import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.long_tables.cases import CASES
from benchmarks.long_tables.reference import Reference, laplace


def prepare(name: str, rows: int, seed: int, table: Path) -> None:
    """Writes the table with all its digits, and then its reference."""
    case = CASES[name]
    columns = case.simulate(np.random.default_rng(seed), rows)
    with table.open("w") as file:
        print(*columns, sep=",", file=file)
        for first in range(0, rows, 10**5):
            parts = [map(repr, x[first : first + 10**5].tolist()) for x in columns.values()]
            print("\n".join(map(",".join, zip(*parts, strict=True))), file=file)
    start = np.array(list(case.truth.values()), float)
    reference = laplace(lambda point: case.log_density(point, columns), start, case.labellings)
    table.with_suffix(".json").write_text(json.dumps(dataclasses.asdict(reference)))


def prepared(name: str, rows: int, seed: int, folder: Path) -> tuple[Path, Reference]:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    table = folder / f"{name}-{rows}-{seed}.csv"
    if not table.with_suffix(".json").exists():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(prepare, name, rows, seed, table).result()
    return table, Reference(**json.loads(table.with_suffix(".json").read_text()))
