"""A user's optimiser and losses, which a setting names by a dotted path or holds as an object."""

import re
from typing import Any, Self

from paxzero.base.classes import import_module_of
from paxzero.base.errors import UserError, did_you_mean

AN_OBJECT = "<object>"
_OF_OPTAX = r"optax\.(contrib\.)?[a-z]\w*"


class Given(str):
    """An object among the settings. Files and logs see only the text `AN_OBJECT`."""

    value: Any

    def __new__(cls, value: Any) -> Self:
        text = super().__new__(cls, AN_OBJECT)
        text.value = value
        return text


def load_function(name: str) -> Any:
    """The object that was given, or the one at a dotted path."""
    if isinstance(name, Given):
        return name.value
    module, attribute = import_module_of(name, "function"), name.rpartition(".")[2]
    if not hasattr(module, attribute):
        advice = did_you_mean(attribute, dir(module))
        raise UserError(f"{module.__name__} has no {attribute}.{advice}")
    return getattr(module, attribute)


def check_stored_name(name: str, flag: str) -> None:
    """For a name that comes from a file and not from the user. Imports nothing."""
    if name == AN_OBJECT:
        raise UserError(
            f"This run's {flag} was a Python object, which no file can hold. Give it again."
        )
    if not re.fullmatch(_OF_OPTAX, name):
        raise UserError(
            f"This run's {flag} is {name[:200]!r}, which is not optax's, and importing it runs its "
            f"code. If you trust it, name it again with {flag}."
        )
