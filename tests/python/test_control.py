"""Living in a Python process: the GIL, Ctrl-C, callbacks, threads, forks and exits."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kilochain

DATA = {"x": np.linspace(0, 1, 30)}
MEAN = "mu ~ normal(0, 10)\nobserve x ~ normal(mu, 1)"
ENDLESS = 1e7


@pytest.fixture(autouse=True)
def heeding_ctrl_c():
    """A shell's background job ignores SIGINT, which would leave an endless fit running."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


PRELUDE = f"import kilochain\ndata, text = {{'x': [1.0, 2.0]}}, {MEAN!r}\n"


def script(source):
    words = [sys.executable, "-c", PRELUDE + source]
    return subprocess.run(words, capture_output=True, text=True, timeout=120)


def test_ctrl_c_raises_and_keeps_the_draws():
    def press_soon(phase, fraction):
        if phase == "sampling" and timer.ident is None:
            timer.start()

    timer = threading.Timer(0.02, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt) as caught:
        kilochain.fit(DATA, text=MEAN, ess=ENDLESS, progress=press_soon)
    partial = caught.value.result
    assert partial.to_dict()["interrupted"] and not partial.converged
    assert np.isfinite(partial.draws["mu"]).all()


def test_other_threads_run_and_ctrl_c_works_without_a_callback():
    # The timer is a Python thread, which could not fire while the fit held the GIL.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        kilochain.fit(DATA, text=MEAN, ess=ENDLESS)


def test_an_exception_in_progress_reaches_the_caller():
    error = LookupError("mine")

    def progress(phase, fraction):
        if phase == "adapting":
            raise error

    with pytest.raises(LookupError) as caught:
        kilochain.fit(DATA, text=MEAN, progress=progress)
    assert caught.value is error
    assert caught.traceback[-1].name == "progress"


def test_progress_may_stop_the_run():
    with pytest.raises(kilochain.Interrupted):
        kilochain.fit(DATA, text=MEAN, progress=lambda phase, fraction: False)

    phases = []

    def soon_after_the_start_of_sampling(phase, fraction):
        phases.append(phase)
        return phases.count("sampling") < 2

    with pytest.warns(kilochain.ConvergenceWarning) as warned:
        result = kilochain.fit(
            DATA, text=MEAN, ess=ENDLESS, progress=soon_after_the_start_of_sampling
        )
    assert not result.converged
    assert warned[0].filename == __file__


def test_threads_get_what_they_would_alone():
    def draws(seed):
        return kilochain.fit(DATA, text=MEAN, seed=seed).draws["mu"]

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(draws, range(8)))
    for seed, found in enumerate(together):
        np.testing.assert_array_equal(found, draws(seed))


def test_forked_workers_fit_after_their_parent_has():
    done = script("""
import multiprocessing
def mean(seed):
    return kilochain.fit("data/planets.csv", "data/planets.model", seed=seed).draws["w"].mean()
first = mean(1)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(mean, [1, 1]) == [first, first]
""")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "call",
    [
        "kilochain.fit(data, text=text, ess=1e7, progress=busy)",
        "kilochain.fit_likelihood(busy, text='mu ~ normal(0, 1)', ess=1e7)",
        "[kilochain.fit(data, text=text, ess=ess) and started.set() for ess in (4000, 1e7)]",
    ],
)
def test_python_exits_quietly_under_a_running_fit(call):
    # The callback wants the GIL back while the collection of `lingering` draws out the exit.
    done = script(f"""
import threading, time
started = threading.Event()
def busy(points, *_):
    started.set()
    time.sleep(0.05)
    return isinstance(points, str) or -points[:, 0] ** 2
class Lingering:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)
time.lingering = Lingering()
threading.Thread(target=lambda: {call}, daemon=True).start()
started.wait()
time.sleep(0.02)
""")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_fit_imports_nothing_heavy_and_prints_nothing():
    done = script("""
import sys
kept = kilochain.fit(data, text=text).draws
assert not {"arviz", "pandas", "pymc"} & set(sys.modules)
""")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_translator_needs_no_import_of_its_own(monkeypatch):
    monkeypatch.delattr(kilochain, "pymc")
    assert kilochain.pymc.sample is kilochain.sample


def test_fits_on_every_core_hold_no_memory():
    done = script("""
import resource
def size_after(fits):
    for _ in range(fits):
        kilochain.fit(data, text=text, ess=500)
    return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
print(-size_after(300) + size_after(700))
""")
    # An arena of threads for each fit would come to 5 MB.
    assert int(done.stdout) < 2e6
