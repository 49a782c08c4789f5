"""An Othello player who grabs discs, as beginners do."""

from collections.abc import Sequence

import numpy as np

from othello_solver import after_each_move
from paxzero.arena.players import Player
from paxzero.notation.history import History
from paxzero.notation.referee import Board

_PASS = 64
_FEW_DISCS = 6


def discs(board: Board) -> tuple[int, int]:
    """The mover's and the other's, as the solver takes them."""
    cells = np.asarray(board.env.canonical_observation())[..., 0].ravel()
    mine, theirs = (sum(1 << n for n in np.flatnonzero(cells == s).tolist()) for s in (1, -1))
    return mine, theirs


def _lead(mine: int, theirs: int, depth: int) -> int:
    """The mover's, in discs, after `depth` more moves."""
    if not mine:
        return -1000 - depth
    if not depth:
        return mine.bit_count() - theirs.bit_count()
    later = list(after_each_move(mine, theirs)) or [(theirs, mine)]
    return max(-_lead(*position, depth - 1) for position in later)


class GreedyPlayer(Player):
    """It turns the most discs. Once the other side has few, it looks three moves ahead."""

    name = "greedy"

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        return [self._choose(*discs(game[-1]), generator) for game in games]

    def _choose(self, mine: int, theirs: int, generator: np.random.Generator) -> int:
        later, depth = list(after_each_move(mine, theirs)), 2 * (theirs.bit_count() < _FEW_DISCS)
        if not later:
            return _PASS
        best = min(later, key=lambda after: _lead(after[0], after[1], depth) + generator.random())
        return (sum(best) - mine - theirs).bit_length() - 1
