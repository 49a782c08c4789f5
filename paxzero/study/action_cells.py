"""Finds which cells each action changes, and what it needs on them."""

import numpy as np
import scipy.sparse

from paxzero.study.moves import Moves
from paxzero.study.structure import ActionCells

_ALWAYS = 0.98  # of an action's moves
_MOST_CELLS = 4  # that one action is scored by, unless it drops a stone
_ENOUGH_POSITIONS = 4000
_BEYOND_CHANCE = 10  # nats of surprise, before a cell counts as needed


def find_action_cells(moves: Moves) -> ActionCells:
    """An action that never came up gets no cells."""
    filled, emptied = _changes(moves)
    fill_share, empty_share = (_share_by_action(moves, cells) for cells in (filled, emptied))
    needs = _needs(moves)
    fills, empties = _certain(fill_share), _certain(empty_share)
    # One stone a move, on any of several cells that no other action fills: it falls into place.
    reach = fill_share > 0
    drops = (filled.sum(1) <= 1).all() and reach.sum(0).max() == 1 and reach.sum(1).max() > 1
    if drops := bool(drops and not emptied.any()):
        how_full = moves.before.any(0).mean(0)
        fills = [
            sorted(np.flatnonzero(cells).tolist(), key=lambda c: -how_full[c]) for cells in reach
        ]
    else:
        fills = [
            cells or [cell for cell, mark in needed if mark < 0]
            for cells, needed in zip(fills, needs, strict=True)
        ]
    return ActionCells(fills=fills, empties=empties, drops=drops, needs=needs)


def certain_changes(moves: Moves) -> list[tuple[list[int], list[int]]]:
    """For each action, the cells that it always fills, and those that it always empties."""
    fills, empties = (_certain(_share_by_action(moves, cells)) for cells in _changes(moves))
    return list(zip(fills, empties, strict=True))


def _changes(moves: Moves) -> tuple[np.ndarray, np.ndarray]:
    """bool[M, N] twice: the cells that gain a mark, and those that only lose some."""
    changed = moves.before != moves.after
    # A mark that most cells change at every move, such as whose turn it is, locates nothing.
    is_local = changed.sum((1, 2)) <= max(3, changed.shape[2] / 4) * changed.shape[1]
    filled = (changed & moves.after)[is_local].any(0)
    return filled, changed[is_local].any(0) & ~filled


def _share_by_action(moves: Moves, cells: np.ndarray) -> np.ndarray:
    """float[A, N]: how often bool[M, N] `cells` holds in each action's moves."""
    count, num_actions = moves.legal.shape
    ones = np.ones(count, np.float32)
    played = scipy.sparse.csr_array((ones, (moves.action, np.arange(count))), (num_actions, count))
    return (played @ cells) / np.maximum(played.sum(1), 1)[:, None]


def _certain(share: np.ndarray) -> list[list[int]]:
    # An action that came up once or twice changed some cells by chance, so the rarest go first.
    order = np.argsort(share.sum(0), kind="stable")
    return [sorted(order[row[order] >= _ALWAYS][:_MOST_CELLS].tolist()) for row in share]


def _needs(moves: Moves) -> list[list[tuple[int, int]]]:
    """For each action, up to two (cell, mark) that held wherever it was legal."""
    step = 1 + len(moves.action) // _ENOUGH_POSITIONS
    marks, legal = moves.before[:, ::step], moves.legal[::step]
    states = np.concatenate([~marks.any(0, keepdims=True), marks])
    states = states.transpose(1, 2, 0).reshape(len(legal), -1).astype(np.float32)
    times_legal = legal.sum(0)[:, None]
    always = scipy.sparse.csr_array(legal.T) @ states == times_legal
    surprise = always * times_legal * -np.log(np.maximum(states.mean(0), 1e-9))
    needs = []
    for row in surprise:
        best = [i for i in np.argsort(-row, kind="stable")[:2].tolist() if row[i] > _BEYOND_CHANCE]
        needs.append([(i // (len(marks) + 1), i % (len(marks) + 1) - 1) for i in best])
    return needs
