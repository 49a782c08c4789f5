"""pgx's chess and Gardner chess as diagrams and moves.

pgx numbers the squares file by file from the mover's first rank. An action is a square that a piece
leaves, times the number of ways to move, plus its way.
"""

import functools
import importlib
import math
from typing import Any

import jax
import numpy as np

from games._chess_fen import Diagram, letter_of
from games._chess_notation import Move, move_between

_KINDS = "PNBRQK"
_UNDERPROMOTIONS = "RBN"  # three ways each, before all others


def diagram_of(name: str, state: Any) -> Diagram:
    size = math.isqrt(len(_targets(name)))
    if name == "chess":
        x = jax.device_get(state._x)
        board, player, counts = x.board, int(x.color), (x.halfmove_count, x.fullmove_count)
        corners = np.array([[0, 56], [7, 63]])  # the mover's and the other's, queenside first
        rooks, passed = corners[np.asarray(x.castling_rights)].tolist(), int(x.en_passant)
    else:
        board, player = np.asarray(state._board), int(state._turn)
        counts, rooks, passed = (state._halfmove_count, state._fullmove_count), [], -1
    squares = _squares(name, player)
    letters = ["", *letter_of(_KINDS, player), *reversed(letter_of(_KINDS, 1 - player))]
    return Diagram(
        (size, size),
        tuple(letters[kind] for kind in np.asarray(board)[np.argsort(squares)].tolist()),
        player,
        castling=tuple(sorted(squares[rook] for rook in rooks)),
        en_passant=None if passed < 0 else squares[passed],
        halfmove_clock=int(counts[0]),
        move_number=int(counts[1]),
    )


def squares_of(name: str, player: int, action: int) -> tuple[int, int]:
    """The two of a diagram that the player's action joins."""
    targets, squares = _targets(name), _squares(name, player)
    origin, way = divmod(action, targets.shape[1])
    return squares[origin], squares[targets[origin, way]]


def move_of(name: str, diagram: Diagram, action: int) -> Move:
    (origin, target), size = squares_of(name, diagram.player, action), diagram.shape[0]
    way = action % _targets(name).shape[1]
    promotes = diagram.squares[origin].upper() == "P" and target // size in (0, size - 1)
    piece = _UNDERPROMOTIONS[way // 3] if way < 9 else "Q" * promotes
    return move_between(diagram, origin, target, piece)


@functools.cache
def _targets(name: str) -> np.ndarray:
    """int[squares, ways]."""
    if name == "chess":
        return np.asarray(importlib.import_module("pgx._src.games.chess").FROM_PLANE)
    return np.asarray(importlib.import_module("pgx._src.gardner_chess_utils").TO_MAP)


@functools.cache
def _squares(name: str, player: int) -> list[int]:
    """For each of pgx's squares, the diagram's."""
    size = math.isqrt(len(_targets(name)))
    file, rank = np.divmod(np.arange(size * size), size)
    return ((rank if player else size - 1 - rank) * size + file).tolist()
