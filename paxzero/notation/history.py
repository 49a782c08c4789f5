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

    def result_text(self, last: Board) -> str | None:
        """Such as 1-0, or each total unless two play. None while the game goes on."""
        if self.loser is None and not last.is_over:
            return None
        if len(last.totals) != 2:
            return " ".join(f"{total:.10g}" for total in last.totals)
        reward = last.totals[0] if self.loser is None else (-1, 1)[self.loser]
        return "1-0" if reward > 0 else "0-1" if reward < 0 else "1/2-1/2"


def moves_of(history: History) -> list[tuple[Board, Move]]:
    """Each move with the board that it was played on. Hand-overs are left out."""
    return [
        (before, Move(before.player, after.last_action))
        for before, after in itertools.pairwise(history)
        if after.last_action is not None
    ]
