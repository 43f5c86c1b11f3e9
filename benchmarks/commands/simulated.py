"""Tables of any length, each beside the model that made it."""

from typing import Any, TypeAlias

import numpy as np

Columns: TypeAlias = dict[str, Any]
Random: TypeAlias = np.random.Generator

LINE = "a ~ normal(0, 10)\nb ~ normal(0, 10)\ns ~ half_normal(5)\n"
NORMAL_LINE = LINE + "observe y ~ normal(a + b * x, s)"
HEAVY_LINE = LINE + "observe y ~ student_t(4, a + b * x, s)"
MEASURED_LINE = LINE + "observe y ~ measured(normal(a + b * x, s), error)"
WEIGHTED_LINE = NORMAL_LINE + " weight copies"
LATENT_LINE = (
    LINE + "t[row] ~ normal(x, error)\nobserve y ~ measured(normal(a + b * t, s), 2 * error)"
)
COUNTS = "a ~ normal(0, 3)\nb ~ normal(0, 3)\nobserve hits ~ poisson(exp(a + b * x))"
LEVELS = LINE + "tau ~ half_normal(3)\nlevel[site] ~ normal(a, tau)\n"
LEVELS += "observe y ~ normal(level + b * x, s)"


def line(random: Random, rows: int) -> Columns:
    """Some 40 rows to a site."""
    x, error = random.normal(3, 2, rows), random.uniform(0.1, 0.5, rows)
    sites = max(rows // 40, 2)
    site = random.integers(sites, size=rows)
    return {
        "site": np.char.add("site ", site.astype(str)),
        "x": x,
        "y": random.normal(random.normal(1, 0.5, sites)[site] - 0.7 * x, np.hypot(0.9, error)),
        "error": error,
        "copies": random.integers(1, 5, rows).astype(float),
        "hits": random.poisson(np.exp(0.2 + 0.3 * x)).astype(float),
    }


POPULATIONS = "w ~ beta(1, 1)\nmu[2] ~ normal(1, 3)\ns[2] ~ lognormal(-1, 1)\n"
TWO_SIZES = POPULATIONS + "observe size ~ mixture([1 - w, w], lognormal(mu, s))"
MEASURED_SIZES = (
    POPULATIONS + "observe seen ~ measured(mixture([1 - w, w], lognormal(mu, s)), minus, plus)"
)


def sizes(random: Random, rows: int) -> Columns:
    """Two lognormal populations in two columns, one of them seen through unequal errors."""
    large = random.random(rows) < 0.35
    size = random.lognormal(np.where(large, 2.2, 0.6), np.where(large, 0.25, 0.4))
    minus, plus = random.uniform(0.05, 0.2, (2, rows))
    side = np.where(random.random(rows) < plus / (minus + plus), -plus, minus)
    seen = size + side * np.abs(random.normal(size=rows))
    colour = random.lognormal(0.5 * large + 0.2 * np.log(size), 0.2)
    return {"size": size, "seen": seen, "minus": minus, "plus": plus, "colour": colour}


FLUX = "mu ~ normal(0, 3)\ns ~ half_normal(3)\nobserve "
LIMITS = FLUX + "bound ~ censor(truncate(lognormal(mu, s), 0.2, inf), flag)"
SELECTED = FLUX + "flux ~ selected(lognormal(mu, s), logistic(3 * log(flux / depth)))"


def fluxes(random: Random, rows: int) -> Columns:
    """`flux` passed a soft selection; `bound` passed a cut, and is an upper limit if faint."""
    flux, depth = random.lognormal(0.5, 0.8, 4 * rows), random.uniform(0.5, 1.5, 4 * rows)
    found = random.logistic(size=4 * rows) < 3 * np.log(flux / depth)
    bright, limit = flux[flux > 0.2][:rows], depth[:rows]
    return {
        "flux": flux[found][:rows],
        "depth": depth[found][:rows],
        "bound": np.maximum(bright, limit),
        "flag": (bright < limit).astype(float),
    }


ORBIT = """period ~ log_uniform(2, 1000)
k ~ half_normal(30)
e ~ beta(1, 3)
omega ~ angle()
phase ~ angle()
jitter ~ half_normal(5)
offset ~ normal(0, 30)
signal = kepler_rv(t, period, mean(t) + period * phase / (2 * pi), e, omega, k)
observe v ~ measured(normal(offset + signal, jitter), error)"""


def velocities(random: Random, rows: int) -> Columns:
    t, error = 2_458_000 + random.uniform(0, 900, rows), random.uniform(1, 3, rows)
    e, omega = 0.25, 1.1
    mean = anomaly = 2 * np.pi * t / 37.3
    for _ in range(30):
        anomaly = mean + e * np.sin(anomaly)
    true = 2 * np.arctan(np.sqrt((1 + e) / (1 - e)) * np.tan(anomaly / 2))
    signal = 14 * (np.cos(true + omega) + e * np.cos(omega))
    return {"t": t, "v": random.normal(signal, np.hypot(error, 2)), "error": error}


def events(random: Random, rows: int) -> Columns:
    """A flare on a steady rate. A third of `heaped` is one value."""
    flare = 40 + random.exponential(3, rows)
    time = np.where(random.random(rows) < 0.3, flare, random.uniform(0, 100, rows))
    return {"time": time, "heaped": np.where(random.random(rows) < 1 / 3, 17.0, time)}
