"""python -m benchmarks.survey.clusters: two bivariate normals, with and without errors."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from benchmarks.survey.side_by_side import Case, compare
from benchmarks.tables import Array

MODEL = """w ~ beta(3, 3)
mu0[2] ~ normal({centre}, {width})
mu1[2] ~ normal({centre}, {width})
sd0[2] ~ lognormal(log({width}), 1)
sd1[2] ~ lognormal(log({width}), 1)
r0 ~ lkj(2)
r1 ~ lkj(2)
observe [x, y] ~ {law}
"""
MIXTURE = "mixture([w, 1 - w], multi_normal(mu0, sd0, r0), multi_normal(mu1, sd1, r1))"


def two_clusters(name: str, table: dict[str, Array], draws: int) -> Case:
    """The table has x and y, and perhaps their errors ex and ey."""
    centre = np.array([table["x"].mean(), table["y"].mean()])
    width = np.array([table["x"].std(), table["y"].std()])
    x, y = jnp.asarray(table["x"]), jnp.asarray(table["y"])
    noise_x, noise_y = (jnp.square(table.get(error, 0.0)) for error in ("ex", "ey"))

    def level(weight: Any, mu: Any, sd: Any, r: Any) -> Any:
        """Written out, since NumPyro's MultivariateNormal would factorise a matrix for each row."""
        xx, yy, xy = sd[0] ** 2 + noise_x, sd[1] ** 2 + noise_y, r * sd[0] * sd[1]
        determinant, dx, dy = xx * yy - xy**2, x - mu[0], y - mu[1]
        distance = (yy * dx**2 - 2 * xy * dx * dy + xx * dy**2) / determinant
        return jnp.log(weight) - (jnp.log(determinant) + distance) / 2

    def model() -> None:
        w = numpyro.sample("w", dist.Beta(3, 3))
        mu = numpyro.sample("mu", dist.Normal(centre, width).expand([2, 2]))
        sd = numpyro.sample("sd", dist.LogNormal(np.log(width), 1).expand([2, 2]))
        r = 2 * numpyro.sample("unit_r", dist.Beta(2, 2).expand([2])) - 1
        levels = level(w, mu[0], sd[0], r[0]), level(1 - w, mu[1], sd[1], r[1])
        numpyro.factor("rows", jnp.logaddexp(*levels).sum())

    def start(means: dict[str, float]) -> dict[str, Any]:
        sites = {
            site: np.array([[means[f"{site}{k}[{i}]"] for i in (0, 1)] for k in (0, 1)])
            for site in ("mu", "sd")
        }
        return {**sites, "w": means["w"], "unit_r": (np.array([means["r0"], means["r1"]]) + 1) / 2}

    def parameters(sites: dict[str, Any]) -> dict[str, Any]:
        named = {"w": sites["w"]}
        for k in (0, 1):
            named[f"r{k}"] = 2 * sites["unit_r"][k] - 1
            named |= {f"{s}{k}[{i}]": sites[s][k, i] for s in ("mu", "sd") for i in (0, 1)}
        return named

    law = f"measured({MIXTURE}, [ex, ey])" if "ex" in table else MIXTURE
    text = MODEL.format(centre=centre.tolist(), width=width.tolist(), law=law)
    return Case(name, table, text, model, start, parameters, draws)


def geyser(path: Path) -> Case:
    rows = np.genfromtxt(path, delimiter=",", names=True)
    return two_clusters("Old Faithful", {"x": rows["duration"], "y": rows["waiting"]}, 6000)


def planets(path: Path) -> Case:
    """The logarithms of the radii under 4 and of their periods, under 100 d."""
    rows = np.genfromtxt(path, delimiter=",", names=True)
    rows = rows[(rows["gdir_prad"] < 4) & (rows["koi_period"] < 100)]
    rows = rows[np.isfinite(rows["gdir_prad_err1"] + rows["koi_period_err1"])]
    table = {}
    for axis, column in (("x", "gdir_prad"), ("y", "koi_period")):
        table[axis] = np.log(rows[column])
        table["e" + axis] = rows[column + "_err1"] / rows[column]
    return two_clusters("Kepler planets, with errors", table, 3000)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/kilochain"))
    parser.add_argument("--geyser", type=geyser, metavar="CSV", help="Old Faithful's eruptions")
    parser.add_argument(
        "--planets", type=planets, metavar="CSV", help="the California-Kepler table"
    )
    options = parser.parse_args()
    cases = [case for case in (options.geyser, options.planets) if case]
    if not cases:
        parser.error("give at least one table")
    with tempfile.TemporaryDirectory() as cache:
        return 0 if compare(cases, options.program, Path(cache)) else 1


if __name__ == "__main__":
    sys.exit(main())
