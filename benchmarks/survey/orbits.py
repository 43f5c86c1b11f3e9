"""python -m benchmarks.survey.orbits FILE: the two planets of HD 164922, beside RadVel and NumPyro.

FILE is RadVel's example, 164922_fixed.txt. kilochain searches wide priors; the peers start at its answer.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from benchmarks.process import run_worker
from benchmarks.survey.side_by_side import Case, compare, run_kilochain
from benchmarks.tables import Array

MODEL = """period[2] ~ log_uniform([10, 300], [300, 5000])
k[2] ~ uniform(0, 20)
e[2] ~ beta(0.867, 3.03)
omega[2] ~ angle()
longitude[2] ~ angle()
t_peri = -(longitude - omega) * period / (2 * pi)
offset[tel] ~ normal(0, 10)
jitter[tel] ~ half_normal(5)
velocity = offset[tel] + sum(kepler_rv(t, period, t_peri, e, omega, k))
observe v ~ normal(velocity, sqrt(error^2 + jitter[tel]^2))
"""
RADVEL_RATIO = 20


def read_series(path: Path) -> dict[str, Array]:
    rows = np.genfromtxt(path, names=True, dtype=None, encoding="utf-8", usecols=range(4))
    instrument = np.unique(rows["tel"], return_inverse=True)[1].astype(float)
    time = rows["time"] - rows["time"].mean()
    return {"t": time, "v": rows["mnvel"], "error": rows["errvel"], "tel": instrument}


def eccentric_anomaly(mean: Any, e: Any) -> Any:
    """Newton's method. Only the last step is differentiated, which gives the implicit derivative."""

    def improved(anomaly: Any) -> Any:
        return anomaly - (anomaly - e * jnp.sin(anomaly) - mean) / (1 - e * jnp.cos(anomaly))

    return improved(jax.lax.stop_gradient(improved(improved(mean + e * jnp.sin(mean)))))


def two_planets(table: dict[str, Array]) -> Case:
    t, tel = jnp.asarray(table["t"])[:, None], table["tel"].astype(int)
    instruments = int(tel.max()) + 1

    def free(name: str) -> Any:
        return numpyro.sample(name, dist.ImproperUniform(dist.constraints.real, (), (2,)))

    def model() -> None:
        # The scale lets the first metric suit the periods too.
        period, longitude = jnp.exp(free("log_period") / 100), free("longitude")
        x, y = free("secosw"), free("sesinw")
        k = numpyro.sample("k", dist.Uniform(0, 20).expand([2]))
        offset = numpyro.sample("offset", dist.Normal(0, 10).expand([instruments]))
        jitter = numpyro.sample("jitter", dist.HalfNormal(5).expand([instruments]))
        e, omega = x**2 + y**2, jnp.arctan2(y, x)
        numpyro.factor("e", (-0.133 * jnp.log(e) + 2.03 * jnp.log1p(-e)).sum())
        anomaly = eccentric_anomaly(2 * np.pi * t / period + longitude - omega, e)
        b, cosine = jnp.sqrt(1 - e**2), jnp.cos(anomaly)
        shape = b * jnp.cos(omega) * cosine - jnp.sin(omega) * jnp.sin(anomaly)
        velocity = offset[tel] + (k * b * shape / (1 - e * cosine)).sum(axis=1)
        scale = jnp.sqrt(table["error"] ** 2 + jitter[tel] ** 2)
        numpyro.sample("v", dist.Normal(velocity, scale), obs=table["v"])

    def start(means: dict[str, float]) -> dict[str, Any]:
        def vector(name: str, length: int = 2) -> Array:
            return np.array([means[f"{name}[{i}]"] for i in range(length)])

        return {
            "log_period": 100 * np.log(vector("period")),
            "secosw": np.sqrt(vector("e")) * np.cos(vector("omega")),
            "sesinw": np.sqrt(vector("e")) * np.sin(vector("omega")),
            **{name: vector(name) for name in ("k", "longitude")},
            **{name: vector(name, instruments) for name in ("offset", "jitter")},
        }

    def parameters(sites: dict[str, Any]) -> dict[str, Any]:
        vectors = {name: sites[name] for name in ("k", "offset", "jitter")}
        vectors["period"] = jnp.exp(sites["log_period"] / 100)
        vectors["e"] = sites["secosw"] ** 2 + sites["sesinw"] ** 2
        return {f"{name}[{i}]": x for name, vector in vectors.items() for i, x in enumerate(vector)}

    return Case("two orbits", table, MODEL, model, start, parameters, draws=2000)


def beats_radvel(case: Case, program: Path, cache: Path, steps: int) -> bool:
    result = run_kilochain(case, program, 1, cache)
    own = result["parameters"]
    job = {
        "table": {name: column.tolist() for name, column in case.table.items()},
        "start": {name: each["mean"] for name, each in own.items()},
        "steps": steps,
    }
    peer = run_worker("benchmarks.survey.radvel_worker", job, {}).content["rate"]
    rate = min(each["ess_bulk"] for each in own.values()) / result["seconds"]["inference"]
    print(f"\nkilochain {rate:,.0f} ESS/s, RadVel {peer:,.1f} ESS/s: ratio {rate / peer:,.0f}")
    return bool(rate >= RADVEL_RATIO * peer)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series", type=Path)
    parser.add_argument("--program", type=Path, default=Path("build/kilochain"))
    parser.add_argument("--steps", type=int, default=4000, help="of each of RadVel's ensembles")
    options = parser.parse_args()
    case = two_planets(read_series(options.series))
    with tempfile.TemporaryDirectory() as cache:
        verdicts = [
            compare([case], options.program, Path(cache)),
            beats_radvel(case, options.program, Path(cache), options.steps),
        ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
