"""The choices that players had in a game, by the names of their moves.

An action's number may mean another move in another position, so only names can be compared.
"""

import sys
from typing import NamedTuple

import numpy as np

from paxzero.arena.repeats import Line
from paxzero.notation.history import History, moves_of
from paxzero.notation.referee import Board
from paxzero.notation.written_moves import format_move


class Choice(NamedTuple):
    """One move of a player's."""

    board: Board
    moves: dict[str, int]  # each legal one's name, and its action on this board
    played: str
    line: Line  # stands for the moves that led here


def choices_in(history: History) -> list[Choice]:
    """Forced moves are among them, and those of chance are not."""
    choices, line = [], Line(0, 0)
    for board, move in moves_of(history):
        if board.is_chance:
            line = line._replace(dice=hash((line.dice, move.action)))
        else:
            choices.append(Choice(board, legal_moves(board), format_move(board, move.action), line))
        line = line._replace(moves=hash((line.moves, move.action)))
    return choices


def legal_moves(board: Board) -> dict[str, int]:
    """The actions by their names."""
    actions = np.flatnonzero(board.legal).tolist()
    return {sys.intern(format_move(board, action)): action for action in actions}
