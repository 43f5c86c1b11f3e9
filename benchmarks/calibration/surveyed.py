"""Simulations of errors, cuts, limits, selection, weights and latent values."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from benchmarks.calibration.exact import Array
from benchmarks.calibration.simulated import Simulation


def measure(random: np.random.Generator, truth: Array, minus: Array, plus: Array) -> Array:
    """The truth lies above the result with sd `plus`, and below it with sd `minus`."""
    above = random.random(truth.size) < plus / (minus + plus)
    result: Array = truth + np.abs(random.normal(size=truth.size)) * np.where(above, -plus, minus)
    return result


def first_kept(draw: Callable[[], Array], keeps: Callable[[Array], NDArray[np.bool_]]) -> Array:
    """Each row's first draw that is kept."""
    values = draw()
    waiting = np.logical_not(keeps(values))
    while waiting.any():
        values = np.where(waiting, draw(), values)
        waiting &= np.logical_not(keeps(values))
    return values


def errors(random: np.random.Generator) -> Simulation:
    """From a thirtieth of the population's width to ten times it."""
    mu, sigma = random.normal(0, 0.5), random.lognormal(-1, 0.5)
    plus = np.exp(random.uniform(-4.5, 1.5, 30))
    minus = plus * np.exp(random.uniform(-1, 1, 30))
    y = measure(random, random.lognormal(mu, sigma, 30), minus, plus)
    model = """mu ~ normal(0, 0.5)
        sigma ~ lognormal(-1, 0.5)
        observe y ~ measured(lognormal(mu, sigma), minus, plus)"""
    return Simulation(model, {"y": y, "minus": -minus, "plus": plus}, {"mu": mu, "sigma": sigma})


def truncated_mixture(random: np.random.Generator) -> Simulation:
    w, mu, sigma = random.beta(3, 3), random.normal(0.6, 0.4, 2), random.lognormal(-1.5, 0.3)
    error = random.uniform(0.02, 0.6, 30)

    def draw() -> Array:
        truth = random.lognormal(np.where(random.random(30) < w, mu[1], mu[0]), sigma)
        return measure(random, truth, error, error)

    model = """w ~ beta(3, 3)
        mu[2] ~ normal(0.6, 0.4)
        sigma ~ lognormal(-1.5, 0.3)
        lowest = min(mu)
        overall = (1 - w) * mu[0] + w * mu[1]
        observe y ~ truncate(measured(mixture([1 - w, w], lognormal(mu, sigma)), error), 1, 4)"""
    table = {"y": first_kept(draw, lambda y: (y >= 1) & (y <= 4)), "error": error}
    truths = {"lowest": mu.min(), "overall": (1 - w) * mu[0] + w * mu[1], "sigma": sigma}
    return Simulation(model, table, truths)


def limits(random: np.random.Generator) -> Simulation:
    """Half of the rows only say on which side of a threshold the truth lies, and have no error."""
    shape, rate = random.lognormal(1, 0.5), random.lognormal(0, 0.5)
    truth, threshold = random.gamma(shape, 1 / rate, 24), random.uniform(0.5, 6, 24)
    flag = np.where(np.arange(24) < 12, np.sign(threshold - truth), 0)
    y = np.where(flag != 0, threshold, truth + random.normal(0, 0.5, 24))
    model = """shape ~ lognormal(1, 0.5)
        rate ~ lognormal(0, 0.5)
        observe y ~ censor(measured(gamma(shape, rate), error), flag)"""
    table = {"y": y, "error": np.where(flag != 0, np.nan, 0.5), "flag": flag}
    return Simulation(model, table, {"shape": shape, "rate": rate})


def selection(random: np.random.Generator) -> Simulation:
    """A flux limit, which depends on each row's distance."""
    mu, sigma, edge = random.normal(0, 0.5), random.lognormal(-0.5, 0.3), random.normal(0, 0.3)
    distance = random.uniform(0.5, 1.5, 30)
    y = first_kept(
        lambda: random.lognormal(mu, sigma, 30),
        lambda y: random.logistic(size=30) < 4 * (np.log(y / distance**2) - edge),
    )
    model = """mu ~ normal(0, 0.5)
        sigma ~ lognormal(-0.5, 0.3)
        edge ~ normal(0, 0.3)
        observe y ~ selected(lognormal(mu, sigma), logistic(4 * (log(y / distance^2) - edge)))"""
    truths = {"mu": mu, "sigma": sigma, "edge": edge}
    return Simulation(model, {"y": y, "distance": distance}, truths)


def weights(random: np.random.Generator) -> Simulation:
    """A frequency table of counts that have lost their zeros."""
    rate = random.gamma(3, 1 / 2)
    counts = first_kept(lambda: random.poisson(rate, 40).astype(float), lambda k: k > 0)
    k, n = np.unique(counts, return_counts=True)
    model = """rate ~ gamma(3, 2)
        observe k ~ truncate(poisson(rate), 1, inf) weight n"""
    return Simulation(model, {"k": k, "n": n.astype(float)}, {"rate": rate})


def latent_values(random: np.random.Generator) -> Simulation:
    """A line with errors on both axes."""
    spread, slope, scatter = random.lognormal(0, 0.3), random.normal(), random.lognormal(-0.5, 0.3)
    truth, error = random.normal(0, spread, 120), random.uniform(0.1, 0.6, 120)
    model = """spread ~ lognormal(0, 0.3)
        slope ~ normal(0, 1)
        scatter ~ lognormal(-0.5, 0.3)
        t[row] ~ normal(0, spread)
        observe x ~ normal(t, error)
        observe y ~ normal(slope * t, scatter)"""
    x, y = random.normal(truth, error), random.normal(slope * truth, scatter)
    truths = {"spread": spread, "slope": slope, "scatter": scatter, "t[7]": truth[7]}
    return Simulation(model, {"x": x, "error": error, "y": y}, truths)


def group_effects(random: np.random.Generator) -> Simulation:
    spread, noise = abs(random.normal()), random.lognormal(0, 0.3)
    effect, group = random.normal(0, spread, 120), np.repeat(range(120), 2 + np.arange(120) % 4)
    model = """spread ~ half_normal(1)
        noise ~ lognormal(0, 0.3)
        effect[group] ~ normal(0, spread)
        observe y ~ normal(effect, noise)"""
    table = {"group": group.astype(float), "y": random.normal(effect[group], noise)}
    return Simulation(model, table, {"spread": spread, "noise": noise, "effect[7]": effect[7]})


SURVEY_SIMULATIONS: dict[str, Callable[[np.random.Generator], Simulation]] = {
    "errors": errors,
    "truncated mixture": truncated_mixture,
    "limits": limits,
    "selection": selection,
    "weights": weights,
    "latent values": latent_values,
    "group effects": group_effects,
}
