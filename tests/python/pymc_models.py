"""PyMC models as people write them. Each function fills the model of its `with` block."""

from pathlib import Path

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt

DATA = Path(__file__).parents[2] / "data"
ROD = pd.read_csv(DATA / "rod.csv")["length"].to_numpy()
BLUNDERED_ROD = np.append(ROD, [55, 61])
RADII = pd.read_csv(DATA / "planets.csv")["radius"]

N = 24
_random = np.random.default_rng(0)
X = _random.normal(size=(N, 3))
Y = 1 + X @ [0.5, -1, 0.2] + 0.4 * _random.normal(size=N)
TWO_GROUPS = _random.normal(np.where(np.arange(N) % 3, -2, 2), 0.5)
COUNTS = _random.poisson(3, N)
SITE, DAY = _random.permutation(N) % 4, _random.permutation(N) % 3
X0 = X[:, 0]

MODELS = {}


def listed(function):
    MODELS[function.__name__] = function
    return function


@listed
def one_length():
    theta = pm.Uniform("theta", lower=-80.0, upper=80.0)
    log_sigma = pm.Uniform("log_sigma", lower=-10, upper=10)
    sigma = pm.Deterministic("sigma", pm.math.exp(log_sigma))
    pm.Normal("Y", mu=theta, sigma=sigma, observed=ROD)


@listed
def one_length_with_blunders():
    w = pm.Beta("w", alpha=1, beta=1)
    theta = pm.Uniform("theta", lower=-80.0, upper=80.0)
    sigma = pm.Deterministic("sigma", pm.math.exp(pm.Uniform("log_sigma", lower=-10, upper=10)))
    thetas, sigmas = pm.math.stack([theta, 0]), pm.math.stack([sigma, 100])
    category = pm.Bernoulli("category", p=w, shape=len(BLUNDERED_ROD))
    pm.Normal("obs", mu=thetas[category], sigma=sigmas[category], observed=BLUNDERED_ROD)


@listed
def two_kinds_of_planet(centres=(1, 2.5), spread=3):
    w = pm.Beta("w", alpha=1, beta=1)
    thetas = pm.Normal("thetas", mu=np.array(centres), sigma=spread, shape=2)
    sigmas = pm.HalfNormal("sigmas", sigma=3, shape=2)
    category = pm.Bernoulli("category", p=w, shape=len(RADII))
    pm.Normal("obs", mu=thetas[category], sigma=sigmas[category], observed=np.log(RADII))


@listed
def regression_with_data_and_dims():
    model = pm.modelcontext(None)
    model.add_coords({"predictor": ["age", "dose", "mass"], "patient": np.arange(N) + 100})
    x = pm.Data("x", X, dims=("patient", "predictor"))
    y = pm.Data("y_data", Y, dims="patient")
    slopes = pm.Normal("slopes", 0, 2, dims="predictor")
    mean = pm.Deterministic("mean", pm.Normal("level", 0, 5) + x @ slopes, dims="patient")
    pm.Normal("y", mean, pm.HalfNormal("noise", 1), observed=y, shape=mean.shape, dims="patient")


@listed
def robust_regression():
    b = pm.Laplace("b", 0, 1.5, shape=3)
    mean = pm.Cauchy("a", 1, 2) + pm.math.dot(X, b) + b[0] * X0**2 - (b[1:] * X[:, 1:]).sum(axis=1)
    dof = pm.Gamma("dof", alpha=2, beta=0.1)
    pm.StudentT("y", nu=dof, mu=mean, sigma=pm.HalfCauchy("s", 2.5), observed=Y)


@listed
def other_ways_to_give_arguments():
    tau = pm.Gamma("tau", mu=2, sigma=0.5)
    p = pm.Beta("p", mu=0.3, sigma=0.1)
    scale = pm.InverseGamma("scale", alpha=3, beta=2)
    rate = pm.Exponential("rate", 2.5) + pm.Exponential("more", scale=3) + pm.LogNormal("l", 1, 0.4)
    pm.Normal("y", pm.StudentT("m", nu=4, mu=p, lam=tau), tau=tau, observed=Y)
    pm.Gamma("g", rate, scale, observed=np.exp(Y))
    pm.Exponential("e", rate * np.exp(X0), observed=np.exp(Y))
    pm.HalfNormal("h", tau=scale, observed=np.abs(Y))
    pm.Beta("b", p, tau, observed=1 / (1 + np.exp(Y)))


@listed
def truncated():
    mean = (
        pm.TruncatedNormal("mean", 1, 2, lower=0) + pm.TruncatedNormal("b", lower=-1, upper=2) * X0
    )
    pm.TruncatedNormal("y", mean, 1 + pm.HalfStudentT("sd", nu=4, sigma=2), upper=6, observed=Y)


@listed
def counts():
    line = pm.Normal("a", 0, 1) + pm.Normal("b", 0, 1) * X0
    pm.Bernoulli("yes", logit_p=line, observed=Y > 1)
    pm.Bernoulli("probit", pm.math.invprobit(line / 2), observed=Y > 2)
    pm.Binomial("some", n=COUNTS + SITE, p=pm.math.sigmoid(line), observed=COUNTS)
    pm.Poisson("events", pm.math.exp(line), observed=COUNTS)
    pm.ZeroInflatedPoisson("or_none", psi=pm.Beta("psi", 2, 2), mu=pt.exp(line), observed=COUNTS)


@listed
def softmax_regression():
    scores = X @ pm.Normal("b", 0, 1, shape=(3, 3)) + pm.Normal("a", 0, 1, shape=3)
    pm.Categorical("kind", pm.math.softmax(scores, axis=1), observed=DAY)


@listed
def centred_groups():
    """The last group has no rows."""
    spread = pm.Exponential("spread", 1)
    level = pm.Normal("level", pm.Normal("overall", 0, 3) + np.arange(5) / 10, spread, shape=5)
    pm.Normal("y", level[SITE], pm.HalfNormal("noise", 2, shape=3)[DAY], observed=Y)


@listed
def non_centred_groups():
    z = pm.Normal("z", shape=(4, 2))
    line = pm.Deterministic("line", pm.Normal("m", shape=2) + z * pm.HalfNormal("s", shape=2))
    site = pm.Data("site", SITE)
    pm.Normal("y", line[site, 0] + line[site, 1] * X0, 0.7, observed=Y)


@listed
def nested_and_crossed_groups():
    region = pm.Normal("region", 0, 2, shape=2)
    site = pm.Normal("site", region[[1, 0, 0, 1]], 0.5)
    cell = pm.Normal("cell", site[:, None], 0.3, shape=(4, 3))
    pm.Normal("y", cell[SITE, DAY] + pm.Normal("day", shape=3)[-1 - DAY], 1, observed=Y)


@listed
def eight_schools():
    effects = pm.Normal("effects", pm.Normal("mu", 0, 5), pm.HalfCauchy("tau", 5), shape=8)
    pm.Normal("y", effects, 1 + np.abs(X0[:8]), observed=5 * Y[:8])


@listed
def contests():
    skill = pm.Normal("skill", 0, pm.HalfNormal("spread"), shape=4)
    pm.Bernoulli("won", logit_p=skill[SITE] - skill[(SITE + 1 + DAY) % 4], observed=Y > 1)


@listed
def samples_of_different_sizes():
    means, sd = pm.Normal("means", 0, 3, shape=3), pm.HalfNormal("sd", 2)
    pm.Normal("long", means[DAY], sd, observed=Y)
    pm.StudentT("short", nu=5, mu=means[DAY[:7]] + X0[:7], sigma=sd, observed=Y[:7])
    pm.Poisson("tiny", pt.exp(means[1]), observed=[2, 2, 2])
    pm.Normal("single", means[0] - means[2], 0.5, observed=1.5)
    pm.Normal("grid", means, sd * np.array([[1], [2]]), observed=X[:2])


@listed
def equal_values():
    pm.Normal("y", pm.Normal("mu", 0, 3), 1, observed=np.full(5, 2.0))


@listed
def normal_mixture():
    weights = pm.Dirichlet("w", [1, 2, 3])
    mu, sigma = pm.Normal("mu", [-2, 0, 2], 2), pm.LogNormal("sigma", 0, 0.5, shape=3)
    pm.NormalMixture("y", weights, mu, sigma=sigma, observed=TWO_GROUPS)


@listed
def ordered_mixture():
    order = pm.distributions.transforms.ordered
    mu = pm.Normal("mu", [-1, 1], 3, transform=order)
    pm.NormalMixture("y", pm.Dirichlet("w", [1, 1]), mu, sigma=0.5, observed=TWO_GROUPS)


@listed
def mixture_of_families():
    share = pm.Beta("share", 1, 5)
    slope = pm.Mixture("slope", [0.3, 0.7], pm.Normal.dist(0, [0.5, 3]))
    components = [pm.Normal.dist(slope * X0, pm.HalfNormal("s")), pm.Cauchy.dist(0, 5)]
    pm.Mixture("y", [1 - share, share], components, observed=Y)


@listed
def mixture_of_lines():
    lines = pm.Normal("a", shape=2) + pm.Normal("b", shape=2) * X0[:, None]
    weights = pm.Dirichlet("w", np.ones((3, 2)))
    pm.Mixture("y", weights[DAY], pm.Normal.dist(lines, 0.5), observed=Y)


@listed
def categorical_labels():
    kind = pm.Categorical("kind", pm.Dirichlet("w", np.ones(3)), shape=N)
    mean = pm.Deterministic("mean", pm.Normal("mu", [-3, 0, 3], 1)[kind])
    pm.Normal("y", mean, 0.6, observed=TWO_GROUPS)


@listed
def labels_along_other_axes():
    kind = pm.Categorical("kind", [0.2, 0.3, 0.5], shape=N)
    b = pm.Normal("b", shape=(4, 3))
    mean = (b[1:, kind] * X.T).sum(axis=0) + b[SITE, kind] + b.T[kind, 0]
    pm.Normal("y", mean, pt.as_tensor([1.0, 2.0, 5.0])[kind], observed=Y)


@listed
def two_labels_by_arithmetic():
    high = pm.Bernoulli("high", logit_p=pm.Normal("b") * X0)
    wild = pm.Bernoulli("wild", pm.math.switch(high, 0.1, pm.Beta("rate", 1, 9)))
    mean = high * pm.Normal("top", 2) + (1 - high) * pm.Normal("bottom", -2)
    pm.Normal("y", mean[::-1], pm.math.where(pt.eq(wild, 1), 5, 0.5)[::-1], observed=TWO_GROUPS)


@listed
def change_point():
    when = pm.Uniform("when", 0, N)
    rates = pm.Uniform("rates", 0, pm.Gamma("most", 9, 1), shape=2)
    pm.Poisson("y", pm.math.switch(when >= np.arange(N), rates[0], rates[1]), observed=COUNTS)


@listed
def random_walk():
    steps = pm.Normal("steps", 0, pm.HalfNormal("pace"), shape=6)
    path = pt.concatenate([[0], steps.cumsum()])
    path = pt.set_subtensor(path[2:4], steps.reshape((2, 3)).cumprod(axis=0)[1, 1:])
    pm.Normal("y", path + steps.mean() + steps.reshape((2, 3)).T[2].max(), 1, observed=Y[:7])


@listed
def many_functions():
    a, u = pm.Normal("a"), pm.Beta("u", 2, 2)
    t = a * X0
    terms = [
        *(f(t) for f in (pt.sin, pt.cos, pt.tanh, pt.arctan, pt.erf, pt.softplus, pt.abs, pt.sqr)),
        *(f(u) for f in (pt.log, pt.log2, pt.log1p, pt.sqrt, pt.arcsin, pt.gammaln, pm.math.logit)),
        pt.clip(t, -0.5, u),
        pt.maximum(t, u) / (1 + u),
        -(u**t),
        t // u + t % u,
        (-2) ** 2 * (-u) ** 2,
        ((t > 0) & ~(t > 1) | (u < 0.5)) * 0.25,
        pt.arctan2(t, u),
        pm.math.logaddexp(t, u),
    ]
    pm.Normal("y", sum(term / (k + 1) for k, term in enumerate(terms)), 3, observed=Y)
