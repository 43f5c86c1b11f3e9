"""The resident size of a process over 10,000 fits, of 3 to 200 rows, that it does not keep."""

import resource
import sys
import warnings
from pathlib import Path

import numpy as np

import kilochain
from benchmarks.report import exit_status, print_table

MODEL = "mu ~ normal(0, 10)\nsigma ~ half_normal(3)\nobserve x ~ normal(mu, sigma)"
FITS, STEP = 10_000, 1000
# After the first step. A leak of 250 bytes a fit would pass it.
ALLOWED_MEGABYTES = 2


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def main() -> int:
    warnings.simplefilter("ignore", kilochain.ConvergenceWarning)
    random, sizes = np.random.default_rng(0), {}
    for count in range(1, FITS + 1):
        table = {"x": random.normal(size=3 + count % 198)}
        result = kilochain.fit(table, text=MODEL, seed=count, ess=500)
        assert result.draws and result.to_dict()
        if count % STEP == 0:
            sizes[count] = resident_megabytes()
    rows = [[f"{count:,}", f"{size:.1f}"] for count, size in sizes.items()]
    print_table("Memory", ["fits", "resident, MB"], rows)
    growth = sizes[FITS] - sizes[STEP]
    return exit_status([f"memory grew by {growth:.1f} MB"] * (growth > ALLOWED_MEGABYTES))


if __name__ == "__main__":
    sys.exit(main())
