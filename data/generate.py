"""Writes the three simulated example tables beside this file."""

import random
from pathlib import Path


def pendulum(rng: random.Random) -> list[str]:
    """Forty timings of one period, of which three are blunders."""
    blunders = {7, 22, 31}
    periods = [
        rng.uniform(1, 3) if row in blunders else rng.gauss(2.006, 0.012) for row in range(40)
    ]
    return ["period", *(f"{period:.4f}" for period in periods)]


def spring(rng: random.Random) -> list[str]:
    """The length of a spring under thirty loads."""
    loads = [0.5 * step for step in range(1, 31)]
    return ["load,length", *(f"{x},{rng.gauss(120 + 4.5 * x, 1.5):.2f}" for x in loads)]


def laboratories(rng: random.Random) -> list[str]:
    """Unequal numbers of assays of one sample from eight laboratories, each with its own bias."""
    lines = ["lab,concentration"]
    for lab, assays in zip("ABCDEFGH", [12, 3, 8, 2, 10, 5, 4, 6], strict=True):
        level = rng.gauss(50, 2)
        lines += [f"{lab},{rng.gauss(level, 1.2):.2f}" for _ in range(assays)]
    return lines


def main() -> None:
    for seed, table in enumerate([pendulum, spring, laboratories], start=1):
        lines = table(random.Random(seed))
        Path(__file__).with_name(f"{table.__name__}.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
