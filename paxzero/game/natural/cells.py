"""Coordinates as rules write them, and the cells that they name."""

import re
from typing import Any, NamedTuple

from paxzero.game.natural.encoding import Board
from paxzero.game.natural.values import OBJECT, SEQUENCE, fields, is_whole, sort_of

MOST_CELLS = 32 * 32
# Whether to reverse the rows, to reverse the columns, and then to swap the two. Players usually
# sit round a board, so rotations come before reflections.
TURNS = (
    *((False, False, False), (True, True, False), (True, False, True), (False, True, True)),
    *((True, False, False), (False, True, False), (False, False, True), (True, True, True)),
)
SQUARE_NAME = re.compile(r"([a-zA-Z])([0-9]{1,2})")


class Coordinate(NamedTuple):
    """As it was written. A name such as "c2" gives (1, 2)."""

    first: int
    second: int
    is_a_name: bool = False


def coordinate(value: Any) -> Coordinate | None:
    """Of two whole numbers, of three that add up to 0 as on a hexagonal board, or of a name."""
    if isinstance(value, str):
        name = SQUARE_NAME.fullmatch(value)
        if name is None:
            return None
        return Coordinate(int(name[2]) - 1, ord(name[1].lower()) - ord("a"), is_a_name=True)
    if isinstance(value, complex):
        return Coordinate(int(value.imag), int(value.real))
    if sort_of(value) not in (SEQUENCE, OBJECT):
        return None
    numbers = list(fields(value).values())
    is_cubic = len(numbers) == 3 and all(map(is_whole, numbers)) and not sum(numbers)
    if is_cubic or (len(numbers) == 2 and all(map(is_whole, numbers))):
        return Coordinate(int(numbers[0]), int(numbers[1]))
    return None


def cell_at(board: Board, place: Coordinate | None) -> int | None:
    """Counted row by row. None if it is off the board."""
    if place is None:
        return None
    row, column, is_a_name = place
    if is_a_name:
        row = board.rows - 1 - row if board.counts_upwards else row
    else:
        row, column = (column, row) if board.is_swapped else (row, column)
        row, column = row - board.origin[0], column - board.origin[1]
    is_inside = 0 <= row < board.rows and 0 <= column < board.columns
    return row * board.columns + column if is_inside else None


def turned(board: Board, turn: int, cell: int, is_between_cells: bool = False) -> int:
    """Where the cell comes to lie after one of the TURNS."""
    (row, column), (reverses_rows, reverses_columns, swaps) = (
        divmod(cell, board.columns),
        TURNS[turn],
    )
    if reverses_rows:
        row = (board.rows - 1 - is_between_cells - row) % board.rows
    if reverses_columns:
        column = (board.columns - 1 - is_between_cells - column) % board.columns
    return column * board.columns + row if swaps else row * board.columns + column
