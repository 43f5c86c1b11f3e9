"""Each case's table, cut from data/, and its model in kilochain's language."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.tables import ROOT, Array

Table = dict[str, Array]


@dataclass(frozen=True)
class Case:
    table: Callable[[], Table]
    model: str
    # The quantities that NumPyro samples, if they are not the model's own parameters.
    sites: tuple[str, ...] = ()


def read(name: str) -> Table:
    """Blanks are NaN. A planet's name gives way to the number of its star."""
    with (ROOT / "data" / f"{name}.csv").open() as file:
        rows = list(csv.DictReader(file))
    stars = [row.pop("name").rpartition(" ")[0] for row in rows]
    table = {key: np.array([float(row[key] or "nan") for row in rows]) for key in rows[0]}
    return {**table, "star": np.unique(stars, return_inverse=True)[1].astype(float)}


def rows_where(table: Table, keep: NDArray[np.bool_] | NDArray[np.intp]) -> Table:
    return {key: column[keep] for key, column in table.items()}


def has_bars(table: Table, column: str) -> NDArray[np.bool_]:
    """Errors on both sides, or a limit."""
    bars = (table[f"{column}_minus"] > 0) & (table[f"{column}_plus"] > 0)
    keep: NDArray[np.bool_] = bars | (table[f"{column}lim"] != 0)
    return keep


def small_radii() -> Table:
    table = read("planets")
    precise = np.maximum(table["radius_minus"], table["radius_plus"]) < 0.2
    return rows_where(table, precise & (table["radius"] >= 1) & (table["radius"] <= 4))


def eccentricities() -> Table:
    table = read("eccentricities")
    return rows_where(table, has_bars(table, "e"))


def masses() -> Table:
    table = read("masses")
    return rows_where(table, has_bars(table, "mass") & (table["radius"] < 8))


def radius_frequencies() -> Table:
    radius, count = np.unique(read("planets")["radius"].round(2), return_counts=True)
    return {"radius": radius, "count": count.astype(float)}


def radius_and_mass() -> Table:
    """The logarithms of both, where they are measured, with their errors."""
    table = read("masses")
    table = rows_where(table, has_bars(table, "mass") & (table["masslim"] == 0))
    plane = {}
    for axis, name in (("x", "radius"), ("y", "mass")):
        plane[axis] = np.log(table[name])
        plane[f"e{axis}"] = (table[f"{name}_minus"] + table[f"{name}_plus"]) / 2 / table[name]
    return rows_where(plane, np.isfinite(plane["ex"]))


def two_clusters(law: str) -> str:
    """`law` has {} for the mixture."""
    priors = "".join(
        f"mu{k}[2] ~ normal([2, 4], 3)\nsd{k}[2] ~ lognormal(-0.5, 1)\nr{k} ~ lkj(2)\n"
        for k in (0, 1)
    )
    mixture = "mixture([w, 1 - w], multi_normal(mu0, sd0, r0), multi_normal(mu1, sd1, r1))"
    return f"w ~ beta(3, 3)\n{priors}observe [x, y] ~ {law.format(mixture)}"


def velocities() -> Table:
    """HD 164922 (Fulton et al. 2016), as RadVel ships it."""
    path = Path(import_module("radvel").DATADIR, "164922_fixed.txt")
    rows = np.genfromtxt(path, names=True, dtype=None, encoding="utf-8", usecols=range(4))
    instrument = np.unique(rows["tel"], return_inverse=True)[1].astype(float)
    # In order of first appearance, like a model's groups.
    order = np.argsort(instrument, kind="stable")
    table = {"t": rows["time"] - rows["time"].mean(), "v": rows["mnvel"], "error": rows["errvel"]}
    return rows_where({**table, "tel": instrument}, order)


def model_of(name: str) -> str:
    return (ROOT / "data" / f"{name}.model").read_text()


CASES = {
    "truncate": Case(
        small_radii,
        """w[2] ~ dirichlet(3)
        mu[2] ~ normal(0.7, 0.5)
        sigma ~ lognormal(-1.5, 0.5)
        observe radius ~ truncate(measured(mixture(w, lognormal(mu, sigma)),
                                           radius_minus, radius_plus), 1, 4)""",
    ),
    "measured": Case(eccentricities, model_of("eccentricities")),
    "censor": Case(
        masses,
        """level ~ normal(0, 3)
        slope ~ normal(0, 3)
        scatter ~ half_normal(1)
        observe log(mass) ~ censor(normal(level + slope * log(radius), scatter), masslim)""",
    ),
    "selected": Case(
        lambda: read("planets"),
        """mu ~ normal(0, 1)
        sigma ~ lognormal(0, 0.5)
        edge ~ normal(0, 0.5)
        observe log(radius) ~ selected(normal(mu, sigma), logistic(5 * (log(radius) - edge)))""",
    ),
    "weight": Case(
        radius_frequencies,
        """w[2] ~ dirichlet(3)
        mu[2] ~ normal(1.5, 2)
        sigma[2] ~ lognormal(-1, 1)
        observe log(radius) ~ mixture(w, normal(mu, sigma)) weight count""",
    ),
    "latent": Case(masses, model_of("masses")),
    "groups": Case(
        lambda: read("planets"),
        """centre ~ normal(1, 1)
        spread ~ half_normal(1)
        noise ~ half_normal(1)
        level[star] ~ normal(centre, spread)
        observe log(radius) ~ normal(level, noise)""",
    ),
    "clusters": Case(radius_and_mass, two_clusters("{}")),
    "deconvolution": Case(radius_and_mass, two_clusters("measured({}, [ex, ey])")),
    "orbits": Case(
        velocities,
        """period[2] ~ log_uniform([10, 300], [300, 5000])
        k[2] ~ uniform(0, 20)
        e[2] ~ beta(0.867, 3.03)
        omega[2] ~ angle()
        longitude[2] ~ angle()
        offset[tel] ~ normal(0, 10)
        jitter[tel] ~ half_normal(5)
        log_period = 100 * log(period)
        secosw = sqrt(e) * cos(omega)
        sesinw = sqrt(e) * sin(omega)
        orbits = kepler_rv(t, period, (omega - longitude) * period / (2 * pi), e, omega, k)
        observe v ~ normal(offset[tel] + sum(orbits), hypot(error, jitter[tel]))""",
        ("log_period", "longitude", "secosw", "sesinw", "k", "offset", "jitter"),
    ),
}
