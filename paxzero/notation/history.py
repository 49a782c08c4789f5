"""A game so far is the list of its boards. Its moves are read from that."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from paxzero.notation.referee import Board

History = Sequence[Board]
"""The start, and the board after each move or hand-over."""


class Move(NamedTuple):
    """`player` is 0 for the one who began, else 1."""

    player: int
    action: int


class Ending(NamedTuple):
    """Who played, and how it ended if the board does not say."""

    players: tuple[str, ...] | None = None
    loser: int | None = None  # who resigned or forfeited
    by_forfeit: bool = False


def moves_of(history: History) -> list[tuple[Board, Move]]:
    """Each move with the board that it was played on. Hand-overs are left out."""
    return [
        (before, Move(before.player, after.last_action))
        for before, after in itertools.pairwise(history)
        if after.last_action is not None
    ]
