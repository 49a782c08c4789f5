"""Explains the errors that arise where a game's class gets in the way of pax, its base class."""

import dis
import inspect
from collections.abc import Iterator
from contextlib import contextmanager

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError

# pax has more methods than these, but it calls none of the others on a game.
_CALLED_BY_PAX = {
    *("apply", "copy", "replace", "submodules", "scan_bugs", "tree_flatten", "tree_unflatten"),
    *("find_and_register_pytree_attributes", "_class_fields", "_scan_fields"),
}
_READ_ONLY = {"name", "training"}
_ADVICE = {
    "Detected a shared ndarray": (
        "gives the same array to two attributes, which pax forbids. Make one array for each."
    ),
    "Unregistered field": (
        "has an array as a class attribute, which pax forbids. Move it out of the class, to the "
        "top of the file."
    ),
}


@contextmanager
def explaining_clashes(game_class: type) -> Iterator[None]:
    """Turn an exception into a UserError, if a clash with pax accounts for it."""
    try:
        yield
    except Exception as error:
        if names := _clashing_names(game_class):
            raise UserError(
                f"{game_class.__name__} has its own {' and '.join(names)}. A game is a pax.Module, "
                f"and pax needs that name for itself. Rename yours, say to my_{names[0]}. "
                f"(The error was: {error!s:.200})"
            ) from None
        for words, advice in _ADVICE.items():
            if words in str(error):
                raise UserError(f"{game_class.__name__} {advice}") from None
        raise


def _clashing_names(game_class: type) -> list[str]:
    own = [vars(base) for base in game_class.__mro__ if base not in pax.Module.__mro__]
    methods = [inspect.unwrap(m) for names in own for m in names.values() if inspect.isfunction(m)]
    assigned = {
        instruction.argval
        for method in methods
        for instruction in dis.get_instructions(method)
        if instruction.opname == "STORE_ATTR"
    }
    return sorted(assigned.union(*own) & _CALLED_BY_PAX | assigned & _READ_ONLY)
