"""Fits from Python: equal to the command's, and their results in NumPy, pandas and ArviZ."""

import gc
import json
import shutil

import numpy as np
import pytest

import kilochain

DEMO = ("data/planets.csv", "data/planets.model")
MEAN = "mu ~ normal(0, 10)\nobserve x ~ normal(mu, 1)"


def timeless(value):
    if isinstance(value, dict):
        return {key: timeless(item) for key, item in value.items() if key != "seconds"}
    return [timeless(item) for item in value] if isinstance(value, list) else value


def test_fit_equals_the_command(command_json):
    result = kilochain.fit(*DEMO, seed=3, ess=1e3, relabel=False, chains=np.int64(96), loo=True)
    flags = "--seed 3 --ess 1000 --no-relabel --chains 96 --loo".split()
    assert timeless(result.to_dict()) == timeless(command_json("fit", *DEMO, *flags))


def test_compare_equals_the_command(command_json):
    models = ["data/pendulum_normal.model", "data/pendulum.model"]
    comparison = kilochain.compare("data/pendulum.csv", *models)
    expected = command_json("compare", "data/pendulum.csv", *models)
    assert timeless(comparison.to_dict()) == timeless(expected)
    assert comparison.best == "pendulum"
    assert timeless(comparison.fits["pendulum"].to_dict()) == timeless(expected["models"][1]["fit"])
    assert list(comparison.summary()["aic"]) == [model["aic"] for model in expected["models"]]


def test_compare_takes_sources_by_name():
    texts = {"narrow": MEAN.replace("10", "0.1"), "wide": MEAN}
    assert kilochain.compare({"x": [4.0, 5.0, 6.0]}, text=texts).best == "wide"


def test_mixture_equals_the_command(command_json):
    choice = kilochain.mixture(DEMO[0], "radius", log=True, components=range(1, 3))
    flags = "--column radius --log --components 1..2".split()
    assert timeless(choice.to_dict()) == timeless(command_json("mixture", DEMO[0], *flags))
    assert choice.best == 2
    best = choice.fits[2]
    assert best.probabilities.shape == (len(best.rows), 2)
    np.testing.assert_allclose(best.probabilities.sum(axis=1), 1, rtol=1e-5)


def test_draws_are_views_that_outlive_the_result():
    result = kilochain.fit(*DEMO)
    draws, summary = result.draws["mu[1]"], result.summary()
    again = result._fit.parameters()[list(result.draws).index("mu[1]")][5]
    assert np.shares_memory(draws, again) and not draws.flags.writeable
    sampling = result.to_dict()["sampling"]
    assert draws.shape == (sampling["chains"], sampling["draws_per_chain"])
    del result, again
    gc.collect()
    kilochain.fit(*DEMO, seed=2)
    assert draws.mean() == pytest.approx(summary.loc["mu[1]", "mean"], rel=1e-12)


def test_the_notebook_display_keeps_text_as_text():
    data = {"x": [1.0, 2.0, 3.0], "g": ["<script>alert(1)</script>", "a&b", "a&b"]}
    result = kilochain.fit(data, text="m[g] ~ normal(0, 10)\nobserve x ~ normal(m[g], 1)")
    assert "m[<script>alert(1)</script>]" in repr(result)
    assert "<script>" not in result._repr_html_()
    assert "m[a&amp;b]" in result._repr_html_()


def test_out_saves_and_keeps_an_earlier_run(tmp_path):
    data = {"name": ["a", "b", "c"], "x": [1.0, 2.0, 3.0]}
    result = kilochain.fit(data, text=MEAN, out=tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text()) == result.to_dict()
    assert (tmp_path / "rows.csv").read_text().splitlines()[:2] == ["row,name", '0,"a"']
    with pytest.raises(kilochain.InputError, match="overwrite"):
        kilochain.fit(data, text=MEAN, out=tmp_path, seed=2)
    kilochain.fit(data, text=MEAN, out=tmp_path, seed=2, overwrite=True)
    assert json.loads((tmp_path / "summary.json").read_text())["sampling"]["seed"] == 2


def test_a_failure_to_save_keeps_the_result(tmp_path):
    def block_the_folder(phase, fraction):
        if phase == "sampling":
            shutil.rmtree(tmp_path / "out", ignore_errors=True)
            (tmp_path / "out").touch()

    with pytest.raises(OSError, match="out") as caught:
        kilochain.fit({"x": [1.0]}, text=MEAN, out=tmp_path / "out", progress=block_the_folder)
    assert caught.value.result.converged


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": MEAN, "sead": 1}, "did you mean 'seed'"),
        ({"text": MEAN, "seed": -1}, "'seed' takes a whole number"),
        ({"text": MEAN, "seed": True}, "'seed' takes a whole number"),
        ({"text": MEAN, "ess": float("nan")}, "'ess' takes a number"),
        ({"text": MEAN, "device": "tpu"}, "one of auto, cpu, cuda"),
        ({"text": MEAN, "out": ""}, "takes a folder"),
        ({"text": "mu ~ normal(0,"}, "model:1:"),
        ({"model": "absent.model"}, "absent.model"),
        ({"model": MEAN}, "pass it as text="),
        ({"model": DEMO[1], "text": MEAN}, "either"),
        ({}, "either"),
    ],
)
def test_bad_input_is_a_value_error(arguments, message):
    with pytest.raises(ValueError, match=message):
        kilochain.fit({"x": [1.0, 2.0]}, **arguments)


def test_an_error_may_quote_bytes_that_are_not_utf8(tmp_path):
    (tmp_path / "latin.csv").write_bytes(b"x\n1\n2\n3\xb5m\n")
    with pytest.raises(kilochain.InputError, match=r"latin\.csv:4"):
        kilochain.fit(tmp_path / "latin.csv", text=MEAN)
