"""Writes the simulated example tables beside this file."""

import math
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


def rod(rng: random.Random) -> list[str]:
    """Fifteen careful measurements of one length."""
    return ["length", *(f"{rng.gauss(42.137, 0.006):.4f}" for _ in range(15))]


def cauchy_draw(rng: random.Random, centre: float, width: float) -> float:
    return centre + width * math.tan(math.pi * (rng.random() - 0.5))


def cauchy(rng: random.Random) -> list[str]:
    """Fifty values with heavy tails."""
    return ["x", *(f"{cauchy_draw(rng, 0, 2):.4f}" for _ in range(50))]


def peaks(rng: random.Random) -> list[str]:
    """Five Cauchy peaks of unlike widths, seen through a window."""
    shapes = [(3, 1.2), (6, 0.4), (8.5, 0.08), (11, 0.6), (15, 1.0)]
    values: list[float] = []
    while len(values) < 5000:
        [(centre, width)] = rng.choices(shapes, weights=[0.15, 0.4, 0.1, 0.25, 0.1])
        if -5 < (value := cauchy_draw(rng, centre, width)) < 25:
            values.append(value)
    return ["x", *(f"{value:.5f}" for value in values)]


def overlap(rng: random.Random) -> list[str]:
    """A narrow group that overlaps a broad one."""
    values = [rng.gauss(1, 1) if rng.random() < 0.4 else rng.gauss(0, 0.3) for _ in range(200)]
    return ["x", *(f"{value:.4f}" for value in values)]


def orbit(time: float, period: float, e: float, omega: float, k: float) -> float:
    """Periastron is at time 0."""
    mean, anomaly = 2 * math.pi * (time / period % 1), math.pi
    for _ in range(30):
        anomaly -= (anomaly - e * math.sin(anomaly) - mean) / (1 - e * math.cos(anomaly))
    true = 2 * math.atan(math.sqrt((1 + e) / (1 - e)) * math.tan(anomaly / 2))
    return k * (math.cos(true + omega) + e * math.cos(omega))


def velocities(rng: random.Random) -> list[str]:
    """Four seasons of nights on a star with two planets; the instrument changes after two."""
    lines = ["time,velocity,error,instrument"]
    for season in range(4):
        instrument, offset = ("old", -3) if season < 2 else ("new", 5)
        for night in sorted(rng.sample(range(220), 30)):
            time, error = 365 * season + night + rng.uniform(0.55, 0.85), rng.uniform(1, 2)
            planets = orbit(time, 9.42, 0.05, 1, 3.5) + orbit(time - 90, 212, 0.5, -2, 11)
            velocity = rng.gauss(offset + planets, math.hypot(error, 1.5))
            lines.append(f"{2458300 + time:.4f},{velocity:.2f},{error:.2f},{instrument}")
    return lines


def main() -> None:
    tables = [pendulum, spring, laboratories, rod, cauchy, peaks, overlap, velocities]
    for seed, table in enumerate(tables, start=1):
        lines = table(random.Random(seed))
        Path(__file__).with_name(f"{table.__name__}.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
