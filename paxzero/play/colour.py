"""Colour for a terminal that wants it."""

import os
import re
import sys

_CODES = {"X": "1;31", "O": "1;33", "bold": "1", "good": "1;32", "bad": "1;31"}


def paint(text: str, style: str) -> str:
    """The text in one of the styles above, or as it is."""
    wanted = (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if wanted else text


def paint_board(picture: str) -> str:
    """Each X and O that stands alone, except the O among a wide board's column letters."""
    return re.sub(r"(?<!N  )\b[XO]\b", lambda stone: paint(stone[0], stone[0]), picture)
