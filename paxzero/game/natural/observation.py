"""A position's inputs: planes of the board, then things and counts, as the mover sees them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from paxzero.game.natural.encoding import Encoding, Key
from paxzero.game.natural.reader import OFF_THE_BOARD, Node, added_up, hashed, pack

_NUM_NOVELTY_INPUTS = 8


class Observer:
    """The observation is [rows, columns, planes] flattened, the things, the seat, and novelty.

    A fact that the survey never met adds its hash to the novelty inputs and, if it is on a cell,
    to the last plane. So it looks like no other, and the network can still learn what it means.
    """

    def __init__(self, encoding: Encoding) -> None:
        board, num_players = encoding.board, len(encoding.views)
        self._planes = {key: plane for plane, key in enumerate(encoding.planes)}
        self._num_planes = len(self._planes) + bool(board.num_cells)
        self.board_shape = (board.rows, board.columns, self._num_planes)
        first_thing = board.num_cells * self._num_planes
        self._things = {key: index for index, key in enumerate(encoding.things, first_thing)}
        self._blanks = set(encoding.blanks)
        first_seat = first_thing + len(self._things)
        self._seats = [b"", *(pack(first_seat + n, 1) for n in range(num_players - 1))]
        self._first_novel = first_seat + num_players - 1
        self.size = self._first_novel + _NUM_NOVELTY_INPUTS
        self._roots = [Node((board, view, self), encoding.reading) for view in encoding.views]

    def observe(self, named: Mapping[str, Any], seat: int, is_over: bool = False) -> np.ndarray:
        """[size], from a game's attributes. The end's winner and the like are no novelty."""
        inputs = added_up(self._roots[seat].read_fields(named) + self._seats[seat], self.size)
        if is_over:
            inputs[self._first_novel :] = 0
        return inputs

    def knows(self, key: Key) -> bool:
        """Did the survey meet it?"""
        return key in self._planes or key in self._things or key in self._blanks

    def entries(self, key: Key, cell: int, amount: float) -> bytes:
        """The packed indexes and amounts for one fact."""
        if not amount or key in self._blanks:
            return b""
        if cell == OFF_THE_BOARD and key in self._things:
            return pack(self._things[key], amount)
        if cell != OFF_THE_BOARD and key in self._planes:
            return pack(cell * self._num_planes + self._planes[key], amount)
        code = hashed((*key, f"{amount:g}"), cell, _NUM_NOVELTY_INPUTS)
        found = [pack(index, each) for index, each in enumerate(code, self._first_novel)]
        if cell != OFF_THE_BOARD:
            (mark,) = hashed((*key, f"{amount:g}"), OFF_THE_BOARD, 1)
            found.append(pack((cell + 1) * self._num_planes - 1, mark))
        return b"".join(found)
