"""The cases in NumPyro, sharing no method with kilochain.

Errors are integrated over nodes that the table alone fixes, so that everything about them is
computed once. That is the fastest way to write these models, and holds where no error is far wider
than the population.
"""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.nn import log_sigmoid
from jax.scipy.special import log_ndtr, logsumexp, ndtr
from scipy import stats

from benchmarks.survey.cases import Table, rows_where
from benchmarks.survey.orbits import orbits
from benchmarks.tables import Array


def rule(low: Array, high: Array, nodes: int) -> tuple[Array, Array]:
    """Gauss-Legendre places and weights, indexed by node and row."""
    z, weight = np.polynomial.legendre.leggauss(nodes)
    half = (high - low) / 2
    return low + half * (1 + z[:, None]), half * weight[:, None]


def error_rule(
    x: Array, minus: Array, plus: Array, nodes: int, high: float = np.inf
) -> tuple[Array, Array]:
    """Positive true values on either side of x, weighted by the split normal's density."""
    below = rule(np.maximum(x - 4.5 * minus, 0), x, nodes)
    above = rule(x, np.minimum(x + 4.5 * plus, high), nodes)
    places, weights = (np.concatenate(pair) for pair in zip(below, above, strict=True))
    z = (places - x) / np.where(places > x, plus, minus)
    return np.maximum(places, 1e-9), weights * 2 * stats.norm.pdf(z) / (minus + plus)


def bell(z: Any, sd: Any) -> Any:
    return jnp.exp(-0.5 * (z / sd) ** 2) / (sd * np.sqrt(2 * np.pi))


def truncate(table: Table) -> None:
    w = numpyro.sample("w", dist.Dirichlet(np.full(2, 3.0)))
    mu = numpyro.sample("mu", dist.Normal(0.7, 0.5).expand([2]))
    sigma = numpyro.sample("sigma", dist.LogNormal(-1.5, 0.5))
    x, minus, plus = table["radius"], table["radius_minus"], table["radius_plus"]

    def integral(at: Array, function: Callable[[Any], Any], per_value: bool) -> Any:
        t, weight = error_rule(at, minus, plus, 8)
        mixed = w[0] * function(np.log(t) - mu[0]) + w[1] * function(np.log(t) - mu[1])
        return ((weight / t if per_value else weight) * mixed).sum(axis=0)

    def below(bound: float) -> Any:
        """The measured value is under the bound if the true one is under it plus the error."""
        return integral(np.full_like(x, bound), lambda z: ndtr(z / sigma), per_value=False)

    density = integral(x, lambda z: bell(z, sigma), per_value=True)
    numpyro.factor("rows", jnp.log(density / (below(4) - below(1))).sum())


def measured(table: Table) -> None:
    w = numpyro.sample("w", dist.Dirichlet(np.full(2, 2.0)))
    scale = numpyro.sample("scale", dist.LogNormal(np.log(0.15), 1).expand([2]))
    found, limits = rows_where(table, table["elim"] == 0), table["e"][table["elim"] == 1]
    t, weight = error_rule(found["e"], found["e_minus"], found["e_plus"], 12, high=1)

    def below(e: Any) -> Any:
        return -sum(w[k] * jnp.expm1(-0.5 * (e / scale[k]) ** 2) for k in range(2))

    mixed = sum(w[k] / scale[k] ** 2 * jnp.exp(-0.5 * t**2 / scale[k] ** 2) for k in range(2))
    total = jnp.log((weight * t * mixed).sum(axis=0)).sum() + jnp.log(below(limits)).sum()
    numpyro.factor("rows", total - table["e"].size * jnp.log(below(1.0)))


def censor(table: Table) -> None:
    level = numpyro.sample("level", dist.Normal(0, 3))
    slope = numpyro.sample("slope", dist.Normal(0, 3))
    scatter = numpyro.sample("scatter", dist.HalfNormal(1))
    found, limits = (rows_where(table, table["masslim"] == flag) for flag in (0, 1))

    def residual(rows: Table) -> Any:
        return np.log(rows["mass"]) - level - slope * np.log(rows["radius"])

    numpyro.sample("found", dist.Normal(0, scatter), obs=residual(found))
    numpyro.factor("limits", log_ndtr(residual(limits) / scatter).sum())


def selected(table: Table) -> None:
    mu = numpyro.sample("mu", dist.Normal(0, 1))
    sigma = numpyro.sample("sigma", dist.LogNormal(0, 0.5))
    edge = numpyro.sample("edge", dist.Normal(0, 0.5))
    x, grid = np.log(table["radius"]), np.arange(-4, 12, 0.1)

    def level(at: Array) -> Any:
        return dist.Normal(mu, sigma).log_prob(at) + log_sigmoid(5 * (at - edge))

    numpyro.factor("rows", level(x).sum() - x.size * logsumexp(level(grid)))


def weight(table: Table) -> None:
    w = numpyro.sample("w", dist.Dirichlet(np.full(2, 3.0)))
    mu = numpyro.sample("mu", dist.Normal(1.5, 2).expand([2]))
    sigma = numpyro.sample("sigma", dist.LogNormal(-1, 1).expand([2]))
    mixed = sum(w[k] * bell(np.log(table["radius"]) - mu[k], sigma[k]) for k in range(2))
    numpyro.factor("rows", (table["count"] * jnp.log(mixed)).sum())


def latent(table: Table) -> None:
    knee = numpyro.sample("knee", dist.LogNormal(np.log(2), 0.5))
    knee_mass = numpyro.sample("knee_mass", dist.LogNormal(np.log(6), 1))
    slope = numpyro.sample("slope", dist.Normal(2, 1.5).expand([2]))
    scatter = numpyro.sample("scatter", dist.HalfNormal(1))

    def typical(name: str, rows: Table) -> Any:
        z = numpyro.sample(name, dist.Normal().expand(rows["radius"].shape))
        error = (rows["radius_minus"] + rows["radius_plus"]) / (2 * rows["radius"])
        beyond = np.log(rows["radius"]) + error * z - jnp.log(knee)
        return jnp.log(knee_mass) + jnp.where(beyond < 0, slope[0], slope[1]) * beyond

    found, limits = (rows_where(table, table["masslim"] == flag) for flag in (0, 1))
    t, weight = error_rule(found["mass"], found["mass_minus"], found["mass_plus"], 16)
    density = weight / t * bell(np.log(t) - typical("found", found), scatter)
    numpyro.factor("masses", jnp.log(density.sum(axis=0)).sum())
    z = (np.log(limits["mass"]) - typical("limited", limits)) / scatter
    numpyro.factor("limits", log_ndtr(z).sum())


def groups(table: Table) -> None:
    """Centred, since each star's planets say more of its level than the population does."""
    centre = numpyro.sample("centre", dist.Normal(1, 1))
    spread = numpyro.sample("spread", dist.HalfNormal(1))
    noise = numpyro.sample("noise", dist.HalfNormal(1))
    star = table["star"].astype(int)
    level = numpyro.sample("level", dist.Normal(centre, spread).expand([star.max() + 1]))
    numpyro.sample("rows", dist.Normal(level[star], noise), obs=np.log(table["radius"]))


def clusters(table: Table, noise: Any = (0, 0)) -> None:
    """Written out, since MultivariateNormal would factorise a matrix for each row."""
    stretch = dist.transforms.AffineTransform(-1, 2, dist.constraints.unit_interval)

    def level(k: int, weight: Any) -> Any:
        mu = numpyro.sample(f"mu{k}", dist.Normal(np.array([2.0, 4.0]), 3))
        sd = numpyro.sample(f"sd{k}", dist.LogNormal(-0.5, 1).expand([2]))
        r = numpyro.sample(f"r{k}", dist.TransformedDistribution(dist.Beta(2, 2), stretch))
        xx, yy, xy = sd[0] ** 2 + noise[0], sd[1] ** 2 + noise[1], r * sd[0] * sd[1]
        determinant, dx, dy = xx * yy - xy**2, table["x"] - mu[0], table["y"] - mu[1]
        distance = (yy * dx**2 - 2 * xy * dx * dy + xx * dy**2) / determinant
        return jnp.log(weight) - (jnp.log(determinant) + distance) / 2

    w = numpyro.sample("w", dist.Beta(3, 3))
    numpyro.factor("rows", jnp.logaddexp(level(0, w), level(1, 1 - w)).sum())


def deconvolution(table: Table) -> None:
    clusters(table, (table["ex"] ** 2, table["ey"] ** 2))


MODELS = {
    model.__name__: model
    for model in (
        truncate,
        measured,
        censor,
        selected,
        weight,
        latent,
        groups,
        clusters,
        deconvolution,
        orbits,
    )
}
