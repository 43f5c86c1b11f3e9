"""A likelihood written in NumPy or JAX, against a posterior that is known exactly."""

import signal

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import kilochain

PRIORS = "line[2] ~ normal(0, 10)"
DESIGN = np.column_stack([np.ones(8), np.arange(8)])
Y = 2 + 0.5 * np.arange(8) + np.sin(np.arange(8))


def log_likelihood(points, library=np):
    residuals = Y - points @ DESIGN.T
    return -library.sum(residuals**2 + np.log(2 * np.pi), axis=-1) / 2


def with_gradient(points):
    return log_likelihood(points), (Y - points @ DESIGN.T) @ DESIGN


def assert_exact(result):
    means = np.linalg.solve(DESIGN.T @ DESIGN + np.eye(2) / 100, DESIGN.T @ Y)
    for found, mean in zip(result.to_dict()["parameters"].values(), means, strict=True):
        assert abs(found["mean"] - mean) < 5 * found["mcse"]
    spread = 100 * DESIGN @ DESIGN.T + np.eye(8)
    log_evidence = -(Y @ np.linalg.solve(spread, Y) + np.linalg.slogdet(2 * np.pi * spread)[1]) / 2
    assert abs(result.log_evidence.value - log_evidence) < 5 * result.log_evidence.error


def test_numpy_without_a_gradient():
    assert kilochain.parameter_names(text=PRIORS) == ["line[0]", "line[1]"]
    assert_exact(kilochain.fit_likelihood(log_likelihood, text=PRIORS))


def test_numpy_with_a_gradient():
    result = kilochain.fit_likelihood(with_gradient, text=PRIORS, gradient=True, sampler="hmc")
    assert_exact(result)
    # A scrambled gradient would leave the draws exact, but need very short steps.
    assert result.to_dict()["sampling"]["leapfrog_steps"] < 12


def test_jax_compiles_once_for_a_fixed_batch():
    traces = []

    def one_point(point):
        traces.append(1)
        return log_likelihood(point, jnp)

    with jax.enable_x64():
        function = jax.jit(jax.vmap(jax.value_and_grad(one_point)))
        assert_exact(kilochain.fit_likelihood(function, text=PRIORS, gradient=True, batch=48))
    assert len(traces) == 1


def test_a_masked_value_is_a_likelihood_of_zero():
    def cut(points):
        return np.ma.masked_where(points[:, 0] < 2, log_likelihood(points))

    assert kilochain.fit_likelihood(cut, text=PRIORS).draws["line[0]"].min() >= 2


def test_the_function_may_keep_and_change_its_argument():
    kept = []

    def meddling(points):
        answer = log_likelihood(points)
        points[:] = len(kept)
        kept.append(points)
        return answer

    assert_exact(kilochain.fit_likelihood(meddling, text=PRIORS))
    assert all((points == call).all() for call, points in enumerate(kept))


@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), KeyboardInterrupt(), SystemExit(3)])
@pytest.mark.parametrize("share_of_run", [0, 0.5, 1])
def test_an_exception_reaches_the_caller_intact(error, share_of_run):
    calls, last = [], None

    def failing(points):
        if len(calls) == last:
            raise error
        calls.append(1)
        return log_likelihood(points)

    kilochain.fit_likelihood(failing, text=PRIORS)
    calls, last = [], int(share_of_run * (len(calls) - 1))
    with pytest.raises(type(error)) as caught:
        kilochain.fit_likelihood(failing, text=PRIORS)
    assert caught.value is error
    assert "failing" in [entry.name for entry in caught.traceback]
    if isinstance(error, KeyboardInterrupt):
        assert error.result is None


def test_ctrl_c_inside_the_function_keeps_the_draws():
    phases, sent = [], []

    def interrupted(points):
        if phases[-1:] == [("sampling", True)] and not sent:
            sent.append(True)
            signal.raise_signal(signal.SIGINT)
        return log_likelihood(points)

    with pytest.raises(KeyboardInterrupt) as caught:
        kilochain.fit_likelihood(
            interrupted,
            text=PRIORS,
            ess=1e7,
            progress=lambda phase, fraction: phases.append((phase, fraction > 0)),
        )
    assert caught.value.result.to_dict()["interrupted"]
    assert np.isfinite(caught.value.result.draws["line[0]"]).all()


@pytest.mark.parametrize(
    ("function", "gradient", "message"),
    [
        (lambda points: log_likelihood(points).sum(), False, "one number for each"),
        (lambda points: log_likelihood(points)[:, None], False, "one number for each"),
        (lambda points: None, False, "one number for each"),
        (with_gradient, False, "gradient=True"),
        (log_likelihood, True, "gradient=True"),
        (lambda points: (log_likelihood(points), points[0]), True, "the gradient must have"),
    ],
)
def test_a_wrong_answer_is_refused(function, gradient, message):
    with pytest.raises(kilochain.InputError, match=message):
        kilochain.fit_likelihood(function, text=PRIORS, gradient=gradient)


def test_priors_may_come_from_a_module(tmp_path, monkeypatch):
    module = kilochain.compile(text=PRIORS, out=tmp_path / "priors.kcm")
    monkeypatch.setenv("KILOCHAIN_CXX", "absent")
    assert_exact(kilochain.fit_likelihood(log_likelihood, module))
