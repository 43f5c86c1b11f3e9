"""Times the reading of long and wide CSV files, beside pandas and Polars.

Each reader runs in a process of its own, which gives its peak memory, and is told the columns.
"""

import argparse
import importlib
import multiprocessing
import pathlib
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

READERS = ("kilochain", "polars", "pandas")


def peak_megabytes() -> float:
    found = re.search(r"VmHWM:\s*(\d+)", pathlib.Path("/proc/self/status").read_text())
    return int(found[1]) / 1000 if found else float("nan")


def measure(reader: str, path: pathlib.Path, columns: list[str]) -> tuple[float, float]:
    """The least seconds of two runs, and the megabytes that they added to the peak."""
    library = importlib.import_module(reader)
    read = {
        "kilochain": lambda: library._core.read_table(path, [("needed", " ".join(columns))]),
        "polars": lambda: library.read_csv(path, columns=columns),
        "pandas": lambda: library.read_csv(path, usecols=columns),
    }[reader]
    before = peak_megabytes()
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        read()
        seconds.append(time.perf_counter() - start)
    return min(seconds), peak_megabytes() - before


def write_table(path: pathlib.Path, rows: int, width: int, digits: int) -> None:
    """Repeats a hundredth of the rows, which no reader can tell."""
    values = np.random.default_rng(1).lognormal(size=(rows // 100, width))
    block = "".join(",".join(f"{x:.{digits}g}" for x in row) + "\n" for row in values)
    with path.open("w") as file:
        file.write(",".join(f"x{i}" for i in range(width)) + "\n")
        file.writelines([block] * 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", default=",".join(READERS), metavar="A,B")
    readers = parser.parse_args().readers.split(",")
    print("| rows | columns used | MB | reader | MB/s | peak MB |\n|---|---|---|---|---|---|")
    shapes = [(10**7, 1, 1, 17), (10**7, 1, 1, 6), (10**6, 10, 10, 8), (10**6, 100, 2, 8)]
    for rows, width, used, digits in shapes:
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder) / "table.csv"
            write_table(path, rows, width, digits)
            size = path.stat().st_size / 1e6
            columns = [f"x{width - 1 - i * (width // used)}" for i in range(used)]
            for reader in readers:
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    seconds, peak = process.submit(measure, reader, path, columns).result()
                print(
                    f"| {rows:,} | {used} of {width} | {size:.0f} | {reader} "
                    f"| {size / seconds:.0f} | {peak:.0f} |"
                )


if __name__ == "__main__":
    main()
