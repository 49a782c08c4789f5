"""Packages that only some features need."""

import importlib
from types import ModuleType

from paxzero.base.errors import UserError


def import_extra(package: str, purpose: str) -> ModuleType:
    """The module, or a message that says how to get it."""
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError:
        raise UserError(
            f"{purpose} needs {package}. Install it with: pip install {package}"
        ) from None
