"""The time limit and resuming, as keywords."""

import numpy as np
import pytest

import kilochain

PLANETS = ("data/planets.csv", "data/planets.model")


def test_a_stopped_fit_resumes_to_the_same_draws(tmp_path):
    with pytest.raises(kilochain.Interrupted, match="time limit"):
        kilochain.fit(*PLANETS, out=tmp_path, max_time=1e-9)
    with pytest.warns(kilochain.ConvergenceWarning, match="--resume"):
        kilochain.fit(
            *PLANETS, out=tmp_path, resume=True, progress=lambda phase, _: phase != "sampling"
        )
    with pytest.raises(ValueError, match="--seed was 1 and is now 2"):
        kilochain.fit(*PLANETS, out=tmp_path, resume=True, seed=2)
    resumed = kilochain.fit(*PLANETS, out=tmp_path, resume=True, max_time="1h")
    np.testing.assert_array_equal(resumed.draws["w"], kilochain.fit(*PLANETS).draws["w"])


def test_the_command_resumes_what_python_began(command_json, tmp_path):
    with pytest.raises(kilochain.Interrupted):
        kilochain.fit(*PLANETS, out=tmp_path, max_time=1e-9)
    resumed = command_json("fit", *PLANETS, "--out", tmp_path, "--resume")
    assert resumed["parameters"] == command_json("fit", *PLANETS)["parameters"]


def test_resuming_needs_a_folder():
    with pytest.raises(ValueError, match="'out'"):
        kilochain.fit(*PLANETS, resume=True)
