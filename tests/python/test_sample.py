"""kilochain.sample in the place of pm.sample."""

import arviz as az
import numpy as np
import pymc as pm
import pytest
from pymc_models import BLUNDERED_ROD, MODELS, RADII, ROD, TWO_GROUPS, N, X, Y
from scipy import stats

import kilochain


def sampled(name, *arguments, **options):
    with pm.Model() as model:
        MODELS[name](*arguments)
    return kilochain.sample(model, random_seed=1, **options)


def assert_mean(draws, expected, error=0):
    draws = np.asarray(draws, float)
    assert abs(draws.mean() - expected) < 5 * np.hypot(az.mcse(draws).item(), error)


def test_it_returns_what_pm_sample_does():
    with pm.Model() as model:
        MODELS["one_length"]()
        data = kilochain.sample(2000, chains=2, return_inferencedata=True, random_seed=3, tune=500)
        with pytest.raises(TypeError, match="step"):
            kilochain.sample(step="slice")
    again = kilochain.sample(2000, model=model, chains=2, random_seed=3)
    assert data.groups() == ["posterior", "sample_stats", "observed_data"]
    assert dict(data.posterior.sizes) == {"chain": 2, "draw": 2000}
    np.testing.assert_array_equal(data.observed_data["Y"], ROD)
    np.testing.assert_array_equal(data.posterior["theta"], again.posterior["theta"])
    np.testing.assert_allclose(data.posterior["sigma"], np.exp(data.posterior["log_sigma"]))
    assert not data.sample_stats["diverging"].any()
    # Under these priors the mean has Student's distribution.
    exact = stats.t(len(ROD) - 1, ROD.mean(), stats.sem(ROD))
    assert_mean(exact.cdf(data.posterior["theta"]) < 0.1, 0.1)
    assert_mean(data.posterior["theta"], ROD.mean())


def test_labels_pick_out_the_blunders():
    category = sampled("one_length_with_blunders").posterior["category"]
    assert (category.shape, category.dtype) == ((4, 1000, len(BLUNDERED_ROD)), np.int64)
    np.testing.assert_allclose(category.mean(("chain", "draw")), BLUNDERED_ROD > 50, atol=0.01)


def test_the_planets_agree_with_their_model_file():
    posterior = sampled("two_kinds_of_planet").posterior
    reference = kilochain.fit("data/planets.csv", "data/planets.model")
    found = {"w": posterior["w"], "mu[0]": posterior["thetas"][..., 0]}
    for name, draws in (found | {"sigma[1]": posterior["sigmas"][..., 1]}).items():
        summary = reference.to_dict()["parameters"][name]
        assert_mean(draws, summary["mean"], summary["mcse"])
    shares = posterior["category"].mean(("chain", "draw"))
    np.testing.assert_allclose(shares, reference.probabilities[:, 1], atol=5 * 0.5 / np.sqrt(4000))
    # Given the labels of the same draw, w is beta(1 + giants, 1 + the rest).
    giants = posterior["category"].values.sum(axis=-1)
    assert_mean(stats.beta.cdf(posterior["w"], 1 + giants, 1 + len(RADII) - giants) < 0.1, 0.1)


def test_components_stay_in_the_order_that_their_priors_give():
    posterior = sampled("two_kinds_of_planet", (2.5, 1), 0.5).posterior
    assert (posterior["thetas"][..., 0] > posterior["thetas"][..., 1]).all()
    assert posterior["category"][..., RADII.argmin()].mean() > 0.99
    assert posterior["w"].mean() > 0.5


def test_coordinates_data_and_deterministics():
    data = sampled("regression_with_data_and_dims", idata_kwargs={"log_likelihood": False})
    slopes = data.posterior["slopes"]
    assert list(slopes["predictor"].values) == ["age", "dose", "mass"]
    assert data.posterior["mean"].dims == ("chain", "draw", "patient")
    assert data.observed_data["y"]["patient"][0] == 100
    np.testing.assert_array_equal(data.constant_data["x"], X)
    expected = data.posterior["level"].values[..., None] + slopes.values @ X.T
    np.testing.assert_allclose(data.posterior["mean"], expected)
    # The gradient of the log density has mean zero.
    pull = (Y - expected) @ X / data.posterior["noise"].values[..., None] ** 2 - slopes.values / 4
    for predictor in range(3):
        assert_mean(pull[..., predictor], 0)


def test_each_group_gets_its_own_draws():
    order = np.array([2, 0, 3, 0, 2, 3])
    with pm.Model():
        pm.Normal("y", pm.Normal("level", 7, 1, shape=4)[order], 1, observed=order * 10.0)
        level = kilochain.sample(random_seed=1).posterior["level"]
    for group, mean in enumerate([7 / 3, 7, 47 / 3, 67 / 3]):
        assert_mean(level[..., group], mean)


def test_two_labels_come_back_in_their_own_order():
    posterior = sampled("two_labels_by_arithmetic").posterior
    high = posterior["high"].mean(("chain", "draw")).values
    assert posterior["wild"].shape == (4, 1000, N)
    np.testing.assert_array_equal(high[::-1] > 0.5, TWO_GROUPS > 0)


def test_labels_of_the_shorter_of_two_samples():
    with pm.Model():
        level = pm.Normal("level", 0, 0.1)
        tens, ones = (pm.Bernoulli(name, 0.5, shape=3) for name in ("tens", "ones"))
        pm.Normal("short", level + 10 * tens + ones, 0.01, observed=[10, 1, 11])
        pm.Normal("long", level, 3, observed=Y)
        posterior = kilochain.sample(random_seed=1).posterior
    assert (posterior["tens"] == [1, 0, 1]).all() and (posterior["ones"] == [0, 1, 1]).all()


def test_a_bad_argument_is_laid_to_its_variable():
    with pm.Model(), pytest.raises(ValueError, match=r"row 1.*'sd'.*see 'weight'"):
        pm.Normal("weight", pm.Normal("mean"), np.array([1.0, 0.0, 2.0]), observed=[1, 2, 3])
        kilochain.sample()
