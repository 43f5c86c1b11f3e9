"""The simulated groups, and their evidences by quadrature."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import simpson

from benchmarks.tables import ROOT

Floats = NDArray[np.float64]

MODELS = {"cauchy": ROOT / "data/cauchy.model", "cauchy_normal": ROOT / "data/cauchy_normal.model"}
# Both models have uniform priors on the centre and on the logarithm of the width.
CENTRES = (-10.0, 10.0)
LOG_WIDTHS = (float(np.log(0.01)), float(np.log(100)))


def values_of(star: int, seed: int) -> Floats:
    """From 20 to 200 of them: Cauchy for an even star, and normal for an odd one."""
    random = np.random.default_rng([seed, star])
    count = random.integers(20, 201)
    noise = random.standard_normal(count) if star % 2 else random.standard_cauchy(count)
    return np.round(random.uniform(-3, 3) + np.exp(random.uniform(-1, 1)) * noise, 6)


def write_table(path: Path, stars: int, seed: int) -> None:
    def lines() -> Iterator[str]:
        yield "star,x\n"
        for star in range(stars):
            yield "".join(f"{star},{x:.6f}\n" for x in values_of(star, seed).tolist())

    with path.open("w") as file:
        file.writelines(lines())


def log_likelihoods(model: str, x: Floats, centres: Floats, log_widths: Floats) -> Floats:
    """[centre, width]"""
    squares = (x - centres[:, None]) ** 2
    precisions = np.exp(-2 * log_widths)
    if model == "cauchy":
        sums = np.stack([np.log1p(squares * each).sum(axis=1) for each in precisions], axis=1)
        return np.asarray(-sums - len(x) * (log_widths + np.log(np.pi)))
    sums = squares.sum(axis=1)[:, None] * precisions
    return np.asarray(-sums / 2 - len(x) * (log_widths + np.log(2 * np.pi) / 2))


def log_evidence(model: str, x: Floats) -> float:
    """Simpson's rule, on a grid that closes in on all that is within e^-25 of the peak."""
    box = [CENTRES, LOG_WIDTHS]
    for points in (81, 61, 61, 61, 61, 201):
        axes = [np.linspace(low, high, points) for low, high in box]
        heights = log_likelihoods(model, x, *axes)
        box = [
            (axis[max(held.min() - 1, 0)], axis[min(held.max() + 1, points - 1)])
            for axis, held in zip(axes, np.nonzero(heights > heights.max() - 25), strict=True)
        ]
    integral = simpson(simpson(np.exp(heights - heights.max()), x=axes[1]), x=axes[0])
    return float(heights.max() + np.log(integral / np.ptp(CENTRES) / np.ptp(LOG_WIDTHS)))
