"""Store small sets of draws beside what arviz-stats and SciPy make of them.

Needs `pip install arviz-stats`. Each file holds the shape (chains, draws, superchains), then a
"name value" line per statistic, then the word "draws" and a line per chain.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from arviz_stats.base import array_stats
from numpy.typing import NDArray
from scipy import stats

Draws = NDArray[np.float64]
PERCENTS = (2.5, 16, 50, 84, 97.5)


def autoregression(rng: np.random.Generator, chains: int, length: int, rho: float) -> Draws:
    """Stationary chains with unit variance and lag-one correlation `rho`."""
    draws = rng.normal(size=(chains, length))
    for step in range(1, length):
        draws[:, step] = rho * draws[:, step - 1] + np.sqrt(1 - rho**2) * draws[:, step]
    return draws


def with_rejections(rng: np.random.Generator, draws: Draws, rate: float) -> Draws:
    """Repeat each draw's predecessor with probability `rate`."""
    steps = np.where(rng.random(draws.shape) < rate, 0, np.arange(draws.shape[1]))
    return np.take_along_axis(draws, np.maximum.accumulate(steps, axis=1), axis=1)


def cases(rng: np.random.Generator) -> Iterator[tuple[str, Draws, int]]:
    """Yield each case's name, draws and number of superchains."""
    yield "rejections", with_rejections(rng, autoregression(rng, 8, 50, 0.2), 0.15), 4
    yield "odd_length", autoregression(rng, 6, 41, 0.5), 3
    yield "ties", np.round(2 * autoregression(rng, 4, 75, 0.4)), 2
    yield "zero_or_one", 1.0 * (autoregression(rng, 4, 80, 0.6) > 0.7), 2
    yield "even_split", rng.permutation(np.arange(120) % 2.0).reshape(4, 30), 2
    yield "antithetic", autoregression(rng, 4, 100, -0.8), 2
    yield "mildly_antithetic", autoregression(rng, 4, 100, -0.3), 2
    yield "sticky", autoregression(rng, 4, 400, 0.995), 2
    yield "four_draws", autoregression(rng, 32, 4, 0.3), 8
    yield "seven_draws", autoregression(rng, 32, 7, 0.3), 4
    yield "twelve_draws", autoregression(rng, 32, 12, 0.7), 4
    yield "one_chain", autoregression(rng, 1, 201, 0.5), 1
    yield "heavy_tails", rng.standard_cauchy((4, 60)) ** 3, 4
    yield "apart", autoregression(rng, 8, 30, 0.2) + np.repeat([0, 0.5], 4)[:, None], 2
    yield "unequal_scales", autoregression(rng, 8, 30, 0.2) * np.repeat([1, 4], 4)[:, None], 2


def nested_p_value(draws: Draws, superchains: int) -> float:
    """One-way analysis of variance of the chains' mean normal scores."""
    half = draws.shape[1] // 2
    kept = np.hstack((draws[:, :half], draws[:, -half:]))
    scores = stats.norm.ppf((stats.rankdata(kept) - 3 / 8) / (kept.size + 1 / 4))
    means = scores.reshape(kept.shape).mean(axis=1)
    return float(stats.f_oneway(*means.reshape(superchains, -1)).pvalue)


def statistics(draws: Draws, superchains: int) -> dict[str, float]:
    """The reference values, with NaN where there is none."""
    size = len(draws) // superchains
    ids = np.repeat(np.arange(superchains), size)
    nested = superchains > 1
    return {
        "mean": draws.mean(),
        "sd": draws.std(ddof=1),
        **{f"q{percent}": np.percentile(draws, percent) for percent in PERCENTS},
        "mcse": array_stats.mcse(draws, method="mean"),
        "ess_bulk": array_stats.ess(draws, method="bulk"),
        "ess_tail": array_stats.ess(draws, method="tail", prob=0.05),
        "rhat": array_stats.rhat(draws, method="rank"),
        "nested_rhat": array_stats.rhat_nested(draws, ids, method="rank") if nested else np.nan,
        "nested_p_value": nested_p_value(draws, superchains) if nested and size > 1 else np.nan,
    }


def main() -> None:
    """Rewrite every fixture."""
    folder = Path(__file__).with_name("fixtures")
    for name, exact, superchains in cases(np.random.default_rng(1)):
        chains = [" ".join(f"{value:.5g}" for value in chain) for chain in exact]
        draws = np.loadtxt(chains, ndmin=2)
        values = [f"{key} {value:.12g}" for key, value in statistics(draws, superchains).items()]
        shape = f"{draws.shape[0]} {draws.shape[1]} {superchains}"
        (folder / f"{name}.txt").write_text("\n".join([shape, *values, "draws", *chains, ""]))


if __name__ == "__main__":
    main()
