"""Group-level effects. The peers get the non-centred form, unless the groups' data are strong."""

from typing import Any

import numpy as np

from benchmarks.mcmc.problem import Maths
from benchmarks.suite.case import Block, Case, half_normal, normal

POPULATION = "mu ~ normal(0, 5)\ntau ~ half_normal(5)\nlevel[g] ~ normal(mu, tau)\n"
SHARED = [Block("mu"), Block("tau", kind="positive")]


class Groups:
    """Of very unequal sizes, with a predictor that varies within them."""

    def __init__(self, rows: int, count: int, spread: float, centred: bool) -> None:
        self.rng = rng = np.random.default_rng([rows, count])
        sizes = 1 + rng.multinomial(rows - count, rng.dirichlet(np.ones(count)))
        self.g = np.repeat(np.arange(count), sizes)
        self.x = rng.normal(1, 1, rows)
        self.line = rng.normal(0.5, spread, count)[self.g] - 0.4 * self.x
        self.centred = centred
        self.blocks = [*SHARED, Block("b"), Block("level", count, "real" if centred else "hidden")]
        self.text = POPULATION + "b ~ normal(0, 5)\nline = level + b * x\n"

    def line_and_prior(self, m: Maths, mu: Any, log_tau: Any, b: Any, own: Any) -> tuple[Any, Any]:
        prior = normal(mu, 5) + half_normal(m, log_tau, 5) + normal(b, 5)
        if self.centred:
            count = int(self.g[-1]) + 1
            prior += normal((own - mu) * m.exp(-log_tau), 1) - count * log_tau
            return own[self.g] + b * m.array(self.x), prior
        return (mu + m.exp(log_tau) * own)[self.g] + b * m.array(self.x), prior + normal(own, 1)


def funnel(count: int) -> Case:
    """One noisy estimate for each group."""
    rng = np.random.default_rng(count)
    error = rng.uniform(9, 18, count)
    y = rng.normal(5, np.hypot(3, error))

    def log_density(m: Maths, mu: Any, log_tau: Any, z: Any) -> Any:
        misfit = (m.array(y) - mu - m.exp(log_tau) * z) * m.array(1 / error)
        return normal(mu, 5) + half_normal(m, log_tau, 5) + normal(z, 1) + normal(misfit, 1)

    table = {"g": np.arange(count), "y": y, "error": error}
    model = POPULATION + "observe y ~ normal(level, error)"
    return Case(table, model, [*SHARED, Block("level", count, "hidden")], log_density)


def linear(rows: int, count: int) -> Case:
    groups = Groups(rows, count, 0.3, centred=False)
    y = groups.line + 0.75 * groups.rng.normal(size=rows)

    def log_density(m: Maths, log_sigma: Any, *rest: Any) -> Any:
        line, prior = groups.line_and_prior(m, *rest)
        misfit = normal(m.array(y) - line, 1) * m.exp(-2 * log_sigma)
        return prior + half_normal(m, log_sigma, 3) + misfit - rows * log_sigma

    model = groups.text + "sigma ~ half_normal(3)\nobserve y ~ normal(line, sigma)"
    blocks = [Block("sigma", kind="positive"), *groups.blocks]
    return Case({"g": groups.g, "x": groups.x, "y": y}, model, blocks, log_density)


def logistic(rows: int, count: int) -> Case:
    groups = Groups(rows, count, 1, centred=True)
    y = groups.rng.binomial(1, 1 / (1 + np.exp(-groups.line)))

    def log_density(m: Maths, *coordinates: Any) -> Any:
        line, prior = groups.line_and_prior(m, *coordinates)
        return prior - m.softplus(m.array(1.0 - 2 * y) * line).sum()

    model = groups.text + "observe y ~ bernoulli(logistic(line))"
    return Case({"g": groups.g, "x": groups.x, "y": y}, model, groups.blocks, log_density)


def poisson(rows: int, count: int) -> Case:
    groups = Groups(rows, count, 0.8, centred=True)
    y = groups.rng.poisson(np.exp(groups.line))

    def log_density(m: Maths, *coordinates: Any) -> Any:
        line, prior = groups.line_and_prior(m, *coordinates)
        return prior + (m.array(1.0 * y) * line - m.exp(line)).sum()

    model = groups.text + "observe y ~ poisson(exp(line))"
    return Case({"g": groups.g, "x": groups.x, "y": y}, model, groups.blocks, log_density)


def crossed(people: int, items: int) -> Case:
    """Everybody answers every item of a test."""
    rng = np.random.default_rng([people, items])
    person, item = np.divmod(np.arange(people * items), items)
    edge = rng.normal(0, 1.2, people)[person] - rng.normal(0, 1, items)[item]
    y = rng.binomial(1, 1 / (1 + np.exp(-edge)))

    def log_density(m: Maths, log_tau: Any, hardness: Any, skill: Any) -> Any:
        prior = half_normal(m, log_tau, 5) + normal(hardness, 2) - people * log_tau
        signs = m.array((1.0 - 2 * y).reshape(people, items))
        rows = m.softplus(signs * (skill[:, None] - hardness[None, :])).sum()
        return prior + normal(skill * m.exp(-log_tau), 1) - rows

    model = """tau ~ half_normal(5)
        hardness[item] ~ normal(0, 2)
        skill[person] ~ normal(0, tau)
        observe y ~ bernoulli(logistic(skill - hardness))"""
    blocks = [Block("tau", kind="positive"), Block("hardness", items), Block("skill", people)]
    return Case({"person": person, "item": item, "y": y}, model, blocks, log_density)
