"""`kilochain compile`: modules that run where there is no compiler."""

import json
import platform

import pytest

import kilochain

# It has groups, a named group, a hierarchy, a limited support and a column statistic.
MODEL = """
tau ~ half_normal(1)
a[lab] ~ normal(mean(share), tau)
gap = a[lab] - a[north]
observe share ~ beta(exp(a[lab] + dose), 2)
"""
TABLE = "note,share,lab,dose\nx,0.2,south,1\ny,0.5,north,2\nz,,north,1\nw,0.7,north,0\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("module")
    (folder / "labs.csv").write_text(TABLE)
    (folder / "labs.model").write_text(MODEL)
    assert kilochain.compile(folder / "labs.model") == folder / "labs.kcm"
    return folder


@pytest.fixture
def bare(command, folder, tmp_path):
    """Fits on a machine with no compiler and an empty cache."""

    def fit(model, **variables):
        machine = {"PATH": str(tmp_path), "KILOCHAIN_CACHE": str(tmp_path / "cache"), **variables}
        return command("fit", folder / "labs.csv", model, "--json", "--ess", 400, env=machine)

    return fit


def test_a_module_needs_no_compiler_and_gives_the_same_numbers(bare, folder, command_json):
    done = bare(folder / "labs.kcm")
    assert done.returncode == 0, done.stderr
    expected = command_json("fit", folder / "labs.csv", folder / "labs.model", "--ess", 400)
    assert json.loads(done.stdout)["parameters"] == expected["parameters"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the targets are x86-64's")
def test_a_module_has_code_for_older_processors(bare, folder):
    native, older = (
        json.loads(bare(folder / "labs.kcm", KILOCHAIN_MARCH=target).stdout)["parameters"]["tau"]
        for target in ("native", "x86-64-v2")
    )
    assert (
        abs(native["mean"] - older["mean"]) < 5 * (native["mcse"] ** 2 + older["mcse"] ** 2) ** 0.5
    )


def test_the_command_writes_the_same_module(command, folder, tmp_path):
    done = command("compile", folder / "labs.model", "--out", tmp_path / "other.kcm")
    assert (done.returncode, done.stdout) == (0, f"{tmp_path / 'other.kcm'}\n")
    assert (tmp_path / "other.kcm").read_bytes() == (folder / "labs.kcm").read_bytes()


def test_without_a_compiler_or_a_module_the_error_says_what_to_do(bare, folder):
    done = bare(folder / "labs.model")
    assert done.returncode == 1
    assert "install g++" in done.stderr and "kilochain compile" in done.stderr


@pytest.mark.parametrize(
    ("change", "variables", "reason"),
    [
        (lambda whole: whole[:-100], {}, "is damaged"),
        (lambda whole: whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:], {}, "is damaged"),
        (lambda whole: whole.replace(b"+ dose", b"* dose", 1), {}, "another model"),
        (lambda whole: whole, {"KILOCHAIN_MARCH": "other"}, "no code for this processor"),
    ],
)
def test_code_that_does_not_suit_is_not_run(bare, folder, tmp_path, change, variables, reason):
    (tmp_path / "changed.kcm").write_bytes(change((folder / "labs.kcm").read_bytes()))
    done = bare(tmp_path / "changed.kcm", **variables)
    assert done.returncode == 1
    assert reason in done.stderr and "install g++" in done.stderr


def test_a_compiler_makes_up_for_a_damaged_module(folder, tmp_path):
    (tmp_path / "cut.kcm").write_bytes((folder / "labs.kcm").read_bytes()[:-100])
    assert kilochain.fit(folder / "labs.csv", tmp_path / "cut.kcm", ess=400).converged


def test_only_its_name_makes_a_file_a_module(bare, folder, tmp_path):
    (tmp_path / "disguised.model").write_bytes((folder / "labs.kcm").read_bytes())
    assert bare(tmp_path / "disguised.model").returncode == 2


def test_compile_refuses_bad_input_and_writes_nothing(command, folder, tmp_path):
    (tmp_path / "bad.model").write_text("mu ~ nromal(0, 1)\nobserve x ~ normal(mu, 1)")
    done = command("compile", tmp_path / "bad.model")
    assert done.returncode == 2 and "did you mean 'normal'" in done.stderr
    done = command("compile", folder / "labs.model", "--out", tmp_path / "bad.model")
    assert done.returncode == 2 and ".kcm" in done.stderr
    assert list(tmp_path.iterdir()) == [tmp_path / "bad.model"]
