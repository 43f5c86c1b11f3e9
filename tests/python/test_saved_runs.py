"""The output folder: posterior.nc as ArviZ reads it, and what a later run may replace."""

import json
import resource
import signal
from pathlib import Path

import arviz
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray

import kilochain

PLANETS = ("fit", "data/planets.csv", "data/planets.model")
ROD = ("fit", "data/rod.csv", "data/rod.model")
KNUTH = ("knuth", "data/rod.csv", "--column", "length")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("example", ["planets", "laboratories"])
def test_arviz_gives_the_same_summary(command_json, tmp_path, example):
    summary = command_json("fit", f"data/{example}.csv", f"data/{example}.model", "--out", tmp_path)
    data = arviz.from_netcdf(tmp_path / "posterior.nc")
    assert data.groups() == ["posterior", "sample_stats", "observed_data"]
    theirs = arviz.summary(data, round_to="none")
    # With an odd number of draws, 0.23's summary folds about another median than 1.x and kilochain.
    rhats = np.maximum(arviz.rhat(data, method="z_scale"), arviz.rhat(data, method="folded"))
    theirs["r_hat"] = np.concatenate([rhats[name].values.ravel() for name in data.posterior])
    assert list(theirs.index) == list(summary["parameters"])
    for name, ours in summary["parameters"].items():
        # The ESS and R-hat depend on the order of the draws, and on which chain has each.
        for their_key, key in [("mean",) * 2, ("sd",) * 2, ("ess_bulk",) * 2, ("r_hat", "rhat")]:
            assert theirs.loc[name, their_key] == pytest.approx(ours[key], rel=1e-5)
    assert data.sample_stats.diverging.dtype == bool
    assert data.sample_stats.diverging.sum() == summary["sampling"]["divergences"]


def test_the_file_records_the_run(command_json, tmp_path):
    summary = command_json(*ROD, "--seed", 2**64 - 1, "--ess", 500, "--out", tmp_path)
    with xarray.open_dataset(tmp_path / "posterior.nc") as root:
        recorded = root.attrs
    assert recorded["model"] == Path("data/rod.model").read_text()
    assert int(recorded["seed"]) == 2**64 - 1
    assert json.loads(recorded["options"])["ess"] == 500
    assert recorded["log_evidence"] == summary["log_evidence"]["value"]
    assert recorded["log_evidence_error"] == summary["log_evidence"]["error"]
    assert recorded["inference_library_version"] == kilochain.__version__
    assert recorded["format_version"] == 1


def test_predictions_have_their_groups_and_can_be_plotted(command_json, tmp_path):
    asked = ["--labels", 256, "--posterior-predictive", 64, "--prior-predictive", 20]
    command_json(*PLANETS, *asked, "--chains", 64, "--out", tmp_path)
    data = arviz.from_netcdf(tmp_path / "posterior.nc")
    radii = pd.read_csv("data/planets.csv").radius
    np.testing.assert_allclose(data.observed_data["log(radius)"], np.log(radii), atol=1e-14)
    assert data.posterior_predictive["log(radius)"].sizes == {"chain": 64, "draw": 1, "row": 3040}
    assert data.prior_predictive["log(radius)"].sizes == {"chain": 1, "draw": 20, "row": 3040}
    assert data.prior.mu.sizes == {"chain": 1, "draw": 20, "mu_dim_0": 2}
    # Hoeffding: a mean of 256 labels is 0.22 from its expectation less than once in 10^10.
    shares = data.labels["log(radius)"].mean(["chain", "draw"])
    np.testing.assert_allclose(shares, pd.read_csv(tmp_path / "rows.csv").p1, atol=0.22)

    plt.switch_backend("agg")
    assert arviz.plot_posterior(data, var_names="mu").size == 2
    assert len(arviz.plot_ppc(data, num_pp_samples=5).lines) >= 5
    plt.close("all")


def test_names_that_netcdf_forbids_are_mended(command_json, tmp_path):
    table, model = tmp_path / "t.csv", tmp_path / "m.model"
    table.write_text("chain,a/b,n\nné,1,2\nx,,3\nx,2,0\n", encoding="utf-8")
    model.write_text(
        "draw[chain] ~ normal(0, 1)\nboth = [draw[chain], 2 * draw[chain]]\n"
        "observe `a/b` ~ normal(draw[chain], 1)\nobserve n ~ poisson(exp(draw[chain]))\n"
    )
    summary = command_json("fit", table, model, "--out", tmp_path)
    data = arviz.from_netcdf(tmp_path / "posterior.nc")
    means = data.posterior.mean(["chain", "draw"])
    parameters = summary["parameters"]
    assert means.draw_1.sel(chain_1="né") == pytest.approx(parameters["draw[né]"]["mean"])
    assert means.both.sel(both_dim_0=1, chain_1="né") == pytest.approx(
        parameters["both[1][né]"]["mean"]
    )
    assert data.observed_data.a_b.to_series().to_dict() == {0: 1, 2: 2}
    assert data.observed_data.n.dtype == np.int64


def test_overwriting_leaves_nothing_stale_and_removes_nothing_else(command, tmp_path):
    assert command(*ROD, "--out", tmp_path).returncode == 0
    for name in ("notes.txt", "odds.svg"):
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    assert command(*KNUTH, "--out", tmp_path).returncode == 2
    assert contents(tmp_path) == before
    assert command(*KNUTH, "--out", tmp_path, "--overwrite").returncode == 0
    kept = {"notes.txt", "odds.svg"}
    written = {"summary.json", "report.json", "report.html", "histogram.svg", "bins.svg"}
    assert set(contents(tmp_path)) == kept | written


@pytest.mark.parametrize(
    ("run", "room", "file"), [(KNUTH, 4000, "histogram.svg"), (ROD, 100_000, "posterior.nc")]
)
def test_a_full_disk_leaves_the_earlier_run(command, tmp_path, run, room, file):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert command(*ROD, "--out", tmp_path).returncode == 0
    before = contents(tmp_path)
    done = command(*run, "--out", tmp_path, "--overwrite", preexec_fn=limit_files)
    assert done.returncode == 1
    assert f"cannot write {tmp_path}/{file}" in done.stderr
    assert contents(tmp_path) == before


def test_a_misspelt_true_value_does_not_lose_the_run(command, tmp_path):
    done = command(*ROD, "--truth", "lenght=42", "--out", tmp_path)
    assert done.returncode == 2
    assert "'lenght', which is not a parameter; this run has true_length, scatter" in done.stderr
    assert {"posterior.nc", "report.html"} <= set(contents(tmp_path))


def test_python_saves_the_same_figures(command, tmp_path):
    command(*ROD, "--truth", "scatter=0.006", "--out", tmp_path / "command")
    kilochain.fit(*ROD[1:], truth="scatter=0.006", out=tmp_path / "python")
    ours, theirs = contents(tmp_path / "python"), contents(tmp_path / "command")
    assert ours.keys() == theirs.keys()
    assert all(ours[name] == theirs[name] for name in ours if name.endswith(".svg"))
