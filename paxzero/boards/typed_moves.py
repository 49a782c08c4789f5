"""The ways in which people write a line of moves: in cells, joined up, or without the passes."""

import itertools
import re
from collections.abc import Callable

from paxzero.base.errors import UserError


def split_moves(text: str) -> list[str]:
    """The words of one line. A spreadsheet's quotes, commas and semicolons separate too."""
    cells = text.replace('"', "").strip().rstrip(",; \t")
    cells = "," * bool(re.match(r"\t[^\t]+\t+\S", text)) + cells  # a first cell that is empty
    if gap := re.search(r"^[,;]|([,;\t]) *\1", cells):
        before = len(re.findall(r"[^\s,;]+", cells[: gap.start()]))
        raise UserError(f"the cell for move {before + 1} is empty. Fill it in, or delete it.")
    if ";" in cells and all(re.fullmatch(r" *\d+,0+ *", cell) for cell in cells.split(";")):
        raise UserError("its numbers seem to have decimal commas. Save them as whole numbers.")
    moves = re.findall(r'[^\s,;"]+', text)
    return moves[1:] if moves and moves[0].lower() == "start" else moves


def steps_of_a_turn(text: str) -> list[str]:
    """Its words, with a path such as a1-c1-e1 or 24/18/13 taken apart into its steps."""
    steps: list[str] = []
    for word in text.replace(",", " ").split():
        link = "-" if "-" in word else "/"
        places = word.split(link)
        steps += map(link.join, itertools.pairwise(places)) if len(places) > 2 else [word]
    return steps


def moves_in_word(word: str, is_move: Callable[[str], bool], has_digit_moves: bool) -> list[str]:
    """The moves that one word stands for, which is mostly just itself.

    `is_move` says if the game can read some text. It `has_digit_moves` if each is a single digit.
    """
    if (
        has_digit_moves
        and re.fullmatch(r"[0-9]{2,}", word)
        and (word[0] == "0" or not is_move(word))
    ):
        return _joined_digits(word, is_move)
    if is_move(word):
        return [word]
    if whole := re.fullmatch(r"([0-9]+)\.0+", word):  # as a spreadsheet writes it
        return moves_in_word(whole[1], is_move, has_digit_moves)
    cells = re.findall(r"[A-Za-z]+[0-9]+", word)
    return cells if "".join(cells) == word and cells and is_move(cells[0]) else [word]


def _joined_digits(word: str, is_move: Callable[[str], bool]) -> list[str]:
    """People count from 0 or from 1, whichever the game does."""
    from_one = [str(int(digit) - 1) for digit in word]
    fits_as_written = all(map(is_move, word))
    fits_from_one = is_move("0") and "0" not in word and all(map(is_move, from_one))
    if fits_as_written and fits_from_one:
        raise UserError(
            f"{word[:40]!r} could count from 0, as this game does, or from 1. Write it with "
            f"spaces: `{' '.join(word[:42])}` if from 0, or `{' '.join(from_one[:42])}` if from 1."
        )
    return from_one if fits_from_one else list(word) if fits_as_written else [word]
