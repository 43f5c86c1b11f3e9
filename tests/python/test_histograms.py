"""Blocks and Knuth's rule from Python: equal to the command's, for tables and for arrays."""

import numpy as np
import pandas as pd
import pytest

import kilochain

PLANETS = "data/planets.csv"


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (kilochain.bayesian_blocks, {"p0": 0.01}, ["blocks", "--p0", 0.01]),
        (kilochain.knuth_bins, {}, ["knuth"]),
    ],
)
def test_bins_equal_the_commands(command_json, function, options, words):
    expected = command_json(*words, PLANETS, "--column", "radius") | {"seconds": None}
    assert function(PLANETS, "radius", **options).to_dict() | {"seconds": None} == expected
    radii = pd.read_csv(PLANETS)["radius"]
    for values in (radii, radii.to_numpy(), list(radii)):
        bins = function(values, **options)
        assert (list(bins.edges), list(bins.counts)) == (expected["edges"], expected["counts"])


def test_blocks_take_counts_and_measurements_as_arrays():
    centres = np.arange(100)
    bins = kilochain.bayesian_blocks(centres, counts=np.where(centres == 50, 999, 1))
    assert list(bins.edges) == [-0.5, 49.5, 50.5, 99.5]
    levels = kilochain.bayesian_blocks(centres, values=np.where(centres < 36, 1, 5), error=0.6)
    np.testing.assert_allclose(levels.heights, [1, 5])
    np.testing.assert_allclose(levels.errors, [0.1, 0.075])


def test_a_table_needs_a_column():
    with pytest.raises(kilochain.InputError, match="'column' is required"):
        kilochain.knuth_bins({"a": [1, 2, 3]})


def test_an_array_is_not_replaced_by_its_namesake():
    with pytest.raises(kilochain.InputError, match="'counts'"):
        kilochain.bayesian_blocks([1, 2, 3], "counts", counts=[5, 6, 7])
