"""How the translator refuses a model."""

from collections.abc import Iterator
from contextlib import contextmanager


class UnsupportedModelError(ValueError):
    """The model uses something that the model language cannot express."""


class RefusalError(Exception):
    """The same, raised where the variable's name is not at hand. `blaming` adds it."""


@contextmanager
def blaming(name: str) -> Iterator[None]:
    try:
        yield
    except RefusalError as refusal:
        raise UnsupportedModelError(f"cannot translate {name!r}: {refusal}") from None
