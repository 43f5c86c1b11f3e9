"""Samples a PyMC model as it stands, by translating it into the model language."""

from kilochain.pymc.errors import UnsupportedModelError
from kilochain.pymc.sampling import sample
from kilochain.pymc.translation import Translation, translate

__all__ = ["Translation", "UnsupportedModelError", "sample", "translate"]
