"""Every kind of table gives the fit that the same cells in a file give."""

import astropy.table
import astropy.units
import numpy as np
import pandas as pd
import polars as pl
import pytest
from astropy.utils.masked import Masked

import kilochain

MODEL = "m[g] ~ normal(0, 10)\nobserve x ~ normal(m[g], 1)"
X = [1.5, 2.25, None, 4.0, 5.5, 7.0]
X_HIDDEN = np.ma.array([1.5, 2.25, 99, 4.0, 5.5, 7.0], mask=[0, 0, 1, 0, 0, 0])
NAMES = ["é", "b", "b", None, "é", "b"]
NAMES_HIDDEN = np.ma.array(["é", "b", "b", "c", "é", "b"], mask=[0, 0, 0, 1, 0, 0])
BIG = 2**62  # neighbours share a float64
IDS = [BIG + 1, BIG + 2, BIG + 2, None, BIG + 1, BIG + 2]
IDS_HIDDEN = np.ma.array([each or 0 for each in IDS], mask=NAMES_HIDDEN.mask)


def structured():
    table = np.ma.zeros(6, [("g", "U1"), ("x", ">f4")])
    table["g"], table["x"] = NAMES_HIDDEN, X_HIDDEN
    return table


def from_fits(tmp_path):
    astropy.table.Table({"x": X_HIDDEN, "g": IDS_HIDDEN}).write(tmp_path / "table.fits")
    return astropy.table.Table.read(tmp_path / "table.fits")


TABLES = {
    "lists": (NAMES, lambda _: {"x": X, "g": NAMES}),
    "lists of big integers": (IDS, lambda _: {"x": X, "g": [i or np.nan for i in IDS]}),
    "masked and strided": (NAMES, lambda _: {"x": X_HIDDEN.repeat(2)[::2], "g": NAMES_HIDDEN}),
    "big-endian": (IDS, lambda _: {"x": X_HIDDEN.astype(">f8"), "g": IDS_HIDDEN.astype(">i8")}),
    "structured": (NAMES, lambda _: structured()),
    "pandas": (NAMES, lambda _: pd.DataFrame({"X ": X, "g": NAMES}, index=range(9, 3, -1))),
    "pandas categorical": (NAMES, lambda _: pd.DataFrame({"x": X, "g": pd.Categorical(NAMES)})),
    "pandas nullable": (
        IDS,
        lambda _: pd.DataFrame({"x": pd.array(X, "Float64"), "g": pd.array(IDS, "Int64")}),
    ),
    "polars": (NAMES, lambda _: pl.DataFrame({"x": X, "g": NAMES})),
    "polars categorical": (
        NAMES,
        lambda _: pl.DataFrame({"x": X, "g": pl.Series(NAMES, dtype=pl.Categorical)}),
    ),
    "polars big integers": (IDS, lambda _: pl.DataFrame({"x": X, "g": IDS})),
    "astropy from FITS": (IDS, from_fits),
    "astropy with units and images": (
        NAMES,
        lambda _: astropy.table.QTable(
            {"x": Masked(X_HIDDEN) * astropy.units.m, "g": NAMES_HIDDEN, "m": np.ones((6, 2, 2))}
        ),
    ),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_is_fitted_as_its_file_is(kind, tmp_path):
    groups, make = TABLES[kind]
    lines = [f"{x or ''},{g or ''}\n" for x, g in zip(X, groups, strict=True)]
    (tmp_path / "table.csv").write_text("x,g\n" + "".join(lines))
    expected = kilochain.fit(tmp_path / "table.csv", text=MODEL)
    result = kilochain.fit(make(tmp_path), text=MODEL)
    assert list(result.rows) == [0, 1, 4, 5]
    assert list(result.draws) == [f"m[{groups[0]}]", f"m[{groups[1]}]"]
    assert result.to_dict()["parameters"] == expected.to_dict()["parameters"]


@pytest.mark.parametrize(
    "column",
    [[True, None, False], pd.array([True, None, False]), pl.Series([True, None, False])],
    ids=["list", "pandas", "polars"],
)
def test_booleans_are_ones_and_zeros(column):
    fitted = [kilochain.fit({"x": x, "g": [1] * 3}, text=MODEL) for x in (column, [1, np.nan, 0])]
    np.testing.assert_array_equal(fitted[0].draws["m[1]"], fitted[1].draws["m[1]"])


def test_a_file_with_no_header_takes_names(tmp_path):
    (tmp_path / "bare.txt").write_text("1 2.5\n1 3.5\n")
    assert list(kilochain.fit(tmp_path / "bare.txt", text=MODEL, names=["g", "x"]).draws) == [
        "m[1]"
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"a": [1], "g": [1], "x": ["3 cm"]}, r"row 0: column 3 \('x'\): '3 cm' is not a number"),
        ({"g": [1], "x": np.array(["2020-01-01"], "M8[ns]")}, "is not a number"),
        ({"g": [1], "x": np.array([1 + 2j])}, "is not a number"),
        ({"g": [1], "x": np.ones((1, 3))}, r"an array of shape \(3,\)"),
        ({"g": [1], "x": [1, 2]}, "has 2 rows"),
        ({"g": [1], "x": 1.0}, "a single value"),
        ({"g": [1], "flux": [1]}, "the columns are 'g', 'flux'"),
        ({"g": [1, 2], "flux": [1, 2], "n": 2, "ragged": [[], [1]]}, "the columns are 'g', 'flux'"),
        ({"g": [], "x": []}, "has no rows"),
        (np.ones((3, 2)), "named columns"),
        (pl.LazyFrame({"g": [1], "x": [1]}), "named columns"),
    ],
)
def test_a_bad_table_is_explained(data, message):
    with pytest.raises(kilochain.InputError, match=message):
        kilochain.fit(data, text=MODEL)
