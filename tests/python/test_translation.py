"""A translated model has PyMC's own log density, and what cannot be translated is named."""

import itertools

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from model_text import log_density
from pymc.model.transform.conditioning import remove_value_transforms
from pymc_models import DAY, MODELS, X0, N, Y

import kilochain
from kilochain.pymc import UnsupportedModelError, translate

UNCOMPILED = pytensor.compile.Mode(linker="py", optimizer=None)
LABEL_RANGES = {"category": 2, "kind": 3, "high": 2, "wild": 2}


def pymc_log_density(model):
    """With the labels summed out. Row i reads element i of one label, or -1 - i of two."""
    plain = remove_value_transforms(model)
    names = [variable.name for variable in plain.basic_RVs]
    labels = [x for x in plain.free_RVs if x.name in LABEL_RANGES]
    factors = pytensor.function(
        plain.value_vars,
        plain.logp(plain.basic_RVs, sum=False),
        mode=UNCOMPILED,
        on_unused_input="ignore",
    )

    def at(point):
        cases = []
        for values in itertools.product(*(range(LABEL_RANGES[x.name]) for x in labels)):
            fixed = {
                x.name: np.full_like(point[x.name], k) for x, k in zip(labels, values, strict=True)
            }
            found = dict(zip(names, factors(**point | fixed), strict=True))
            if not labels:
                return sum(factor.sum() for factor in found.values())
            observed = found.pop(plain.observed_RVs[0].name)
            step = -1 if len(labels) > 1 else 1
            cases.append(observed[::step] + sum(found.pop(x.name) for x in labels))
        return np.logaddexp.reduce(cases).sum() + sum(factor.sum() for factor in found.values())

    return at


@pytest.mark.parametrize("name", MODELS)
def test_the_log_density_is_pymcs(name):
    with pm.Model() as model:
        MODELS[name]()
    translation = translate(model)
    expected = pymc_log_density(model)
    drawn = pm.draw(model.free_RVs, 4, random_seed=1, mode=UNCOMPILED)
    for values in zip(*drawn, strict=True):
        point = {x.name: value for x, value in zip(model.free_RVs, values, strict=True)}
        if name == "ordered_mixture":
            point["mu"] = np.sort(point["mu"])
        parameters = {
            own: value
            for variable, names in translation.names.items()
            for own, value in zip(names, np.ravel(point[variable]), strict=True)
        }
        found = log_density(translation.text, translation.table, parameters)
        assert np.isfinite(found)
        # PyTensor holds some constants in float32.
        assert found == pytest.approx(expected(point), rel=1e-12, abs=1e-5)
    # The library checks a model, and each row, before it first reports progress.
    with pytest.raises(kilochain.Interrupted):
        kilochain.fit(translation.table, text=translation.text, progress=lambda *_: False)


def test_an_order_is_a_constraint():
    with pm.Model():
        MODELS["ordered_mixture"]()
        translation = translate()
    point = dict(
        zip(translation.names["mu"] + translation.names["w"], [1, -1, 0.5, 0.5], strict=True)
    )
    assert log_density(translation.text, translation.table, point) == -np.inf


def test_new_data_changes_the_table_and_not_the_text():
    with pm.Model():
        MODELS["regression_with_data_and_dims"]()
        before = translate()
        pm.set_data({"y_data": Y + 1})
        after = translate()
    assert after.text == before.text
    assert any((column == Y + 1).all() for column in after.table.values())


def observe(mean):
    pm.Normal("y", mean, 1, observed=Y)


def shared_label():
    label = pm.Bernoulli("z", pm.Beta("w", 1, 1), shape=N)
    observe(label)
    pm.Normal("other", label, 1, observed=Y)


def bounded():
    cut = pm.distributions.transforms.Interval(0, 1)
    observe(pm.Normal("a", transform=cut))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: observe(pm.Weibull("a", 1, 1)), "'a'.*Weibull"),
        (lambda: observe(pm.Flat("a")), "'a'.*Flat"),
        (lambda: observe(pm.MvNormal("a", np.zeros(3), np.eye(3))[DAY]), "'a'.*M.*Normal"),
        (lambda: observe(pm.Poisson("a", 3)), "'a'.*Poisson can only be observed"),
        (lambda: observe(pm.DiracDelta("a", 0)), "'a'.*DiracDelta"),
        (lambda: observe(pt.i0(pm.Normal("a"))), "'y'.*I0"),
        (lambda: observe(pt.sort(pm.Normal("a", shape=N))), "'y'.*Sort"),
        (lambda: observe(pm.Normal("a").astype(int)), "'y'.*Cast"),
        (lambda: observe(pm.Normal("a") + pm.Normal.dist()), "'y'.*not a variable of the model"),
        (lambda: observe(pm.Normal("a") * np.where(DAY, X0, np.nan)), "'y'.*nan"),
        (lambda: observe(pm.Normal("a") * pm.Bernoulli("z", 0.5)), "'y'.*label 'z'"),
        (lambda: observe(pm.Normal("a") * pm.Bernoulli("z", 0.5, shape=3)[DAY]), "'y'.*label 'z'"),
        (lambda: observe(pm.Normal("a", pm.Bernoulli("z", 0.5, shape=N))), "'z'"),
        (lambda: observe(pm.Potential("extra", pm.Normal("a"))), "'extra'.*Potential"),
        (lambda: pm.Normal("a"), "an observed"),
        (shared_label, "'z'.*one observed"),
        (bounded, "'a'.*Interval"),
    ],
)
def test_a_refusal_names_the_variable_and_the_operation(build, message):
    with pm.Model(), pytest.raises(UnsupportedModelError, match=message):
        build()
        translate()
