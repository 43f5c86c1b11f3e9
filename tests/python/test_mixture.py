"""Several columns, errors and ranges in `mixture`."""

import numpy as np
import pytest

import kilochain


def test_an_array_with_errors_gives_what_a_table_does() -> None:
    random = np.random.default_rng(1)
    errors = random.uniform(0.2, 0.8, (400, 2))
    points = random.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 400)
    points += errors * random.normal(size=(400, 2))
    table = {"a": points[:, 0], "b": points[:, 1], "ea": errors[:, 0], "eb": errors[:, 1]}
    fits = [
        kilochain.mixture(data, ["a", "b"], error=error, range=[(-1, None), None], components=1)
        for data, error in [(points, errors), (table, ["ea", ("eb", "eb")])]
    ]
    first, second = (each.to_dict()["fits"]["1"] for each in fits)
    assert first["components"] == second["components"]
    assert first["rows"]["used"] == np.sum(points[:, 0] >= -1)
    correlation = first["components"][0]["arguments"]["correlation[a, b]"]
    assert abs(correlation["mean"] - 0.8) < 4 * correlation["sd"] < 0.3


def test_errors_and_ranges_must_match_the_columns() -> None:
    table = {"a": [1.0, 2.0], "b": [3.0, 5.0]}
    with pytest.raises(ValueError, match="for each column"):
        kilochain.mixture(table, ["a", "b"], error="a")
    with pytest.raises(ValueError, match=r"\(low, high\)"):
        kilochain.mixture(table, ["a", "b"], range=(1, 4))
    with pytest.raises(ValueError, match="name of a column"):
        kilochain.mixture(table, "a", error=np.ones(2))
