"""The contract of a game in ordinary Python. Nothing here loads JAX."""

import copy
import random
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Self, TypeVar

Option = TypeVar("Option")

NATURAL_METHODS = ("legal_moves", "play", "current_player", "result")
PLAIN_METHODS = (
    "num_actions",
    "max_num_steps",
    "legal_actions",
    "play",
    "current_player",
    "result",
    "observation",
)
# The optional methods, which mean what they do in `paxzero.game.compiled_game`. These give numbers:
NUMERIC_HOOKS = (
    *("cell_features", "action_features", "action_parts"),
    *("cell_targets", "risky_actions"),
)
OTHER_HOOKS = (
    *("board_shape", "action_cells", "num_words"),
    *("symmetries", "parse_action", "format_action", "format_outcome", "render", "board_view"),
    *("title", "aim", "commentary", "effect_of", "remarks"),
    *("with_position", "position_text", "standard_rules", "format_uci"),
    *("default_settings", "shipped_model", "adjustable_arguments", "has_perfect_information"),
)

# Set while the engine runs natural rules, to answer `game.chance(options)`
chance_handler = ContextVar[Callable[[Any, Any], Any] | None]("chance_handler", default=None)


class PlainGame:
    """The rules and state of a game, as a mutable object. `__init__` makes the start position.

    *Natural* rules define the NATURAL_METHODS, and may call `chance`. Rules that number their own
    actions define the PLAIN_METHODS, and perhaps `chance_probabilities`. Both may also define
    `num_players`, `return_range`, and the hooks above.
    """

    def legal_moves(self) -> Iterable[Hashable]:
        """In any order, and as any values. A finished game is never asked."""
        raise NotImplementedError

    def chance(self, options: Iterable[Option] | Mapping[Option, float]) -> Option:
        """One of the options, each as likely as any other, or a key of a dict by its weight.

        Natural rules may call it in `play` and in `__init__`. Outside the engine it just draws.
        """
        if handler := chance_handler.get():
            return handler(self, options)
        weights = list(options.values()) if isinstance(options, Mapping) else None
        return random.choices(list(options), weights)[0]

    def num_actions(self) -> int:
        """How many actions there are, legal or not."""
        raise NotImplementedError

    def max_num_steps(self) -> int:
        """The most moves in a game. One that is cut off here is a draw for two, else a loss."""
        raise NotImplementedError

    def legal_actions(self) -> Iterable[int]:
        """The numbers of the actions that can be played. A finished game is never asked."""
        raise NotImplementedError

    def play(self, action: Any) -> None:
        """Make a legal move, or let an outcome of chance happen, in place."""
        raise NotImplementedError

    def current_player(self) -> int:
        """Who is to move, from 0."""
        raise NotImplementedError

    def result(self) -> Sequence[float] | None:
        """None while the game goes on. Then a number for each player, such as (1, -1) or (0, 0)."""
        raise NotImplementedError

    def observation(self) -> Any:
        """Numbers of a fixed shape, in lists or NumPy, as the player to move sees the position."""
        raise NotImplementedError

    def copy(self) -> Self:
        """A game that shares nothing with this one that a move changes."""
        return copy.deepcopy(self)
