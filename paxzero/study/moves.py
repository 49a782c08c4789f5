"""The moves of the random games, each as the board before and after it in its mover's view."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paxzero.study.board import all_planes
from paxzero.study.playouts import Playouts
from paxzero.study.structure import Board, Relabelling

_ENOUGH_TO_COMPARE = 1000  # moves
_MOST_AXES = 3  # for which every turn and reflection is tried


class Moves(NamedTuple):
    """M moves on N cells with K marks, in a game with A actions."""

    before: np.ndarray  # bool[K, M, N]
    after: np.ndarray  # bool[K, M, N]
    legal: np.ndarray  # bool[M, A], before the move
    action: np.ndarray  # int[M]
    seat: np.ndarray  # int[M], the mover's
    ends: np.ndarray  # bool[M]: did it end the game?
    reward: np.ndarray  # float[M]

    def where(self, chosen: np.ndarray) -> "Moves":
        """Those for which bool[M] `chosen` holds."""
        return Moves(self.before[:, chosen], self.after[:, chosen], *(a[chosen] for a in self[2:]))

    def relabelled(self, new: Relabelling) -> "Moves":
        """With the second player's moves relabelled."""
        second = self.seat == 1
        before, after, legal = self.before.copy(), self.after.copy(), self.legal.copy()
        for marks in (before, after):
            marks[:, second] = marks[:, second][new.marks][..., new.cells]
        legal[second] = legal[second][:, new.actions]
        action = np.where(second, np.argsort(new.actions)[self.action], self.action)
        return self._replace(before=before, after=after, legal=legal, action=action)


def grid_turns(grid: tuple[int, ...]) -> list[np.ndarray]:
    """The turns and reflections that keep the grid's shape, each int[N], the identity first."""
    cells = np.arange(np.prod(grid, dtype=int)).reshape(grid)
    if len(grid) > _MOST_AXES:
        return [cells.reshape(-1), cells.reshape(-1)[::-1]]
    turned = (
        np.flip(cells.transpose(order), tuple(np.flatnonzero(flips).tolist()))
        for order in itertools.permutations(range(len(grid)))
        for flips in itertools.product((False, True), repeat=len(grid))
    )
    return [table.reshape(-1) for table in turned if table.shape == grid]


class ChangeOfView(NamedTuple):
    """Where each cell, int[N], and each mark, int[K], is found when the other player looks."""

    cells: np.ndarray
    marks: np.ndarray


def gather_moves(board: Board, batches: Sequence[Playouts]) -> tuple[Moves, ChangeOfView]:
    """Those that players made."""

    def joined(name: str, offset: int) -> np.ndarray:
        """A fact about the positions before the moves (offset 0), or after them (1)."""
        parts = (getattr(b.facts, name)[offset:][: len(b.actions)][b.chosen] for b in batches)
        return np.concatenate(list(parts))

    before, after = (
        board.to_marks(all_planes(board, joined("canonical", i), joined("cell_features", i)))
        for i in (0, 1)
    )
    ends, other_s_view = joined("terminated", 1), joined("sign", 1) < 0
    sample = np.flatnonzero(other_s_view & ~ends)
    sample = sample[:: 1 + len(sample) // _ENOUGH_TO_COMPARE]
    cells, marks = _change_of_view(board.grid, before[:, sample], after[:, sample])
    turned = after[marks][..., cells]
    # Some games pass the turn on with the last move, and some do not.
    changes = [(view[:, ends] != before[:, ends]).sum((0, 2)) for view in (turned, after)]
    other_s_view[ends] = changes[0] <= changes[1]
    after = np.where(other_s_view[:, None], turned, after)
    action = np.concatenate([b.actions[b.chosen] for b in batches])
    seat, reward = joined("seat", 0), joined("reward", 1)
    legal = joined("legal", 0)[:, : batches[0].facts.action_features.shape[2]]
    return Moves(before, after, legal, action, seat, ends, reward), ChangeOfView(cells, marks)


def uniform_marks(marks: np.ndarray) -> np.ndarray:
    """bool[K] from bool[K, M, N]: those that are alike on all cells, such as whose turn it is."""
    return (marks.any(2) == marks.all(2)).all(1) & (marks.shape[2] > 1)


def _change_of_view(
    grid: tuple[int, ...], before: np.ndarray, after: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The order of cells and of marks that makes `after` most like `before`.

    A move changes little, so the rest of the difference comes from the change of player.
    """
    old = before.reshape(len(before), -1).astype(np.float32)
    best = (np.inf, np.arange(0), np.arange(0))
    for cells in grid_turns(grid):
        new = after[..., cells].reshape(len(after), -1).astype(np.float32)
        unlike = old.sum(1)[:, None] + new.sum(1) - 2 * old @ new.T - np.eye(len(old)) / 2
        if unlike.min(1).sum() < best[0]:
            best = (unlike.min(1).sum(), cells, unlike.argmin(1))
    return best[1:]


def find_stones(moves: Moves, for_the_other: np.ndarray) -> tuple[int, int] | None:
    """The two marks that change places with the view. Moves gain more of the first."""
    gain = (moves.after.sum((1, 2)) - moves.before.sum((1, 2))) / len(moves.action)
    marks = np.arange(len(gain))
    lead = np.where(for_the_other[for_the_other] == marks, gain - gain[for_the_other], 0)
    own = int(lead.argmax())
    return (own, int(for_the_other[own])) if lead[own] > 0 else None
