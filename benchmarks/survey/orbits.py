"""The two planets of HD 164922 in NumPyro, in the basis that suits it."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from benchmarks.survey.cases import Table


def eccentric_anomaly(mean: Any, e: Any) -> Any:
    """Newton's method. Differentiating the last step alone gives the implicit derivative."""

    def improved(anomaly: Any) -> Any:
        return anomaly - (anomaly - e * jnp.sin(anomaly) - mean) / (1 - e * jnp.cos(anomaly))

    return improved(jax.lax.stop_gradient(improved(improved(mean + e * jnp.sin(mean)))))


def orbits(table: Table) -> None:
    def free(name: str) -> Any:
        return numpyro.sample(name, dist.ImproperUniform(dist.constraints.real, (), (2,)))

    tel = table["tel"].astype(int)
    period, longitude = jnp.exp(free("log_period") / 100), free("longitude")
    x, y = free("secosw"), free("sesinw")
    k = numpyro.sample("k", dist.Uniform(0, 20).expand([2]))
    offset = numpyro.sample("offset", dist.Normal(0, 10).expand([tel.max() + 1]))
    jitter = numpyro.sample("jitter", dist.HalfNormal(5).expand([tel.max() + 1]))
    e, omega = x**2 + y**2, jnp.arctan2(y, x)
    numpyro.factor("e", (-0.133 * jnp.log(e) + 2.03 * jnp.log1p(-e)).sum())
    velocity = offset[tel]
    for i in (0, 1):
        anomaly = eccentric_anomaly(
            2 * np.pi * table["t"] / period[i] + longitude[i] - omega[i], e[i]
        )
        b, cosine = jnp.sqrt(1 - e[i] ** 2), jnp.cos(anomaly)
        shape = b * jnp.cos(omega[i]) * cosine - jnp.sin(omega[i]) * jnp.sin(anomaly)
        velocity += k[i] * b * shape / (1 - e[i] * cosine)
    scale = jnp.sqrt(table["error"] ** 2 + jitter[tel] ** 2)
    numpyro.sample("v", dist.Normal(velocity, scale), obs=table["v"])
