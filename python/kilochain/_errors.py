"""The exceptions and warnings that are the package's own."""


class InputError(ValueError):
    """A fault in the table, the model or the options. The message names the place and the cause."""


class Interrupted(RuntimeError):
    """A `progress` callback, or `max_time`, stopped the run before any draw was kept."""


class ConvergenceWarning(UserWarning):
    """There is a result, but the diagnostics do not vouch for it."""
