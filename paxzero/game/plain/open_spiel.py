"""A `pyspiel.Game` that a user wrote in Python, which runs behind the OpenSpiel adapter.

The engine hosts the user's own class, so that workers import it as they do any other.
"""

import sys
from collections.abc import Mapping
from typing import Any

from paxzero.base.classes import import_class
from paxzero.game.plain_game import PlainGame

ADAPTER = "games.open_spiel_adapter.OpenSpielGame"


def is_a_user_s_game(game_class: type) -> bool:
    """The adapter itself finds OpenSpiel's own games, in any process."""
    pyspiel = sys.modules.get("pyspiel")
    is_its_own = game_class.__module__.partition(".")[0] in ("pyspiel", "open_spiel")
    return pyspiel is not None and issubclass(game_class, pyspiel.Game) and not is_its_own


def adapt(game_class: type, arguments: Mapping[str, Any]) -> PlainGame:
    """The start of a game. The `arguments` are the adapter's, whose `name` may be left out."""
    if "name" not in arguments:
        # Only an object knows its type, and making one may need the type's default parameters.
        pyspiel, defaults = sys.modules["pyspiel"], dict[str, Any]()
        for value in vars(sys.modules[game_class.__module__]).values():
            if isinstance(value, pyspiel.GameType):
                defaults |= value.parameter_specification
        kind = (game_class(defaults) if defaults else game_class()).get_type()
        pyspiel.register_game(kind, game_class)  # in case its module has not
        arguments = {**arguments, "name": kind.short_name}
    return import_class(ADAPTER)(**arguments)
