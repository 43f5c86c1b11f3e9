"""Rejection sampling from Python."""

import numpy as np
import pytest

import kilochain

PAIR = ("beta(4, 1)", "uniform(0, 1)")
WORDS = ("reject", "--target", PAIR[0], "--proposal", PAIR[1])


def test_reject_equals_the_command(command_json, tmp_path):
    expected = command_json(*WORDS, "--tries", "1e5", "--seed", 3, "--out", tmp_path)
    result = kilochain.reject(*PAIR, tries=1e5, seed=3)
    assert result.to_dict() | {"seconds": None} == expected | {"seconds": None}
    assert (result.tries, result.accepted) == (100_000, len(result.draws))
    np.testing.assert_array_equal(result.draws, np.loadtxt(tmp_path / "draws.csv", skiprows=1))


def test_a_saved_run_is_drawn_again(tmp_path):
    kilochain.knuth_bins(kilochain.reject(*PAIR).draws, out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    (tmp_path / "report.html").unlink()
    assert kilochain.report(tmp_path).read_text() == page


def test_a_bound_that_is_too_small_is_refused():
    with pytest.raises(kilochain.InputError, match="bound"):
        kilochain.reject(*PAIR, bound=2)
