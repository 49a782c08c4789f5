"""The ways in which people write a line of moves: in cells, joined up, or without the passes."""

import itertools
import re
from collections.abc import Callable
from urllib.parse import unquote

from paxzero.base.errors import UserError

MAX_MOVES = 100_000
SHARED_LINK = re.compile(r"\s*[^\s#]*#moves=([^\s&]*)")  # as the page in the browser makes one


def check_length(num_moves: int, origin: str) -> None:
    """Refuse a line of more moves than any game has."""
    if num_moves > MAX_MOVES:
        raise UserError(f"{origin} has more than the limit of {MAX_MOVES:,} moves.")


def split_moves(text: str) -> list[str]:
    """The words of one line. A spreadsheet's quotes, commas and semicolons separate too."""
    if link := SHARED_LINK.match(text):
        return [unquote(move) for move in link[1].split(",") if move]
    cells = text.replace('"', "").strip().rstrip(",; \t")
    cells = "," * bool(re.match(r"\t[^\t]+\t+\S", text)) + cells  # a first cell that is empty
    if gap := re.search(r"^[,;]|([,;\t]) *\1", cells):
        before = len(re.findall(r"[^\s,;]+", cells[: gap.start()]))
        raise UserError(f"the cell for move {before + 1} is empty. Fill it in, or delete it.")
    if ";" in cells and all(re.fullmatch(r" *\d+,0+ *", cell) for cell in cells.split(";")):
        raise UserError("its numbers seem to have decimal commas. Save them as whole numbers.")
    moves = re.findall(r'[^\s,;"]+', text)
    return moves[1:] if moves and moves[0].lower() == "start" else moves


def as_whole_number(word: str) -> str:
    """3 for a spreadsheet's 3.0 or 3E+00. Any other word stays as it is."""
    is_decimal = re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,20}|(\.[0-9]{1,20})?[eE]\+0?[0-8])", word)
    return str(int(float(word))) if is_decimal and float(word).is_integer() else word


def steps_of_a_turn(text: str) -> list[str]:
    """Its words, with a path such as a1-c1-e1 or 24/18/13 taken apart into its steps."""
    steps: list[str] = []
    for word in text.replace(",", " ").split():
        link = "-" if "-" in word else "/"
        places = word.split(link)
        steps += map(link.join, itertools.pairwise(places)) if len(places) > 2 else [word]
    return steps


def moves_in_word(word: str, is_move: Callable[[str], bool]) -> list[str]:
    """The moves that one word stands for: mostly just itself. `is_move` asks the game."""
    if (whole := as_whole_number(word)) != word:
        return [word if is_move(word) else whole]
    if not re.fullmatch(r"(?:[A-Za-z]++[0-9]++){2,}+", word):
        return [word]
    cells = re.findall(r"[A-Za-z]+[0-9]+", word)
    return cells if not is_move(word) and is_move(cells[0]) else [word]
