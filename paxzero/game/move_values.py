"""Moves of natural rules as their own class has them, for what people see.

Each function takes one game, as the engine hosts it.
"""

from typing import Any

from paxzero.game.natural.encoding import Encoding
from paxzero.game.natural.values import word


def encoding_of(env: Any) -> Encoding | None:
    """None unless the game has natural rules."""
    return env.host.rules.encoding if env.RULES_RUN_ON_THE_HOST else None


def is_natural(env: Any) -> bool:
    """Does its class define `legal_moves`?"""
    return encoding_of(env) is not None


def move_value(env: Any, action: int) -> Any:
    """What the class's `play` takes for a legal action. Other games take the number itself."""
    return env.hosted_object().moves()[action] if is_natural(env) else action


def action_of(env: Any, move: Any) -> int | None:
    """The reverse of `move_value`. None for a move that is not legal in natural rules."""
    if not is_natural(env):
        return int(move)
    text = word(move)
    return next(
        (a for a, legal in env.hosted_object().moves().items() if word(legal) == text), None
    )


def side_names(env: Any) -> list[str]:
    """By seat, if natural rules keep the name of the player to move. Else there are none."""
    encoding = encoding_of(env)
    return list(encoding.sides) if encoding else []
