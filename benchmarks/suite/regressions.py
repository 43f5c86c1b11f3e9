"""Regressions on predictors that are correlated, uncentred and in different units."""

from typing import Any

import numpy as np

from benchmarks.mcmc.problem import Maths
from benchmarks.suite.case import Block, Case, half_normal, normal
from benchmarks.tables import Array


class Design:
    def __init__(self, rows: int, predictors: int) -> None:
        self.rng = rng = np.random.default_rng([rows, predictors])
        shared = rng.normal(size=(rows, 2)) @ rng.normal(size=(2, predictors))
        units = np.exp(rng.normal(size=predictors))
        self.x = (rng.normal(size=(rows, predictors)) + 0.7 * shared + 1) * units
        line = self.x @ (rng.normal(size=predictors) / units)
        self.line: Array = (line - line.mean()) / line.std()
        self.blocks = [Block("a"), Block("b", predictors)]
        self.columns = {f"x{i}": self.x[:, i] for i in range(predictors)}
        self.text = (
            f"a ~ normal(0, 10)\nb[{predictors}] ~ normal(0, 5)\n"
            f"line = a + sum(b * [{', '.join(self.columns)}])\n"
        )

    def line_and_prior(self, m: Maths, a: Any, b: Any) -> tuple[Any, Any]:
        return a + b @ m.array(self.x.T.copy()), normal(a, 10) + normal(b, 5)


def linear(rows: int, predictors: int) -> Case:
    design = Design(rows, predictors)
    y = design.line + 0.6 * design.rng.normal(size=rows)

    def log_density(m: Maths, a: Any, b: Any, log_sigma: Any) -> Any:
        line, prior = design.line_and_prior(m, a, b)
        misfit = normal(m.array(y) - line, 1) * m.exp(-2 * log_sigma)
        return prior + half_normal(m, log_sigma, 3) + misfit - rows * log_sigma

    model = design.text + "sigma ~ half_normal(3)\nobserve y ~ normal(line, sigma)"
    blocks = [*design.blocks, Block("sigma", kind="positive")]
    return Case({**design.columns, "y": y}, model, blocks, log_density)


def robust(rows: int, predictors: int) -> Case:
    design = Design(rows, predictors)
    y = design.line + 0.5 * design.rng.standard_t(4, size=rows)

    def log_density(m: Maths, a: Any, b: Any, log_sigma: Any, log_nu: Any) -> Any:
        line, prior = design.line_and_prior(m, a, b)
        nu = m.exp(log_nu)
        tails = m.log(1 + (m.array(y) - line) ** 2 * m.exp(-2 * log_sigma - log_nu)).sum()
        each = m.log_gamma((nu + 1) / 2) - m.log_gamma(nu / 2) - log_nu / 2 - log_sigma
        prior += half_normal(m, log_sigma, 3) + 2 * log_nu - 0.1 * nu
        return prior + rows * each - (nu + 1) / 2 * tails

    model = design.text + (
        "sigma ~ half_normal(3)\nnu ~ gamma(2, 0.1)\nobserve y ~ student_t(nu, line, sigma)"
    )
    blocks = [*design.blocks, Block("sigma", kind="positive"), Block("nu", kind="positive")]
    return Case({**design.columns, "y": y}, model, blocks, log_density)


def logistic(rows: int, predictors: int) -> Case:
    design = Design(rows, predictors)
    y = design.rng.binomial(1, 1 / (1 + np.exp(-1.5 * design.line)))

    def log_density(m: Maths, a: Any, b: Any) -> Any:
        line, prior = design.line_and_prior(m, a, b)
        return prior - m.softplus(m.array(1.0 - 2 * y) * line).sum()

    model = design.text + "observe y ~ bernoulli(logistic(line))"
    return Case({**design.columns, "y": y}, model, design.blocks, log_density)


def poisson(rows: int, predictors: int) -> Case:
    design = Design(rows, predictors)
    y = design.rng.poisson(np.exp(1 + 0.7 * design.line))

    def log_density(m: Maths, a: Any, b: Any) -> Any:
        line, prior = design.line_and_prior(m, a, b)
        return prior + (m.array(1.0 * y) * line - m.exp(line)).sum()

    model = design.text + "observe y ~ poisson(exp(line))"
    return Case({**design.columns, "y": y}, model, design.blocks, log_density)


def growth(rows: int) -> Case:
    """A curve that levels off, whose three parameters lie along a bent ridge."""
    rng = np.random.default_rng(rows)
    age = rng.uniform(1, 30, rows)
    y = 2.6 - np.exp(-0.14 * age) + 0.1 * rng.normal(size=rows)

    def log_density(m: Maths, top: Any, rise: Any, log_rate: Any, log_sigma: Any) -> Any:
        curve = top - rise * m.exp(-m.exp(log_rate) * m.array(age))
        prior = normal(top, 10) + normal(rise, 10) + normal(log_rate + 2, 1)
        misfit = normal(m.array(y) - curve, 1) * m.exp(-2 * log_sigma)
        return prior + half_normal(m, log_sigma, 1) + misfit - rows * log_sigma

    model = """top ~ normal(0, 10)
        rise ~ normal(0, 10)
        rate ~ lognormal(-2, 1)
        sigma ~ half_normal(1)
        observe y ~ normal(top - rise * exp(-rate * age), sigma)"""
    positive = [Block(name, kind="positive") for name in ("rate", "sigma")]
    return Case({"age": age, "y": y}, model, [Block("top"), Block("rise"), *positive], log_density)
