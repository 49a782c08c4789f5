"""A chess position as people see it, on a board of any size, and its text in FEN."""

import itertools
import re
import string
from typing import NamedTuple

MAX_SIDE = 16
SIDES = ("White", "Black")

_DEFAULT_FIELDS = ("", "w", "-", "-", "0", "1")


class Diagram(NamedTuple):
    """The fields of a FEN. Squares are numbered row by row from the top left, which is a8."""

    shape: tuple[int, int]
    squares: tuple[str, ...]  # a capital for White's piece, a small letter for Black's, or ""
    player: int = 0  # to move: 0 for White
    castling: tuple[int, ...] = ()  # the squares of the rooks that may castle
    en_passant: int | None = None  # the square on which a pawn may capture so
    halfmove_clock: int = 0  # the plies since a capture or a pawn's move
    move_number: int = 1

    def name(self, square: int) -> str:
        """Such as e4."""
        row, column = divmod(square, self.shape[1])
        return f"{string.ascii_lowercase[column]}{self.shape[0] - row}"

    def square(self, name: str) -> int:
        """The reverse of `name`."""
        parts = re.fullmatch(r"([a-z])([0-9]{1,2})", name)
        rows, columns = self.shape
        row, column = (rows - int(parts[2]), ord(parts[1]) - ord("a")) if parts else (-1, -1)
        if not (0 <= row < rows and 0 <= column < columns):
            raise ValueError(f"{name[:20]!r} is not a square of this board.")
        return row * columns + column


def letter_of(kind: str, player: int) -> str:
    """A player's piece in a diagram."""
    return kind.lower() if player else kind.upper()


def read_fen(text: str) -> Diagram:
    """Later fields may be left out, or be EPD's operations. Raises ValueError with the cause.

    A right to castle or to capture en passant is dropped if the pieces for it are not there, since
    board editors often leave those in.
    """
    fields = text.partition(";")[0].split(maxsplit=6) or [""]
    if ";" in text:
        fields[4:] = itertools.takewhile(str.isdecimal, fields[4:])
    if len(fields) > 6:
        raise ValueError(f"A FEN has six fields, but this one goes on with {fields[6][:20]!r}.")
    placement, turn, castling, en_passant, *counts = *fields, *_DEFAULT_FIELDS[len(fields) :]
    diagram = _read_placement(placement)
    if turn.lower() not in ("w", "b"):
        raise ValueError(f"A FEN's second field is w or b for the turn, not {turn[:20]!r}.")
    if not re.fullmatch(r"-|[A-Qa-q]{1,4}", castling):
        raise ValueError(f"A FEN's third field is like KQkq or -, not {castling[:20]!r}.")
    if not all(re.fullmatch(r"[0-9]{1,4}", count) for count in counts):
        raise ValueError(f"A FEN ends in two counts of moves, not {' '.join(counts)[:20]!r}.")
    diagram = diagram._replace(player=int(turn.lower() == "b"))
    rooks = {_castling_rook(diagram, right) for right in castling.strip("-")}
    return diagram._replace(
        castling=tuple(sorted(rook for rook in rooks if rook is not None)),
        en_passant=None if en_passant == "-" else _passed_square(diagram, en_passant),
        halfmove_clock=int(counts[0]),
        move_number=max(int(counts[1]), 1),
    )


def write_fen(diagram: Diagram) -> str:
    """With the rook's file for a right to castle only where K or Q would mean another rook."""
    columns, marks = diagram.shape[1], "".join(piece or "." for piece in diagram.squares)
    rows = "/".join(marks[first : first + columns] for first in range(0, len(marks), columns))
    rights = sorted(_castling_right(diagram, rook) for rook in diagram.castling)
    fields = [
        re.sub(r"\.+", lambda run: str(len(run[0])), rows),
        "wb"[diagram.player],
        "".join(rights) or "-",
        "-" if diagram.en_passant is None else diagram.name(diagram.en_passant),
    ]
    return " ".join([*fields, str(diagram.halfmove_clock), str(diagram.move_number)])


def _read_placement(text: str) -> Diagram:
    if "/" not in text or not re.fullmatch(r"[A-Za-z0-9/]{1,300}", text):
        raise ValueError(f"{text[:40]!r} is not a FEN's board: rows such as 4k3, joined by /.")
    rows = [re.sub(r"[0-9]{1,2}", lambda run: "." * int(run[0]), row) for row in text.split("/")]
    if max(len(rows), *map(len, rows)) > MAX_SIDE:
        raise ValueError(f"A board has at most {MAX_SIDE} ranks and {MAX_SIDE} files.")
    width = max(map(len, rows), key=[len(row) for row in rows].count)
    for rank, row in enumerate(reversed(rows), start=1):
        if len(row) != width:
            raise ValueError(f"The FEN's rank {rank} has {len(row)} squares, not {width}.")
    squares = tuple(mark.strip(".") for mark in itertools.chain(*rows))
    return Diagram((len(rows), width), squares)


def _castling_rook(diagram: Diagram, right: str) -> int | None:
    """K and Q mean the outermost rook on that side of the king, and another letter its file."""
    (rows, columns), player = diagram.shape, int(right.islower())
    home = range(columns) if player else range((rows - 1) * columns, rows * columns)
    kings, rooks = ([s for s in home if diagram.squares[s] == letter_of(k, player)] for k in "KR")
    if not kings:
        return None
    if right in "Kk":
        return max((rook for rook in rooks if rook > kings[0]), default=None)
    if right in "Qq":
        return min((rook for rook in rooks if rook < kings[0]), default=None)
    return next((rook for rook in rooks if diagram.name(rook)[0] == right.lower()), None)


def _castling_right(diagram: Diagram, rook: int) -> str:
    player = int(diagram.squares[rook].islower())
    rights = (letter_of(right, player) for right in ("K", "Q", diagram.name(rook)[0]))
    return next(right for right in rights if _castling_rook(diagram, right) == rook)


def _passed_square(diagram: Diagram, name: str) -> int | None:
    """The square, if a pawn of the player who is not to move can just have stepped over it."""
    (rows, columns), square = diagram.shape, diagram.square(name)
    row, ahead = (rows - 3, -columns) if diagram.player else (2, columns)
    if square // columns != row or rows < 4:
        return None
    found = [diagram.squares[s] for s in (square - ahead, square, square + ahead)]
    return square if found == ["", "", letter_of("P", 1 - diagram.player)] else None
