"""Finds the patterns of stones that come with the end of a game: lines, chains, majorities."""

import itertools

import numpy as np
import scipy.ndimage

from paxzero.kit.grids import EIGHT_NEIGHBOURS, FOUR_NEIGHBOURS, SIX_NEIGHBOURS, lines
from paxzero.study.moves import Moves
from paxzero.study.structure import Connection, Direction, Lines

_LINE_LENGTHS = range(3, 9)
_MOST_CELLS = 32 * 32  # beyond which inputs from lines would cost too much
_ENOUGH_CASES = 5
_ENOUGH_MOVES = 3000  # of those that end no game
_MOSTLY = 0.8
_NEIGHBOURHOODS = (
    FOUR_NEIGHBOURS,
    SIX_NEIGHBOURS,
    [(down, -right) for down, right in SIX_NEIGHBOURS],
    EIGHT_NEIGHBOURS,
)


def find_lines(grid: tuple[int, ...], moves: Moves, own: int) -> Lines | None:
    """The shortest run of the mover's stones whose making mostly ends the game."""
    moves, weight = _with_few_open_games(moves)
    before, after = (np.ascontiguousarray(marks[own].T) for marks in (moves.before, moves.after))
    forwards = [d for d in itertools.product((-1, 0, 1), repeat=len(grid)) if d > (0,) * len(grid)]
    for length in _LINE_LENGTHS if len(grid) <= 3 and len(before) <= _MOST_CELLS else ():
        directions, explained = [], np.zeros(len(weight), bool)
        for direction in forwards:
            runs = lines(grid, length, [direction])
            made = after[runs].all(1).sum(0) > before[runs].all(1).sum(0)
            ending = (made & moves.ends).sum()
            if ending >= _ENOUGH_CASES and ending >= _MOSTLY * weight[made].sum():
                directions.append(direction)
                explained |= made
        decided = moves.ends & (moves.reward != 0)
        if directions and 4 * (explained & decided).sum() > decided.sum():
            return Lines(length=length, directions=directions)
    return None


def find_connection(grid: tuple[int, ...], moves: Moves, own: int) -> Connection | None:
    """The kind of chain between two edges that each player has when they win, and only then."""
    if len(grid) != 2 or min(grid) < 3:
        return None
    moves, weight = _with_few_open_games(moves)
    won, boards = moves.ends & (moves.reward > 0), moves.after[own].reshape(-1, *grid)
    for neighbours in _NEIGHBOURHOODS:
        joins = _joins_edges(boards, list(neighbours))
        axes = [
            axis
            for mine in (moves.seat == 0, moves.seat == 1)
            for axis in (0, 1)
            if (right := (joins[axis] & won & mine).sum()) >= _ENOUGH_CASES
            and right >= 0.95 * weight[(joins[axis] | won) & mine].sum()
        ]
        if len(axes) == 2:
            return Connection(neighbours=list(neighbours), axes=(axes[0], axes[1]))
    return None


def stones_are_counted(moves: Moves, stones: tuple[int, int]) -> bool:
    """Does the result follow from who has more stones on a board that is mostly full?"""
    last = moves.where(moves.ends & (moves.reward != 0))
    own, other = last.after[np.array(stones)].sum(-1)
    if min((last.reward > 0).sum(), (last.reward < 0).sum()) < _ENOUGH_CASES:
        return False
    # Where players only add stones, the lead just says who moved last.
    lead_varies = np.std(own - other) >= 2
    is_full = 2 * np.mean(own + other) > last.after.shape[-1]
    agreement = np.mean(np.sign(own - other) * np.sign(last.reward))
    return bool(lead_varies and is_full and abs(agreement) >= _MOSTLY)


def _joins_edges(boards: np.ndarray, neighbours: list[Direction]) -> list[np.ndarray]:
    """For each axis, bool[M]: does a chain on bool[M, rows, columns] run its whole length?"""
    touching = np.zeros((3, 3, 3), bool)
    for down, right in neighbours:
        touching[1, 1 + down, 1 + right] = True
    chains, _ = scipy.ndimage.label(boards, touching)  # no two boards share a chain's number
    ends = ((np.take(chains, 0, axis), np.take(chains, -1, axis)) for axis in (1, 2))
    return [(np.isin(near, far) & (near > 0)).any(1) for near, far in ends]


def _with_few_open_games(moves: Moves) -> tuple[Moves, np.ndarray]:
    """All the moves that end a game and some of the rest, with how many each stands for."""
    step = 1 + len(moves.ends) // _ENOUGH_MOVES
    kept = moves.where(moves.ends | (np.arange(len(moves.ends)) % step == 0))
    return kept, np.where(kept.ends, 1, step)
