"""Makes plain games, and writes down what the engine needs to know of a position."""

import math
import numbers
import struct
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.game_type import read_game_type
from paxzero.game.natural.encoding import Encoding
from paxzero.game.natural.numbered import numbered_class
from paxzero.game.plain import alpha_zero_general, open_spiel
from paxzero.game.plain_game import NUMERIC_HOOKS, OTHER_HOOKS, PlainGame

_ROUNDING = 1e-6
_INTEGERS = (int, np.integer)
_CHANCES = "chance_probabilities"


class Rules:
    """A class with its arguments. A position's *description* is one record of type `layout`."""

    def __init__(
        self, game_class: type, arguments: Mapping[str, Any], encoding: Encoding | None = None
    ) -> None:
        """Natural rules need an `encoding`, and their games are then `NumberedGame`s."""
        self.game_class, self.arguments, self.name = game_class, arguments, game_class.__name__
        self._is_adapted = alpha_zero_general.is_in_its_style(game_class)
        self.encoding = encoding
        self._numbered = encoding and numbered_class(game_class, arguments, encoding)
        game = self.new_game()
        self.num_actions = self.count(game, "num_actions")
        self.hooks = [h for h in (*NUMERIC_HOOKS, *OTHER_HOOKS) if callable(getattr(game, h, None))]
        methods = ["observation", *(hook for hook in NUMERIC_HOOKS if hook in self.hooks)]
        if hasattr(game, _CHANCES):
            methods.insert(0, _CHANCES)
        self._shapes = {method: self._numbers(game, method).shape for method in methods}
        self.num_outcomes = math.prod(self._shapes.get(_CHANCES, (0,)))
        self.game_type = read_game_type(game, self.name, has_chance=self.num_outcomes > 0)
        count = self.game_type.num_players
        self._status, self._no_results = struct.Struct(f"={count}fb?"), (0.0,) * count
        self.layout = np.dtype(
            [
                ("results", np.float32, (count,)),
                ("player", np.int8),  # -1 if the game names none, after its end or during chance
                ("is_over", np.bool_),
                *((method, np.float32, shape) for method, shape in self._shapes.items()),
                ("legal", np.bool_, (self.num_actions,)),
            ]
        )

    @property
    def class_path(self) -> str | None:
        """By which another process can import the class, if it can."""
        name = self.game_class.__module__
        module = sys.modules.get(name)
        is_in_a_file = hasattr(module, "__file__") and name != "__main__"
        is_found = is_in_a_file and getattr(module, self.name, None) is self.game_class
        return f"{name}.{self.name}" if is_found else None

    def new_game(self) -> PlainGame:
        """At its start."""
        if self._numbered:
            return self._numbered()
        if open_spiel.is_a_user_s_game(self.game_class):
            return open_spiel.adapt(self.game_class, self.arguments)
        game = self.game_class(**self.arguments)
        return alpha_zero_general.adapt(game) if self._is_adapted else game

    def adopted(self, game: PlainGame) -> PlainGame:
        """An object of the user's class, as these rules take it."""
        return (
            self._numbered(game) if self._numbered and isinstance(game, self.game_class) else game
        )

    def move_names(self, actions: Sequence[int], start: Callable[[], Any]) -> list[str]:
        """In natural rules, as far as they can be played. Else there are none."""
        names = []
        with suppress(Exception):
            game = start()
            for action in actions if self.encoding else ():
                is_chance = bool(game.outcomes())
                names.append(
                    game.format_outcome(action) if is_chance else game.format_action(action)
                )
                game.play(action)
        return names

    def count(self, game: PlainGame, method: str) -> int:
        """What `num_actions` or `max_num_steps` gives."""
        count = getattr(game, method)()
        if not isinstance(count, numbers.Integral) or count < 1:
            raise UserError(f"{self.name}.{method} must give a positive int, not {count!r}.")
        return int(count)

    def describe(self, game: PlainGame) -> bytes:
        """Raises UserError if a method gives something that it must not."""
        result, player, parts = game.result(), game.current_player(), [b""]
        is_a_player_s_turn = result is None
        for method, shape in self._shapes.items():
            is_moot = method is _CHANCES and result is not None
            array = np.zeros(shape, np.float32) if is_moot else self._numbers(game, method)
            if array.shape != shape:
                raise UserError(
                    f"{self.name}.{method} has the shape {array.shape} here, and {shape} at the "
                    "start. It must always have the same shape."
                )
            parts.append(array.tobytes())
            is_a_player_s_turn &= method is not _CHANCES or not (array.size and array.any())
        is_named = player in range(len(self._no_results))
        if is_a_player_s_turn and not is_named:
            raise UserError(
                f"{self.name}.current_player must give a number from 0 to "
                f"{len(self._no_results) - 1}, not {player!r}. num_players sets how many play."
            )
        results = self._no_results if result is None else self._checked_results(result)
        parts[0] = self._status.pack(*results, int(player) if is_named else -1, result is not None)
        parts.append(self._legal_mask(game) if is_a_player_s_turn else bytes(self.num_actions))
        return b"".join(parts)

    def read(self, description: bytes) -> Any:
        """Its fields by name."""
        return np.frombuffer(description, self.layout)[0]

    def choices(self, description: bytes) -> np.ndarray:
        """The numbers that `play` may be given: legal actions, or possible outcomes."""
        fields = self.read(description)
        is_chance = self.num_outcomes and fields[_CHANCES].any()
        return np.flatnonzero(fields[_CHANCES] > 0 if is_chance else fields["legal"])

    def _legal_mask(self, game: PlainGame) -> Any:
        mask, actions = bytearray(self.num_actions), game.legal_actions()
        if not hasattr(actions, "__iter__"):
            raise UserError(f"{self.name}.legal_actions must give a list, not {actions!r:.60}.")
        for action in actions:
            is_number = isinstance(action, _INTEGERS) and type(action) is not bool
            if not (is_number and 0 <= action < self.num_actions):
                raise UserError(
                    f"{self.name}.legal_actions holds {action!r:.60}. It must list the legal "
                    f"actions' numbers, which are ints from 0 to {self.num_actions - 1}."
                )
            mask[action] = 1
        return mask

    def _checked_results(self, result: Any) -> list[float]:
        game = self.game_type
        try:
            listed = [result] if game.num_players == 1 and np.ndim(result) == 0 else result
            results = [float(listed[player]) for player in range(len(listed))]
        except (TypeError, ValueError, LookupError):
            results = []
        total = game.lowest + game.highest
        is_balanced = game.num_players != 2 or abs(sum(results) - total) <= _ROUNDING * game.scale
        if len(results) == game.num_players and is_balanced:
            return results
        advice = (
            f"two numbers that add up to {total:g}: ({game.highest:g}, {game.lowest:g}) if player "
            "0 has won. If the results have another range, give it as return_range"
            if game.num_players == 2
            else f"a number for each of its {game.num_players} players"
        )
        raise UserError(
            f"{self.name}.result gives {result!r:.60}. It must give None while the game goes on, "
            f"and then {advice}."
        )

    def _numbers(self, game: PlainGame, method: str) -> np.ndarray:
        given = getattr(game, method)()
        try:
            if given is not None:
                return np.asarray(given, np.float32)
        except (TypeError, ValueError):
            pass
        raise UserError(
            f"{self.name}.{method} must give numbers, in a NumPy array or in lists of equal "
            f"length. It gives {given!r:.100}."
            + " Where a player is to move, give 0 for each outcome."
            * (method is _CHANCES)
        )
