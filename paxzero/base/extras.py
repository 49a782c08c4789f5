"""Packages that only some features need."""

import importlib
from types import ModuleType

from paxzero.base.errors import UserError


def import_extra(package: str, purpose: str, extra: str | None = None) -> ModuleType:
    """The module, or a message that says how to get it: by its name, or as paxzero's `extra`."""
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError:
        wanted = f'"paxzero[{extra}]"' if extra else package
        raise UserError(
            f"{purpose} needs {package}. Install it with: pip install {wanted}"
        ) from None
