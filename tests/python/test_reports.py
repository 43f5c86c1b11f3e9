"""The worked examples of docs/examples.md, and the pages that they and odder runs leave."""

import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import PROGRAM, ROOT
from playwright.sync_api import sync_playwright

OF_DRAWS = {"density", "corner", "ranks"}
OF_MIXTURE = OF_DRAWS | {"classes", "certainty"}
# Each example's figures, and what its page opens with.
EXAMPLES = {
    "rod": (OF_DRAWS, "The posterior has true_length = 42.13"),
    "naive": (OF_DRAWS, "The posterior has true_period = "),
    "blunders": (OF_MIXTURE, "Of 40 rows, 37 (92.5%)"),
    "radius": (OF_MIXTURE, "Of 3,040 rows"),
    "log-radius": (OF_MIXTURE, "Of 3,040 rows"),
    "counts": (OF_MIXTURE | {"evidence"}, "The evidence favours"),
    "beta-4-1": ({"rejection"}, "Of 20,000 values"),
    "beta-20-2": ({"rejection"}, "Of 20,000 values"),
    "odds": (OF_DRAWS | {"evidence", "odds"}, "cauchy is favoured over cauchy_normal"),
    "blocks": ({"histogram"}, "The rate changes"),
    "knuth": ({"histogram", "bins"}, "The most probable histogram of x"),
    "walk": (OF_DRAWS, "The posterior has centre = "),
    "two": (OF_MIXTURE | {"evidence"}, "overlap is favoured over overlap_single"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The folder that the commands of docs/examples.md fill."""
    place = tmp_path_factory.mktemp("examples")
    (place / "data").symlink_to(ROOT / "data")
    scripts = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/examples.md").read_text(), re.DOTALL)
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    for script in scripts:
        subprocess.run(
            ["sh", "-ec", script], cwd=place, env=os.environ | {"PATH": path}, check=True
        )
    return place / "results"


@pytest.fixture(scope="module")
def visit():
    """Loads a page in Chromium, and fails on any message, error or request for another file."""
    names = ("chromium-headless-shell", "chromium", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None and not os.environ.get("CI"):
        pytest.skip(f"none of {', '.join(names)} is installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(offline=True)
        events = []
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("request", lambda request: events.append(request.url))

        def load(folder):
            events.clear()
            address = (folder / "report.html").as_uri()
            page.goto(address)
            assert events == [address]
            return page

        yield load


def texts_of(svg):
    """Reading them shows that the file is well-formed."""
    return [node.text for node in ElementTree.parse(svg).iterfind(".//{*}text")]


def check_figures(page, folder, figures):
    assert {path.stem for path in folder.glob("*.svg")} == figures
    assert page.locator("figure > svg").count() == len(figures)
    ids = page.locator("[id]").evaluate_all("nodes => nodes.map(node => node.id)")
    assert len(ids) == len(set(ids))
    for name in figures:
        assert texts_of(folder / f"{name}.svg")
        assert not re.search("NaN|Infinity|undefined", (folder / f"{name}.svg").read_text())


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_has_its_answer_and_figures(results, visit, name):
    assert {path.name for path in results.iterdir() if path.is_dir()} == set(EXAMPLES)
    figures, answer = EXAMPLES[name]
    page = visit(results / name)
    assert page.locator(".answer p").first.inner_text().startswith(answer)
    check_figures(page, results / name, figures)


def test_the_browser_would_notice_a_request(visit, tmp_path):
    (tmp_path / "report.html").write_text('<img src="absent.png">')
    with pytest.raises(AssertionError, match=r"absent\.png"):
        visit(tmp_path)


@pytest.mark.parametrize(
    ("name", "figure", "entries"),
    [
        ("log-radius", "density", {"Data", "95% band", "Component 0", "Component 1"}),
        ("walk", "corner", {"68%", "95%", "99.7%", "Grid posterior", "True value"}),
        ("two", "corner", {"True value", "w", "sigma[1]"}),
        ("odds", "density", {"cauchy", "cauchy_normal"}),
        ("knuth", "histogram", {"Knuth's rule: 80 bins", "21 Bayesian blocks"}),
    ],
)
def test_figures_have_their_parts(results, name, figure, entries):
    assert entries <= set(texts_of(results / name / f"{figure}.svg"))


def test_the_table_lists_the_least_certain_rows(results, visit):
    folder = results / "log-radius"
    cells = visit(folder).locator("tr td:first-child").all_inner_texts()
    rows = np.loadtxt(folder / "rows.csv", delimiter=",", quotechar='"', skiprows=1, usecols=(0, 3))
    doubt = np.abs(rows[:, 1] - 0.5)
    np.testing.assert_allclose(doubt[[int(cell) for cell in cells]], np.sort(doubt)[:10], atol=1e-6)


@pytest.mark.parametrize("name", ["rod", "two", "counts", "knuth", "beta-4-1"])
def test_a_moved_folder_is_drawn_again_the_same(results, command, tmp_path, name):
    for saved in ("report.json", "posterior.nc"):
        if (results / name / saved).exists():
            shutil.copy(results / name / saved, tmp_path)
    assert command("report", tmp_path).returncode == 0
    for drawn in [results / name / "report.html", *(results / name).glob("*.svg")]:
        assert (tmp_path / drawn.name).read_text() == drawn.read_text()


def test_report_plots_what_it_is_asked_to(results, command, tmp_path):
    folder = shutil.copytree(results / "log-radius", tmp_path / "run")
    assert command("report", folder, "--plot", "typical_radius").returncode == 0
    texts = texts_of(folder / "corner.svg")
    assert "typical_radius[1]" in texts
    assert "w" not in texts
    for option, value in [
        ("--plot", "radius"),
        ("--truth", "nu=1"),
        ("--truth", "w"),
        ("--truth", "w=nan"),
    ]:
        done = command("report", folder, option, value)
        assert (done.returncode, option in done.stderr) == (2, True)


@pytest.mark.parametrize("damaged", ["report.json", "posterior.nc"])
def test_report_names_a_damaged_or_missing_file(results, command, tmp_path, damaged):
    folder = shutil.copytree(results / "rod", tmp_path / "run")
    for harm in (lambda path: path.write_bytes(path.read_bytes()[:1000]), os.remove):
        harm(folder / damaged)
        done = command("report", folder)
        assert done.returncode == 2
        assert damaged in done.stderr


def test_a_million_rows_make_a_small_page(command, visit, tmp_path):
    rng = np.random.default_rng(1)
    radii = np.exp(np.concatenate([rng.normal(0.7, 0.5, 800_000), rng.normal(2.5, 0.3, 200_000)]))
    table = tmp_path / "many.csv"
    table.write_text("radius\n" + "\n".join(f"{radius:.7f}" for radius in radii.tolist()))
    runs = {"fit": ["data/planets.model"], "blocks": ["--column", "radius"]}
    for name, arguments in runs.items():
        assert command(name, table, *arguments, "--out", tmp_path / name).returncode == 0
        assert (tmp_path / name / "report.html").stat().st_size < 5e6
        assert "1,000,000 rows" in visit(tmp_path / name).inner_text(".answer")


def test_hundreds_of_parameters_and_thousands_of_chains(command, visit, tmp_path):
    rng = np.random.default_rng(2)
    lines = [
        f"L{lab},{level + rng.normal()}"
        for lab, level in enumerate(rng.normal(50, 3, 200))
        for _ in range(5)
    ]
    (tmp_path / "labs.csv").write_text("lab,concentration\n" + "\n".join(lines))
    wide, many = tmp_path / "wide", tmp_path / "many"
    command(
        "fit",
        tmp_path / "labs.csv",
        "data/laboratories.model",
        "--ess",
        400,
        "--evidence",
        "none",
        "--out",
        wide,
    )
    check_figures(visit(wide), wide, OF_DRAWS | {"intervals"})
    assert {"consensus", "between_labs", "within_lab"} <= set(texts_of(wide / "corner.svg"))
    command("fit", "data/rod.csv", "data/rod.model", "--chains", 4096, "--out", many)
    assert "4,096 chains" in visit(many).inner_text("#ranks")
    assert max((folder / "ranks.svg").stat().st_size for folder in (wide, many)) < 1e5


def test_a_long_tail_gets_logarithmic_axes(command, visit, tmp_path):
    periods = np.exp(np.random.default_rng(3).normal(2, 3, 2000))
    np.savetxt(tmp_path / "orbits.csv", periods, header="period", comments="")
    out = tmp_path / "out"
    command("knuth", tmp_path / "orbits.csv", "--column", "period", "--out", out)
    check_figures(visit(out), out, {"histogram", "bins"})
    texts = texts_of(out / "histogram.svg")
    assert texts.count("period") == 2
    assert {"0.01", "0.1", "1"} <= set(texts)


@pytest.mark.parametrize("data", [["--counts", "n"], ["--values", "n", "--error", "error"]])
def test_blocks_of_counts_and_of_measurements(command, visit, tmp_path, data):
    lines = [f"{t},{5 if t < 20 else 50},2" for t in range(40)]
    (tmp_path / "curve.csv").write_text("t,n,error\n" + "\n".join(lines))
    command("blocks", tmp_path / "curve.csv", "--column", "t", *data, "--out", tmp_path)
    check_figures(visit(tmp_path), tmp_path, {"histogram"})
    assert "2 Bayesian blocks" in texts_of(tmp_path / "histogram.svg")


def test_names_and_cells_stay_text(command, visit, tmp_path):
    column = "</text></svg><script>console.log(1)</script> & 'é' {x}"
    cell = "=1+1<img src=absent.png>"
    periods = (ROOT / "data/pendulum.csv").read_text().split()[1:]
    table = tmp_path / "<b>.csv"
    lines = [f'<i>\x01,"{column}"', *(f"{cell},{period}" for period in periods)]
    table.write_bytes("\n".join(lines).encode().replace(b"\x01", b"\x01\xff"))
    model = tmp_path / "odd.model"
    text = (ROOT / "data/pendulum.model").read_text()
    model.write_text(text.replace("observe period", f"observe `{column}`"))

    assert command("fit", table, model, "--out", tmp_path / "fit").returncode == 0
    page = visit(tmp_path / "fit")
    assert page.locator("script, img, b, i").count() == 0
    assert page.locator("td", has_text=cell).count() == 10
    assert page.locator("pre").last.inner_text() == model.read_text()
    assert column in texts_of(tmp_path / "fit/density.svg")
    assert f'"\'{cell}"' in (tmp_path / "fit/rows.csv").read_text(errors="replace")

    table.write_bytes(b"<i>\x01\xff\n" + "\n".join(periods).encode())
    done = command(
        "knuth",
        table,
        "--column",
        os.fsdecode(b"<i>\x01\xff"),
        "--json",
        "--out",
        tmp_path / "knuth",
    )
    assert json.loads(done.stdout)["counts"]
    assert "<i>\ufffd\ufffd" in texts_of(tmp_path / "knuth/histogram.svg")


def test_drawing_leaves_the_callers_signal_handler(tmp_path):
    script = """
import signal, sys, kilochain
signal.signal(signal.SIGUSR1, lambda *_: print("mine"))
kilochain.knuth_bins([1, 2, 4, 8], out=sys.argv[1])
signal.raise_signal(signal.SIGUSR1)
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("mine\n", "")
