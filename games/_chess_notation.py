"""Chess moves as text: standard algebraic notation (SAN), and the UCI protocol's e2e4."""

import re
from collections.abc import Collection
from typing import NamedTuple

from games._chess_fen import Diagram
from paxzero.kit import UserError

_SQUARE = r"[a-p][0-9]{1,2}"
_SAN = re.compile(
    r"(?P<piece>[A-Z])??(?P<file>[a-p])??(?P<rank>[0-9]{1,2})?[-x:]?"
    rf"(?P<target>{_SQUARE})[=/(]?(?P<promotion>[A-Za-z])?\)?"
)
_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞×–—", "KQRBNKQRBNx--", "♙♟")  # noqa: RUF001


class Move(NamedTuple):
    """Between two of a diagram's squares. A king castles by moving onto its own rook."""

    origin: int
    target: int
    promotion: str = ""  # a capital letter


def move_between(diagram: Diagram, origin: int, target: int, promotion: str) -> Move:
    """From the squares that UCI names, where castling is the king's move by two files."""
    columns = diagram.shape[1]
    if diagram.squares[origin].upper() == "K" and abs(target - origin) == 2:
        target = origin - origin % columns + (columns - 1) * (target > origin)
    return Move(origin, target, promotion.upper())


def is_castling(diagram: Diagram, move: Move) -> bool:
    return diagram.squares[move.origin] + diagram.squares[move.target] in ("KR", "kr")


def destination(diagram: Diagram, move: Move) -> int:
    """The square that people and UCI name: for castling, the one to which the king goes.

    If the king or the rook begins on an unusual square, as in Chess960, they name the rook's.
    """
    columns = diagram.shape[1]
    files = (move.origin % columns, move.target % columns)
    steps = {(columns // 2, columns - 1): -1, (columns // 2, 0): 2}
    square = move.target + steps.get(files, 0) * is_castling(diagram, move)
    return square if abs(square - move.origin) > 1 else move.target


def write_uci(diagram: Diagram, move: Move) -> str:
    """Such as e2e4, e1g1 or e7e8q."""
    squares = diagram.name(move.origin) + diagram.name(destination(diagram, move))
    return squares + move.promotion.lower()


def write_san(diagram: Diagram, move: Move, legal: Collection[Move]) -> str:
    """Such as Nbd2, exd6, e8=Q or O-O, for one of the `legal` moves. It has no + or # yet."""
    if is_castling(diagram, move):
        return "O-O" if move.target > move.origin else "O-O-O"
    piece, origin, target = diagram.squares[move.origin], *map(diagram.name, move[:2])
    if piece in "Pp":
        capture = f"{origin[0]}x" if origin[0] != target[0] else ""
        return capture + target + (f"={move.promotion}" if move.promotion else "")
    rivals = [
        diagram.name(other.origin)
        for other in legal
        if other.target == move.target and other != move and diagram.squares[other.origin] == piece
    ]
    if not rivals:
        origin = ""
    elif all(rival[0] != origin[0] for rival in rivals):
        origin = origin[0]
    elif all(rival[1:] != origin[1:] for rival in rivals):
        origin = origin[1:]
    return f"{piece.upper()}{origin}{'x' * bool(diagram.squares[move.target])}{target}"


def read_move(diagram: Diagram, text: str, legal: Collection[Move]) -> Move | None:
    """The one of the `legal` moves that `text` names in SAN, UCI or long algebraic notation.

    Marks such as +, # and !? are ignored. Letter case counts only where it decides, as in bxc3 and
    Bxc3. A promotion that names no piece is the first in `legal`. Raises UserError if several
    moves fit.
    """
    bare = re.sub(r"\s*e\.p\.?|[+#!?]+$", "", text.strip()[:40]).translate(_FIGURINES)
    if castling := re.fullmatch(r"[Oo0]-?[Oo0](-?[Oo0])?", bare):
        wanted = "O-O-O" if castling[1] else "O-O"
        found = [
            m for m in legal if is_castling(diagram, m) and write_san(diagram, m, ()) == wanted
        ]
    else:
        spellings = (bare, bare.capitalize(), bare.lower())
        found = next(filter(None, (_matches(diagram, each, legal) for each in spellings)), [])
    if any(move[:2] != found[0][:2] for move in found):
        names = " or ".join(write_san(diagram, move, legal) for move in found)
        raise UserError(f"{text[:40]!r} could be {names}.")
    return found[0] if found else None


def _matches(diagram: Diagram, text: str, legal: Collection[Move]) -> list[Move]:
    if not (said := _SAN.fullmatch(text)):
        return []
    names_origin = bool(said["file"] and said["rank"])
    piece, promotion = said["piece"] or ("" if names_origin else "P"), said["promotion"] or ""
    file = said["file"] or (said["target"][0] if piece == "P" else None)
    try:
        target = diagram.square(said["target"])
    except ValueError:
        return []

    def fits(move: Move) -> bool:
        origin = diagram.name(move.origin)
        return (
            (names_origin or not is_castling(diagram, move))
            and piece in ("", diagram.squares[move.origin].upper())
            and file in (None, origin[0])
            and said["rank"] in (None, origin[1:])
            and promotion.upper() in ("", move.promotion)
        )

    return [m for m in legal if target in (m.target, destination(diagram, m)) and fits(m)]
