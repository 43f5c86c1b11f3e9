"""Times the same fits through C++, C and Python. None may add over 1 ms plus 5% to C++."""

import ctypes
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import kilochain
from benchmarks.report import exit_status, figure, print_machine, print_table
from benchmarks.tables import MODELS, ROOT, Array, simulate_radii

BUILD = Path(kilochain.__file__).parents[2]
MEAN = "mu ~ normal(0, 10)\nobserve x ~ normal(mu, 1)"
MIXTURE = (MODELS / "log_radius.model").read_text().replace("log(radius)", "log(x)")
# Rows, model and repeats.
JOBS = {"tiny": (10, MEAN, 300), "large": (1_000_000, MIXTURE, 9)}


def load_native() -> Any:
    with tempfile.TemporaryDirectory() as folder:
        source, path = Path(__file__).with_name("native.cpp"), f"{folder}/native.so"
        flags = ["-std=c++20", "-O2", "-shared", "-fPIC", f"-I{ROOT / 'include'}"]
        libraries = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lkilochain"]
        subprocess.run(["g++", *flags, str(source), "-o", path, *libraries], check=True)
        native = ctypes.CDLL(path)
    for function in (native.fit_in_cpp, native.fit_in_c):
        function.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p]
        function.restype = ctypes.c_double
    return native


def interfaces(native: Any, x: Array, text: str) -> dict[str, Callable[[], float]]:
    def in_python(data: Any) -> float:
        first, *_ = kilochain.fit(data, text=text).to_dict()["parameters"].values()
        return float(first["mean"])

    arguments, frame = (x.ctypes.data, x.size, text.encode()), pd.DataFrame({"x": x})
    return {
        "C++": lambda: native.fit_in_cpp(*arguments),
        "C": lambda: native.fit_in_c(*arguments),
        "Python, dict": lambda: in_python({"x": x}),
        "Python, pandas": lambda: in_python(frame),
    }


def milliseconds(calls: dict[str, Callable[[], float]], repeats: int) -> dict[str, Array]:
    """The calls take turns in a random order, so that a slow spell affects them alike."""
    times = {name: np.empty(repeats) for name in calls}
    random = np.random.default_rng(0)
    for repeat in range(repeats):
        for name in random.permutation(list(calls)):
            began = time.perf_counter()
            calls[name]()
            times[name][repeat] = 1000 * (time.perf_counter() - began)
    return times


def main() -> int:
    native, rows, failures = load_native(), [], []
    for job, (size, text, repeats) in JOBS.items():
        calls = interfaces(native, simulate_radii(size).values, text)
        if len({call() for call in calls.values()}) > 1:
            failures.append(f"the interfaces disagree on the {job} job")
        times = milliseconds(calls, repeats)
        allowed = 1 + 0.05 * np.median(times["C++"])
        for name, own in times.items():
            added = np.median(own - times["C++"])
            cells = [figure(float(np.median(own))), f"{added:+.2f}", f"{allowed:.2f}"]
            rows.append([f"{job}, {size:,} rows", name, *cells])
            if added > allowed:
                failures.append(f"{name} adds {added:.2f} ms to the {job} job")
    print_table("Overhead", ["job", "interface", "median, ms", "added, ms", "allowed, ms"], rows)
    print_machine(["numpy", "pandas"])
    return exit_status(failures)


if __name__ == "__main__":
    sys.exit(main())
