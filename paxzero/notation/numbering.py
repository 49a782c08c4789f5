"""Moves that are numbers: people count them from 0 or from 1, whichever the game does."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.notation.typed_moves import as_whole_number, check_length

_NUMBER = re.compile(r"[0-9]{1,9}")
_LINES_PER_SLIP = 10  # with more lines than this for each that disagrees, those are slips


class Numbering(NamedTuple):
    """How a game itself writes its moves."""

    numbers: range  # of its actions, from 0 or from 1. Empty if they are not numbered so.
    has_digit_moves: bool  # is each move a single digit, so that a line needs no spaces?

    @property
    def shift(self) -> int:
        """What to add to a move that was counted the other way."""
        return 1 if self.numbers.start else -1


def renumbered(lines: Mapping[str, list[str]], own: Numbering) -> tuple[dict[str, list[str]], int]:
    """The words of `lines` as the game numbers them, and what was added to each number.

    The keys say where each line stands. One numbering holds for all of them. Raises UserError if
    they do not show which.
    """
    if not own.numbers and not own.has_digit_moves:
        return dict(lines), 0
    lines = {origin: list(map(as_whole_number, words)) for origin, words in lines.items()}
    joined = {
        origin: words[0]
        for origin, words in lines.items()
        if own.has_digit_moves and len(words) == 1 and re.fullmatch(r"[0-9]{2,}", words[0])
    }
    for origin, digits in joined.items():
        check_length(len(digits), origin)
    spaced = {**lines, **{origin: list(digits) for origin, digits in joined.items()}}
    # In a single line with spaces, a number out of range is more likely a slip.
    if not own.numbers or not (joined or len(lines) > 1):
        return spaced, 0
    shift = _shift(spaced, joined, own)
    for origin, words in spaced.items() if shift else ():
        spaced[origin] = [str(int(w) + shift) if _NUMBER.fullmatch(w) else w for w in words]
    return spaced, shift


def _shift(lines: Mapping[str, list[str]], joined: Mapping[str, str], own: Numbering) -> int:
    fits_only: dict[int, list[str]] = {0: [], own.shift: []}
    fits_both = []
    for origin, words in lines.items():
        numbers = {int(word) for word in set(words) if _NUMBER.fullmatch(word)}
        fitting = [s for s in fits_only if all(number + s in own.numbers for number in numbers)]
        if len(fitting) == 1:
            fits_only[fitting[0]].append(origin)
        elif fitting and origin in joined:
            fits_both.append(origin)
    as_written, shifted = fits_only.values()
    if len(shifted) > _LINES_PER_SLIP * len(as_written):
        return own.shift
    if not joined or len(as_written) > _LINES_PER_SLIP * len(shifted):
        return 0
    if shifted:
        raise UserError(
            f"{as_written[0]} counts its moves from {own.numbers.start}, but {shifted[0]} counts "
            f"from {1 - own.numbers.start}. Count one way in the whole file."
        )
    if fits_both and not own.numbers.start:
        digits = joined[fits_both[0]][:42]
        raise UserError(
            f"{fits_both[0]}: {digits!r} could count from 0, as this game does, or from 1. Write "
            f"it with spaces: `{' '.join(digits)}` if from 0, or "
            f"`{' '.join(str(int(digit) - 1) for digit in digits)}` if from 1."
        )
    return 0
