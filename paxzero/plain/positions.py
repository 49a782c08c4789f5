"""Describes positions that are given as their actions, and remembers the recent ones.

Whatever has been forgotten is played again, so an answer never depends on what came before.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from paxzero.base.plain_game import PlainGame
from paxzero.plain import copying
from paxzero.plain.errors import explain
from paxzero.plain.rules import Rules

_MOST_POSITIONS = 2**15  # in each of two generations
_MOST_BYTES = 32 * 2**20
_COPIES_OF_A_DESCRIPTION = 8  # a guess at the size of a game's object


class _Position:
    __slots__ = ("description", "game", "maker")

    def __init__(self, description: bytes, game: PlainGame) -> None:
        self.description = description
        # Most positions are a tree's leaves, so one is made ready for copying only when needed.
        self.game: PlainGame | None = game
        self.maker: copying.Maker | None = None


def action_dtype(rules: Rules) -> np.dtype:
    """For lines of actions and outcomes, which are filled up with -1."""
    return np.min_scalar_type(-max(rules.num_actions, rules.num_outcomes))


class PositionCache:
    """A position's key is the bytes of the actions that lead to it from `start`."""

    def __init__(self, rules: Rules, way_to_copy: str, start: copying.Maker) -> None:
        self._rules, self._way, self._start = rules, copying.WAYS[way_to_copy], start
        dtype = action_dtype(rules)
        self._code: Any = dtype.char
        self._width = dtype.itemsize
        each = _COPIES_OF_A_DESCRIPTION * rules.layout.itemsize
        self._capacity = int(np.clip(_MOST_BYTES // each, 2**12, _MOST_POSITIONS))
        self._recent: dict[bytes, _Position] = {}
        self._older: dict[bytes, _Position] = {}

    def describe(self, lines: np.ndarray, on_row: Callable[[int], None] = lambda _: None) -> bytes:
        """The descriptions of int[B, T] `lines`, joined. `on_row` is told of each beforehand."""
        if len(self._recent) > self._capacity:
            self._recent, self._older = {}, self._recent
        content, stride = lines.tobytes(), lines.shape[1] * self._width
        descriptions = []
        for row, length in enumerate(((lines >= 0).sum(1) * self._width).tolist()):
            on_row(row)
            key = content[row * stride : row * stride + length]
            descriptions.append((self._recent.get(key) or self._find(key)).description)
        return b"".join(descriptions)

    def game_after(self, line: np.ndarray) -> PlainGame:
        """A game of the caller's own, after the int[T] `line`."""
        self.describe(line[None])
        key = line[line >= 0].tobytes()
        return self._copy(self._recent[key], key)

    def _find(self, key: bytes) -> _Position:
        """Play on from the latest position on the way that is still known."""
        length = len(key)
        while length >= 0 and not (known := self._known(key[:length])):
            length -= self._width
        try:
            if known is None:
                length, game = 0, self._start()
                known = self._recent[b""] = _Position(self._rules.describe(game), game)
            while length < len(key):
                game = self._copy(known, key[:length])
                length += self._width
                game.play(self._actions(key[length - self._width : length])[0])
                known = self._recent[key[:length]] = _Position(self._rules.describe(game), game)
        except Exception as error:
            raise explain(error, self._rules.name, self._actions(key[:length])) from None
        return known

    def _known(self, key: bytes) -> _Position | None:
        position = self._recent.get(key)
        if position is None and (position := self._older.get(key)):
            self._recent[key] = position
        return position

    def _copy(self, position: _Position, key: bytes) -> PlainGame:
        if position.maker is None:
            assert position.game is not None
            position.maker = self._way(position.game, self._start, self._actions(key))
            position.game = None
        return position.maker()

    def _actions(self, key: bytes) -> list[int]:
        return memoryview(key).cast(self._code).tolist()
