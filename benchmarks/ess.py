"""Bulk effective sample size (Vehtari et al. 2021), with NumPy and SciPy alone."""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from benchmarks.tables import Array


def bulk_ess(draws: Array) -> float:
    """The ESS of rank-normalised split chains; `draws` is indexed by chain and draw."""
    half = draws.shape[1] // 2
    split = np.concatenate([draws[:, :half], draws[:, -half:]])
    scores = ndtri((rankdata(split).reshape(split.shape) - 0.375) / (split.size + 0.25))
    time = _autocorrelation_time(_autocorrelation(scores))
    return float(split.size / max(time, 1 / np.log10(split.size)))


def _autocorrelation(chains: Array) -> Array:
    """Pooled over chains, and raised by any disagreement between them."""
    length = chains.shape[1]
    means = chains.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(chains - means, 2 * length)) ** 2
    covariance = np.fft.irfft(power.mean(axis=0))[:length] / length
    within = covariance[0] * length / (length - 1)
    rho: Array = 1 - (within - covariance) / (covariance[0] + means.var(ddof=1))
    rho[0] = 1
    return rho


def _autocorrelation_time(rho: Array) -> float:
    """Geyer's initial monotone sequence, plus the next even lag where that is positive."""
    pairs = rho[: (rho.size - 1) // 2 * 2].reshape(-1, 2).sum(axis=1)
    negative = np.flatnonzero(pairs <= 0)
    stop = negative[0] if negative.size else pairs.size - 1
    return float(2 * np.minimum.accumulate(pairs[:stop]).sum() - 1 + max(rho[2 * stop], 0))
