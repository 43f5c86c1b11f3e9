"""Models for simulation-based calibration: parameters from the prior, then a table from them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.calibration.exact import Array


@dataclass(frozen=True)
class Simulation:
    model: str
    table: dict[str, Array]
    truths: dict[str, float]


def normal(random: np.random.Generator) -> Simulation:
    mu, sigma = random.normal(0, 3), abs(random.normal(0, 2))
    model = """mu ~ normal(0, 3)
        sigma ~ half_normal(2)
        observe y ~ normal(mu, sigma)"""
    return Simulation(model, {"y": random.normal(mu, sigma, 8)}, {"mu": mu, "sigma": sigma})


def outliers(random: np.random.Generator) -> Simulation:
    w, theta, sigma = random.beta(1, 4), random.normal(0, 10), random.lognormal(-2, 1.5)
    wild = random.random(20) < w
    y = np.where(wild, random.normal(0, 30, 20), random.normal(theta, sigma, 20))
    model = """w ~ beta(1, 4)
        theta ~ normal(0, 10)
        sigma ~ lognormal(-2, 1.5)
        observe y ~ mixture([1 - w, w], normal(theta, sigma), normal(0, 30))"""
    return Simulation(model, {"y": y}, {"w": w, "theta": theta, "sigma": sigma})


def three_components(random: np.random.Generator) -> Simulation:
    """Judged on quantities that no labelling changes."""
    w, mu, sigma = random.dirichlet([2] * 3), random.normal(0, 4, 3), random.lognormal(-0.5, 0.5, 3)
    labels = random.choice(3, 60, p=w)
    model = """w[3] ~ dirichlet(2)
        mu[3] ~ normal(0, 4)
        sigma[3] ~ lognormal(-0.5, 0.5)
        lowest = min(mu)
        middle = sum(mu) - min(mu) - max(mu)
        overall = sum(w * mu)
        heaviest = max(w)
        narrowest = min(sigma)
        observe y ~ mixture(w, normal(mu, sigma))"""
    truths = {
        "lowest": mu.min(),
        "middle": float(np.median(mu)),
        "overall": w @ mu,
        "heaviest": w.max(),
        "narrowest": sigma.min(),
    }
    return Simulation(model, {"y": random.normal(mu[labels], sigma[labels])}, truths)


SIMULATIONS: dict[str, Callable[[np.random.Generator], Simulation]] = {
    "normal": normal,
    "outliers": outliers,
    "three components": three_components,
}
