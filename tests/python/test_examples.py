"""The C++, C and Fortran examples, built as an outside project against an installed copy."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

import kilochain

BUILD = Path(kilochain._core.__file__).parents[2]
EXAMPLES = Path(__file__).parents[2] / "examples"
DEMO = ("data/planets.csv", "data/planets.model")


def run(*words, **variables):
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def built(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    run("cmake", "-S", EXAMPLES, "-B", folder, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder)
    return folder


@pytest.fixture
def expected(command_json):
    return command_json("fit", *DEMO, "--seed", 7) | {"seconds": None}


def test_cpp_prints_the_commands_json(built, expected):
    assert json.loads(run(built / "fit_cpp", *DEMO)) | {"seconds": None} == expected


def test_c_builds_with_pkg_config_and_gives_the_commands_numbers(prefix, tmp_path, expected):
    (package,) = prefix.glob("**/kilochain.pc")
    flags = run("pkg-config", "--cflags", "--libs", "kilochain", PKG_CONFIG_PATH=package.parent)
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, EXAMPLES / "fit.c", "-o", tmp_path / "fit", *shlex.split(flags))
    lines = run(tmp_path / "fit", *DEMO, LD_LIBRARY_PATH=package.parents[1]).splitlines()
    assert {name: (float(mean), float(sd)) for name, mean, sd in map(str.split, lines)} == {
        name: (found["mean"], found["sd"]) for name, found in expected["parameters"].items()
    }


def test_fortran_fits_a_table_and_a_likelihood_of_its_own(built):
    y = np.array([2.9, 5.3, 6.8, 9.4, 10.7, 13.1])
    design = np.column_stack([np.arange(1, 7), np.ones(6)])
    spread = 100 * design @ design.T + 0.25 * np.eye(6)
    slope = 100 * design[:, 0] @ np.linalg.solve(spread, y)
    log_evidence = -(y @ np.linalg.solve(spread, y) + np.linalg.slogdet(2 * np.pi * spread)[1]) / 2
    fits = np.loadtxt(run(built / "line_fortran").splitlines())
    assert len(fits) == 2
    for mean, sd, found, error in fits:
        assert abs(mean - slope) < 5 * sd / np.sqrt(4000)
        assert abs(found - log_evidence) < 5 * error


def test_the_library_exports_its_own_names_alone(prefix):
    (library,) = prefix.glob("**/libkilochain.so")
    names = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert "kc_fit" in names
    assert [name for name in names if not name.startswith("kc_") and "9kilochain" not in name] == []
