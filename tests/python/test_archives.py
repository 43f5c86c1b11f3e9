"""Files as astropy writes them, and the selection and joining of rows."""

import gzip

import astropy.table
import numpy as np
import pandas as pd
import pytest

import kilochain

MODEL = "m[g] ~ normal(0, 10)\nobserve x ~ normal(m[g], 1)"
BIG = 2**62  # neighbours share a float64
STARS = astropy.table.Table(
    {
        "id": BIG + np.arange(5),
        "g": ["a b", "c", "a b", "c", "c"],
        "x": np.ma.array([1.5, 2.25, 99, 4.125, -5e-7], mask=[0, 0, 1, 0, 0]),
        "n": np.ma.array([1, 2, 3, 4, 5], mask=[1, 0, 0, 0, 0]),
    }
)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("kind", ["ascii.csv", "ascii.ecsv", "ascii.ipac", "fits", "votable"])
def test_every_format_gives_the_table(kind, compressed, tmp_path):
    path = tmp_path / "stars"
    STARS.write(path, format=kind)
    if compressed:
        path.write_bytes(gzip.compress(path.read_bytes()))
    for where in (None, f"id == {BIG + 1}", "missing(x)", "g == 'a b' and not missing(n)"):
        expected = kilochain.columns(STARS, where=where).to_dict()
        assert kilochain.columns(path, where=where).to_dict() == expected


@pytest.mark.parametrize("kind", ["fits", "votable"])
def test_single_precision_is_read_as_it_prints(kind, tmp_path):
    x = np.ma.array([0.1, 0.2, 0.1], mask=[0, 0, 1], dtype=np.float32)
    for column in (x, x.astype(">f4")):
        assert kilochain.columns({"x": column}, where="x <= 0.1").to_dict()["rows"]["used"] == 1
    astropy.table.Table({"x": x}).write(tmp_path / "table", format=kind)
    assert kilochain.columns(tmp_path / "table", where="x <= 0.1").to_dict()["rows"]["used"] == 1


def test_columns_are_described():
    found = kilochain.columns(STARS).to_dict()["columns"]
    assert [column["type"] for column in found] == ["integer", "text", "number", "integer"]
    assert found[0]["max"] == str(BIG + 4)
    assert found[1]["commonest"] == ["c", "a b"]
    assert (found[2]["min"], found[2]["max"], found[2]["blanks"]) == (-5e-7, 4.125, 1)


@pytest.mark.parametrize("from_files", [False, True])
def test_a_join_and_a_test_give_the_fit_of_the_rows_that_remain(from_files, tmp_path):
    data, ages = STARS, pd.DataFrame({"star": BIG + np.array([4, 3, 1, 9]), "age": [2, 5, 9, 1]})
    if from_files:
        data.write(data := tmp_path / "stars.fits")
        ages.to_csv(ages := tmp_path / "ages.csv")
    out = tmp_path / "out"
    result = kilochain.fit(data, text=MODEL, join=ages, on="id=star", where="age < 6", out=out)
    found = result.to_dict()
    assert found["parameters"] == kilochain.fit(STARS[3:], text=MODEL).to_dict()["parameters"]
    assert found["rows"]["left_out"] == 3
    assert [(join["unmatched"], join["unused"]) for join in found["rows"]["joins"]] == [(2, 1)]
    assert list(result.rows) == list(pd.read_csv(out / "rows.csv")["row"]) == [3, 4]


def test_histograms_take_a_test():
    for command in (kilochain.bayesian_blocks, kilochain.knuth_bins):
        rows = command({"x": np.sqrt(np.arange(100))}, "x", where="x >= 5").to_dict()["rows"]
        assert (rows["used"], rows["left_out"]) == (75, 25)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "idd > 1"}, "did you mean 'id'"),
        ({"on": "g"}, "needs both"),
        ({"join": STARS, "on": "g"}, "two partners"),
        ({"table": 2}, "several"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(kilochain.InputError, match=message):
        kilochain.fit(STARS, text=MODEL, **options)
