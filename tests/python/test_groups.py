"""Fits by groups."""

import numpy as np
import pandas as pd
import pytest

import kilochain

MEAN = "mu ~ normal(0, 10)\nobserve x ~ normal(mu, 1)\n"
STARS = {"star": [7, 3, 7, 3, 7], "x": [1.0, 20.0, 2.0, 22.0, 3.0]}


def test_the_summary_is_the_saved_table(tmp_path):
    groups = kilochain.fit(STARS, text=MEAN, by="star", out=tmp_path)
    assert list(groups) == ["7", "3"]
    assert groups[3] == groups.to_dict()["groups"]["3"]
    summary = groups.summary()
    exact = np.array([6 / 3.01, 42 / 2.01])
    assert (abs(summary["mu.mean"] - exact) < 5 * summary["mu.sd"] / np.sqrt(4000)).all()
    saved = pd.read_csv(tmp_path / "groups.csv", dtype={"star": str}, keep_default_na=False)
    pd.testing.assert_frame_equal(saved.set_index("star"), summary, check_dtype=False)


def test_draws_are_kept_on_request():
    with pytest.raises(ValueError, match="draws=True"):
        _ = kilochain.fit(STARS, text=MEAN, by="star").results
    models = {"near": MEAN, "far": MEAN.replace("0, 10", "20, 10")}
    groups = kilochain.compare(STARS, text=models, by="star", draws=True)
    assert list(groups.summary()["best"]) == ["near", "far"]
    fit = groups.results["3"].fits["far"]
    assert list(fit.rows) == [1, 3]
    assert fit.draws["mu"].mean() == pytest.approx(groups.summary()["far.mu.mean"]["3"])


def test_labels_that_may_be_one_or_two_are_refused():
    table = {"star": ["1.1", "2", "1.10"], "x": [1, 2, 3]}
    with pytest.raises(ValueError, match=r"row 2: column 1 \('star'\).* one label or two"):
        kilochain.fit(table, text=MEAN, by="star")
    with pytest.raises(ValueError, match="one label or two"):
        kilochain.fit(table, text=MEAN.replace("mu ~", "mu[star] ~"))


def test_a_bad_group_warns_and_a_bad_column_raises():
    with pytest.warns(kilochain.ConvergenceWarning, match="1 group had bad input"):
        groups = kilochain.fit({"star": ["a", "b"], "x": ["1", "?!"]}, text=MEAN, by="star")
    assert list(groups.summary()["status"]) == ["done", "bad input"]
    with pytest.raises(ValueError, match="did you mean 'star'"):
        kilochain.mixture(STARS, "x", by="stra")
