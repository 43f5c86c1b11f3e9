"""A Bayesian sampler that runs many chains at once, on a CPU or a GPU."""

import importlib
from typing import Any

from kilochain._commands import (
    bayesian_blocks,
    columns,
    compare,
    compile,
    fit,
    knuth_bins,
    mixture,
    reject,
    report,
)
from kilochain._core import version as __version__
from kilochain._errors import ConvergenceWarning, InputError, Interrupted
from kilochain._groups import Groups
from kilochain._likelihood import fit_likelihood, parameter_names
from kilochain._results import Comparison, Histogram, MixtureChoice, Rejection, Result

__all__ = [
    "Comparison",
    "ConvergenceWarning",
    "Groups",
    "Histogram",
    "InputError",
    "Interrupted",
    "MixtureChoice",
    "Rejection",
    "Result",
    "__version__",
    "bayesian_blocks",
    "columns",
    "compare",
    "compile",
    "fit",
    "fit_likelihood",
    "knuth_bins",
    "mixture",
    "parameter_names",
    "reject",
    "report",
]


def __getattr__(name: str) -> Any:
    """PyMC is slow to import and optional, so what needs it waits until it is wanted."""
    if name not in ("pymc", "sample"):
        raise AttributeError(f"module 'kilochain' has no attribute '{name}'")
    translator = importlib.import_module("kilochain.pymc")
    return translator if name == "pymc" else translator.sample
