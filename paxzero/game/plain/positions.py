"""Describes positions that are given as their actions, and remembers the recent ones.

Whatever has been forgotten is played again, so an answer never depends on what came before.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from paxzero.game.plain.copying import Copier
from paxzero.game.plain.errors import explain
from paxzero.game.plain.rules import Rules
from paxzero.game.plain_game import PlainGame

_MOST_POSITIONS = 2**15  # in each of two generations
_MOST_BYTES = 32 * 2**20
_COPIES_OF_A_DESCRIPTION = 8  # a guess at the size of a game's object


class _Position(NamedTuple):
    description: bytes
    game: PlainGame  # which is only ever copied


def action_dtype(rules: Rules) -> np.dtype:
    """For lines of actions and outcomes, which are filled up with -1."""
    return np.min_scalar_type(-max(rules.num_actions, rules.num_outcomes))


class PositionCache:
    """A position's key is the bytes of the actions that lead to it from `start`."""

    def __init__(self, rules: Rules, copier: Copier) -> None:
        self._rules, self._copier, self.start = rules, copier, copier.start
        dtype = action_dtype(rules)
        self._code: Any = dtype.char
        self._width = dtype.itemsize
        each = _COPIES_OF_A_DESCRIPTION * rules.layout.itemsize
        self._capacity = int(np.clip(_MOST_BYTES // each, 2**12, _MOST_POSITIONS))
        self._recent: dict[bytes, _Position] = {}
        self._older: dict[bytes, _Position] = {}

    def __len__(self) -> int:
        return len(self._recent) + len(self._older)

    def describe(self, lines: np.ndarray, on_row: Callable[[int], None] = lambda _: None) -> bytes:
        """The descriptions of int[B, T] `lines`, joined. `on_row` is told of each beforehand."""
        self._forget_the_oldest()
        content, stride = lines.tobytes(), lines.shape[1] * self._width
        descriptions = []
        for row, length in enumerate(((lines >= 0).sum(1) * self._width).tolist()):
            on_row(row)
            key = content[row * stride : row * stride + length]
            descriptions.append((self._recent.get(key) or self._find(key)).description)
        return b"".join(descriptions)

    def description_after(self, actions: Sequence[int]) -> bytes:
        """Of one position."""
        return self._position_after(actions).description

    def game_after(self, actions: Sequence[int]) -> PlainGame:
        """A game of the caller's own."""
        return self._copier.copy(self._position_after(actions).game, actions)

    def _position_after(self, actions: Sequence[int]) -> _Position:
        self._forget_the_oldest()
        return self._find(np.array(actions, self._code).tobytes())

    def _forget_the_oldest(self) -> None:
        if len(self._recent) > self._capacity:
            self._recent, self._older = {}, self._recent

    def _find(self, key: bytes) -> _Position:
        """Play on from the latest position on the way that is still known."""
        length = len(key)
        while length >= 0 and not (known := self._known(key[:length])):
            length -= self._width
        actions = memoryview(key).cast(self._code)
        ply = max(length // self._width, 0)
        try:
            if known is None:
                game = self.start()
                known = self._recent[b""] = _Position(self._rules.describe(game), game)
            while ply < len(actions):
                game = self._copier.copy(known.game, actions[:ply])
                ply += 1
                game.play(actions[ply - 1])
                known = _Position(self._rules.describe(game), game)
                self._recent[key[: ply * self._width]] = known
        except Exception as error:
            raise explain(error, self._rules.name, actions[:ply].tolist()) from None
        return known

    def _known(self, key: bytes) -> _Position | None:
        position = self._recent.get(key)
        if position is None and (position := self._older.get(key)):
            self._recent[key] = position
        return position
