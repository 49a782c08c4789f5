"""Finds which cells each action changes, and what it needs on them."""

import numpy as np
import scipy.sparse

from paxzero.study.moves import Moves, uniform_marks
from paxzero.study.structure import ActionCells

_ALWAYS = 0.98  # of an action's moves
_OFTEN = 0.4
_MOST_CELLS = 4  # that one action is scored by, unless it drops a stone
_MOST_MARKS = 32  # that an action may be found to need
_ENOUGH_POSITIONS = 4000
_BEYOND_CHANCE = 10  # nats of surprise, before a cell counts as needed


def find_action_cells(moves: Moves) -> ActionCells:
    """An action that never came up gets no cells."""
    is_piece = _find_pieces(moves)
    filled, emptied = _changes(moves, is_piece)
    fill_share, empty_share = (share_by_action(moves, cells) for cells in (filled, emptied))
    is_blank = ~moves.before[is_piece].any(0)
    needs = _needs(moves, is_blank, is_piece)
    stacks = None if emptied.any() else _find_stacks(moves, fill_share > 0, filled, is_blank)
    fills, empties = stacks or _certain(fill_share), _certain(empty_share)
    # Some actions do one thing or another, as in a move of several steps.
    more_than_usual = fill_share + empty_share - (filled | emptied).mean(0)
    for action in () if stacks else (a for a, cells in enumerate(fills) if not cells):
        fills[action] = [cell for cell, mark in needs[action] if mark < 0]
        if not (fills[action] or empties[action]) and more_than_usual[action].max() > _OFTEN:
            fills[action] = [int(more_than_usual[action].argmax())]
    # A move that needs a piece and a free cell, but does not fill that cell, was seen on a board
    # that turns in a way that the study cannot undo. Its needs come from before the turn.
    for action, needed in enumerate(() if stacks else needs):
        free = [cell for cell, mark in needed if mark < 0]
        taken = [cell for cell, mark in needed if mark >= 0]
        if free and taken and free[0] not in fills[action]:
            fills[action], empties[action] = free, taken
    overlays = np.flatnonzero(~is_piece).tolist()
    return ActionCells(
        fills=fills,
        empties=empties,
        drops=bool(stacks),
        needs=needs,
        overlays=overlays,
    )


def certain_changes(moves: Moves) -> list[tuple[list[int], list[int]]]:
    """For each action, the cells that it always fills, and those that it always empties."""
    changes = _changes(moves, _find_pieces(moves))
    fills, empties = (_certain(share_by_action(moves, cells)) for cells in changes)
    return list(zip(fills, empties, strict=True))


def _find_pieces(moves: Moves) -> np.ndarray:
    """bool[K]: the marks that stand for something on a cell."""
    step = 1 + len(moves.action) // _ENOUGH_POSITIONS
    before, after = moves.before[:, ::step], moves.after[:, ::step]
    _, count, num_cells = before.shape
    # Not one that is alike on all cells, such as whose turn it is, or that changes all over
    is_piece = ~uniform_marks(before)
    is_piece &= (before != after).sum((1, 2)) <= max(3, num_cells / 4) * count
    # If every cell has exactly one mark, drop the mark for "empty": the one that moves reduce.
    if is_piece.sum() > 2 and (before[is_piece].sum(0) == 1).all():
        commonest = np.where(is_piece, before.sum((1, 2)), 0).argmax()
        gain = np.where(is_piece, after.sum((1, 2)) - before.sum((1, 2)), 0)
        is_piece[gain.argmin() if gain.min() < -count / 2 else commonest] = False
    return is_piece


def _changes(moves: Moves, is_piece: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """bool[M, N] twice: the cells that gain a piece, and those that only lose one."""
    before, after = moves.before[is_piece], moves.after[is_piece]
    filled = (after & ~before).any(0)
    return filled, (before & ~after).any(0) & ~filled


def _find_stacks(
    moves: Moves, reach: np.ndarray, filled: np.ndarray, is_blank: np.ndarray
) -> list[list[int]] | None:
    """If each action fills the first blank one of some cells of its own: those, in their order."""
    if reach.sum(0).max() != 1 or reach.sum(1).max() < 2:
        return None
    # An action is scored by its stack, so several that have none could not be told apart.
    if (moves.legal.any(0) & (reach.sum(1) == 0)).sum() > 1:
        return None
    height = np.argsort(np.argsort(is_blank.sum(0), kind="stable"))
    lowest = np.where(is_blank & reach[moves.action], height, len(height)).argmin(1)
    is_right = filled[np.arange(len(filled)), lowest] | (reach.sum(1) == 0)[moves.action]
    if is_right.mean() < _ALWAYS:
        return None
    return [sorted(np.flatnonzero(cells).tolist(), key=height.__getitem__) for cells in reach]


def share_by_action(moves: Moves, cells: np.ndarray) -> np.ndarray:
    """float[A, N]: how often bool[M, N] `cells` holds in each action's moves."""
    count, num_actions = moves.legal.shape
    ones = np.ones(count, np.float32)
    played = scipy.sparse.csr_array((ones, (moves.action, np.arange(count))), (num_actions, count))
    return (played @ cells) / np.maximum(played.sum(1), 1)[:, None]


def _certain(share: np.ndarray) -> list[list[int]]:
    # An action that came up once or twice changed some cells by chance, so the rarest go first.
    order = np.argsort(share.sum(0), kind="stable")
    return [sorted(order[row[order] >= _ALWAYS][:_MOST_CELLS].tolist()) for row in share]


def _needs(moves: Moves, is_blank: np.ndarray, is_piece: np.ndarray) -> list[list[tuple[int, int]]]:
    """For each action, up to two (cell, mark) that held wherever it was legal."""
    step = 1 + len(moves.action) // _ENOUGH_POSITIONS
    marks = [-1, *np.flatnonzero(is_piece)[:_MOST_MARKS].tolist()]
    legal, states = moves.legal[::step], [is_blank[::step], *moves.before[marks[1:], ::step]]
    table = np.stack(states, axis=-1).reshape(len(legal), -1).astype(np.float32)
    surprise_each_time = -np.log(np.maximum(table.mean(0), 1e-9))
    seen = np.flatnonzero(legal.any(0))
    counts = scipy.sparse.csr_array(legal.T[seen]) @ table
    needs: list[list[tuple[int, int]]] = [[]] * legal.shape[1]
    for action, count, times_legal in zip(seen, counts, legal.sum(0)[seen], strict=True):
        surprise = (count == times_legal) * times_legal * surprise_each_time
        best = np.argsort(-surprise, kind="stable")[:2].tolist()
        needs[action] = [
            (i // len(marks), marks[i % len(marks)]) for i in best if surprise[i] > _BEYOND_CHANCE
        ]
    return needs
