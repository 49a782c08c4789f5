"""Makes plain games, and writes down what the engine needs to know of a position."""

import numbers
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.plain_game import NUMERIC_HOOKS, OTHER_HOOKS, PlainGame
from paxzero.plain import alpha_zero_general

_STATUS = struct.Struct("=fb?")  # result, player, is_over
_ROUNDING = 1e-6


class Rules:
    """A class with its arguments. A position's *description* is one record of type `layout`."""

    def __init__(self, game_class: type, arguments: Mapping[str, Any]) -> None:
        self.game_class, self.arguments, self.name = game_class, arguments, game_class.__name__
        self._is_adapted = alpha_zero_general.is_in_its_style(game_class)
        game = self.new_game()
        self.num_actions = self.count(game, "num_actions")
        self.hooks = [h for h in (*NUMERIC_HOOKS, *OTHER_HOOKS) if callable(getattr(game, h, None))]
        self._shapes = {
            method: self._numbers(game, method).shape
            for method in ("observation", *NUMERIC_HOOKS)
            if method in ("observation", *self.hooks)
        }
        self.layout = np.dtype(
            [
                ("result", np.float32),  # the first player's
                ("player", np.int8),  # -1 if a finished game names none
                ("is_over", np.bool_),
                ("legal", np.bool_, (self.num_actions,)),
                *((method, np.float32, shape) for method, shape in self._shapes.items()),
            ]
        )

    def new_game(self) -> PlainGame:
        """At its start."""
        game = self.game_class(**self.arguments)
        return alpha_zero_general.adapt(game) if self._is_adapted else game

    def count(self, game: PlainGame, method: str) -> int:
        """What `num_actions` or `max_num_steps` gives."""
        count = getattr(game, method)()
        if not isinstance(count, numbers.Integral) or count < 1:
            raise UserError(f"{self.name}.{method} must give a positive int, not {count!r}.")
        return int(count)

    def describe(self, game: PlainGame) -> bytes:
        """Raises UserError if a method gives something that it must not."""
        result, player = game.result(), game.current_player()
        if result is not None:
            player = int(player) if player in (0, 1) else -1
            parts = [
                _STATUS.pack(self._first_result(result), player, True),
                bytes(self.num_actions),
            ]
        elif player in (0, 1):
            parts = [_STATUS.pack(0, int(player), False), self._legal_mask(game)]
        else:
            raise UserError(f"{self.name}.current_player must give 0 or 1, not {player!r}.")
        for method, shape in self._shapes.items():
            array = self._numbers(game, method)
            if array.shape != shape:
                raise UserError(
                    f"{self.name}.{method} has the shape {array.shape} here, and {shape} at the "
                    "start. It must always have the same shape."
                )
            parts.append(array.tobytes())
        return b"".join(parts)

    def read(self, description: bytes) -> Any:
        """Its fields by name."""
        return np.frombuffer(description, self.layout)[0]

    def _legal_mask(self, game: PlainGame) -> Any:
        mask, actions = bytearray(self.num_actions), game.legal_actions()
        if not hasattr(actions, "__iter__"):
            raise UserError(f"{self.name}.legal_actions must give a list, not {actions!r:.60}.")
        for action in actions:
            is_number = type(action) is int or isinstance(action, np.integer)
            if not (is_number and 0 <= action < self.num_actions):
                raise UserError(
                    f"{self.name}.legal_actions holds {action!r:.60}. It must list the legal "
                    f"actions' numbers, which are ints from 0 to {self.num_actions - 1}."
                )
            mask[action] = 1
        return mask

    def _first_result(self, result: Any) -> float:
        try:
            first, second = float(result[0]), float(result[1])
            if len(result) == 2 and abs(first + second) <= _ROUNDING:
                return first
        except (TypeError, ValueError, LookupError):
            pass
        raise UserError(
            f"{self.name}.result gives {result!r:.60}. It must give None while the game goes on, "
            "and then two numbers that add up to 0: (1, -1) if player 0 has won, (-1, 1) if "
            "player 1 has, and (0, 0) for a draw."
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
        )
