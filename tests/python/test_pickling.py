"""Results survive pickling, as when a pool of processes returns them."""

import pickle

import numpy as np

import kilochain

MEAN = "mu ~ normal(0, 10)\nobserve x ~ normal(mu, 1)"
TABLE = {"x": [0.5, 1.5, 4.0, 4.5], "star": ["a", "a", "b", "b"]}


def restored(result):
    """Twice, since a restored result must pickle too."""
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert type(copy) is type(result)
    assert copy.to_dict() == result.to_dict()
    assert (repr(copy), copy.warnings) == (repr(result), result.warnings)
    return copy


def test_a_fit_keeps_its_draws_and_holds_them_once():
    result = kilochain.fit(TABLE, text=MEAN, posterior_predictive=2)
    size = len(pickle.dumps(result))
    copy = restored(result)
    np.testing.assert_array_equal(copy.draws["mu"], result.draws["mu"])
    np.testing.assert_array_equal(copy.diverging, result.diverging)
    np.testing.assert_array_equal(
        copy.observed["x"].posterior_predictive, result.observed["x"].posterior_predictive
    )
    assert len(pickle.dumps(result)) == size


def test_choices_groups_and_histograms():
    models = {"wide": MEAN, "narrow": MEAN.replace("10", "0.1")}
    comparison = kilochain.compare(TABLE, text=models)
    assert repr(restored(comparison).fits["narrow"]) == repr(comparison.fits["narrow"])

    groups = kilochain.fit(TABLE, text=MEAN, by="star", draws=True)
    copy = restored(groups)
    assert copy["b"] == groups["b"]
    assert copy.summary().equals(groups.summary())
    np.testing.assert_array_equal(copy.results["b"].draws["mu"], groups.results["b"].draws["mu"])

    bins = kilochain.knuth_bins(TABLE["x"])
    np.testing.assert_array_equal(restored(bins).edges, bins.edges)
