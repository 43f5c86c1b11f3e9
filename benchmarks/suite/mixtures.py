"""Normal mixtures whose neighbouring components are four to six widths apart."""

from typing import Any

import numpy as np

from benchmarks.mcmc.problem import Maths
from benchmarks.suite.case import Block, Case, normal


def normals(rows: int, count: int) -> Case:
    rng = np.random.default_rng([rows, count])
    centres = np.cumsum(rng.uniform(4, 6, count))
    label = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 20)))
    y = rng.normal(centres - centres.mean(), rng.uniform(0.7, 1.1, count), (rows, count))
    y = y[np.arange(rows), label]

    def log_density(m: Maths, log_weights: Any, mu: Any, log_sigma: Any) -> Any:
        """A narrow prior pins the sum of the weights, which the rest leaves free."""
        total = m.exp(log_weights).sum()
        heights, precisions = m.exp(log_weights - log_sigma) / total, m.exp(-log_sigma)
        z = (m.array(y)[None, :] - mu[:, None]) * precisions[:, None]
        likelihood = m.log((heights[:, None] * m.exp(-0.5 * z * z)).sum(axis=0)).sum()
        weights = (3 * (log_weights - m.log(total))).sum() + normal(m.log(total), rows**-0.5)
        return likelihood + weights + normal(mu, 3 * count) + normal(log_sigma, 0.5)

    model = f"""w[{count}] ~ dirichlet(3)
        mu[{count}] ~ normal(0, {3 * count})
        sigma[{count}] ~ lognormal(0, 0.5)
        observe y ~ mixture(w, normal(mu, sigma))"""
    blocks = [Block("w", count, "weights"), Block("mu", count), Block("sigma", count, "positive")]
    return Case({"y": y}, model, blocks, log_density)
