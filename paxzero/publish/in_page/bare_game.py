"""Stands in a page for a compiled game whose own Python stays behind."""

from typing import Any

from paxzero.backend.compiler import jit
from paxzero.game.compiled_game import Enviroment, has_hook

CONSTANTS = ("num_actions", "max_num_steps", "num_players", "return_range", "title", "aim")
ARRAYS = (
    *("is_terminated", "observation", "canonical_observation", "invalid_actions"),
    *("current_player", "chance_probabilities"),
)


@jit
def read_arrays(env: Enviroment) -> dict[str, Any]:
    """What the game's methods give. In a page, this runs as JavaScript."""
    return {name: getattr(env, name)() for name in ARRAYS if has_hook(env, name)}


def bare_class(name: str, constants: dict[str, Any], arrays: list[str]) -> type:
    """Its objects have the game's `leaves`, and answer these methods alone."""
    members: dict[str, Any] = {"_pytree_attributes": ("leaves",)}
    members |= {key: lambda _, value=value: value for key, value in constants.items()}
    members |= {key: lambda env, key=key: read_arrays(env)[key] for key in arrays}
    return type(name, (Enviroment,), members)
