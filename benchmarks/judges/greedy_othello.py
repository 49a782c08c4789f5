"""An Othello player who grabs discs, as beginners do.

A side's discs are an integer, whose bit n is cell n, row by row.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from paxzero.arena.players import Player
from paxzero.notation.history import History
from paxzero.notation.referee import Board

_PASS = 64
_FEW_DISCS = 6
_FULL = 2**64 - 1
_WAYS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def _ray(cell: int, down: int, right: int) -> list[int]:
    steps = ((cell // 8 + n * down, cell % 8 + n * right) for n in range(1, 8))
    return [1 << (8 * row + column) for row, column in steps if 0 <= row < 8 and 0 <= column < 8]


_RAYS = {1 << cell: [_ray(cell, *way) for way in _WAYS] for cell in range(64)}


def _after_each_move(mine: int, theirs: int) -> Iterator[tuple[int, int]]:
    """Both sides' discs, the next mover's first."""
    empty = _FULL & ~(mine | theirs)
    while disc := empty & -empty:
        empty ^= disc
        turned = 0
        for ray in _RAYS[disc]:
            run = 0
            for cell in ray:
                if not cell & theirs:
                    turned |= run if cell & mine else 0
                    break
                run |= cell
        if turned:
            yield theirs ^ turned, mine | turned | disc


def discs(board: Board) -> tuple[int, int]:
    """The mover's and the other's."""
    cells = np.asarray(board.env.canonical_observation())[..., 0].ravel()
    mine, theirs = (sum(1 << n for n in np.flatnonzero(cells == s).tolist()) for s in (1, -1))
    return mine, theirs


def _lead(mine: int, theirs: int, depth: int) -> int:
    """The mover's, in discs, after `depth` more moves."""
    if not mine:
        return -1000 - depth
    if not depth:
        return mine.bit_count() - theirs.bit_count()
    later = list(_after_each_move(mine, theirs)) or [(theirs, mine)]
    return max(-_lead(*position, depth - 1) for position in later)


class GreedyPlayer(Player):
    """It turns the most discs. Once the other side has few, it looks three moves ahead."""

    name = "greedy"

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        return [self._choose(*discs(game[-1]), generator) for game in games]

    def _choose(self, mine: int, theirs: int, generator: np.random.Generator) -> int:
        later, depth = list(_after_each_move(mine, theirs)), 2 * (theirs.bit_count() < _FEW_DISCS)
        if not later:
            return _PASS
        best = min(later, key=lambda after: _lead(after[0], after[1], depth) + generator.random())
        return (sum(best) - mine - theirs).bit_length() - 1
