"""Fixtures for the tests of the package, which is imported from a build folder."""

import json
import subprocess
from pathlib import Path

import pytest

import kilochain

ROOT = Path(__file__).parents[2]
PROGRAM = Path(kilochain._core.__file__).parents[2] / "kilochain"


@pytest.fixture(autouse=True)
def in_root(monkeypatch):
    """Tests name the example data as data/planets.csv."""
    monkeypatch.chdir(ROOT)


@pytest.fixture
def command():
    """Runs the program of the same build, and returns the finished process."""

    def run(*arguments, **options):
        words = [PROGRAM, *map(str, arguments)]
        return subprocess.run(words, capture_output=True, text=True, timeout=300, **options)

    return run


@pytest.fixture
def command_json(command):
    """What a command that succeeds prints with --json."""

    def run(*arguments, **options):
        done = command(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run
