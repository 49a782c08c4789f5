"""Pictures of a chess position, for the terminal and the page."""

import string
from collections.abc import Collection, Mapping

from games._chess_fen import SIDES, Diagram
from games._chess_notation import Move, destination
from paxzero.kit import View, fill_cells, grid_view, move_target

_SYMBOLS = dict(zip("KQRBNPkqrbnp", "♔♕♖♗♘♙♚♛♜♝♞♟", strict=True))


def draw_text(diagram: Diagram, last_move: Collection[int], seat: int) -> str:
    """From that player's side, with capitals for White, and the last move's squares in brackets."""
    (rows, columns), way = diagram.shape, -1 if seat else 1
    marks = [
        f"[{piece or '.'}]" if square in last_move else f" {piece or '.'} "
        for square, piece in enumerate(diagram.squares)
    ]
    ranks = [
        f"{rows - row:>2} {''.join(marks[row * columns : (row + 1) * columns][::way])}".rstrip()
        for row in range(rows)
    ]
    return "\n".join([*ranks[::way], f"    {'  '.join(string.ascii_lowercase[:columns][::way])}"])


def draw_view(diagram: Diagram, legal: Mapping[int, Move], last_move: Collection[int]) -> View:
    """A move is two clicks, and a promotion then asks for its piece. Fairy pieces are letters."""
    (rows, columns), squares = diagram.shape, diagram.squares
    owners = [piece.isupper() - piece.islower() for piece in squares]
    grid = [owners[first : first + columns] for first in range(0, len(owners), columns)]
    names = range(rows, 0, -1), string.ascii_lowercase[:columns]
    view = fill_cells(
        grid_view("squares", SIDES, grid, None, names),
        symbol=[_SYMBOLS.get(piece, piece.upper()) or None for piece in squares],
        is_last=[square in last_move for square in range(len(squares))],
    )

    def clicks(move: Move) -> list[int | str]:
        choice = _SYMBOLS.get(move.promotion, move.promotion)
        return [move.origin, destination(diagram, move), *[choice] * bool(choice)]

    targets = [move_target(view, action, *clicks(move)) for action, move in legal.items()]
    return view | {"targets": targets, "seat_on_top": 1}
