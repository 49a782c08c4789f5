"""Moves of natural rules as their own class has them, for what people see.

Each function takes one game, as the engine hosts it.
"""

from typing import Any

from paxzero.game.natural.encoding import Encoding
from paxzero.game.natural.move_parts import is_a_value


def encoding_of(env: Any) -> Encoding | None:
    """None unless the game has natural rules."""
    return env.host.rules.encoding if env.RULES_RUN_ON_THE_HOST else None


def stored_encoding_of(env: Any) -> str | None:
    """As a model's record has it."""
    encoding = encoding_of(env)
    return encoding.to_json() if encoding else None


def is_natural(env: Any) -> bool:
    """Does its class define `legal_moves`?"""
    return encoding_of(env) is not None


def move_value(env: Any, action: int, game: Any = None) -> Any:
    """What the class's `play` takes for a legal action. Other games take the number itself.

    A move may refer to a game's own pieces, so it is taken from the user's `game`, if one is given.
    """
    if not is_natural(env):
        return action
    move = env.hosted_object().moves()[action]
    if not hasattr(game, "legal_moves") or is_a_value(move):
        return move
    own = type(env.hosted_object())(game)
    return own.moves()[action]
