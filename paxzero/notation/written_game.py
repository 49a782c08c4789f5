"""A game as a file gives it, whatever the format, before its moves have been checked."""

import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from paxzero.base.errors import SkippedGameWarning, UserError
from paxzero.notation.stated_results import StatedResult
from paxzero.notation.written_moves import WrittenPosition
from paxzero.storage import files

MAX_COLLECTION_BYTES = 256 * 2**20


def read_collection(path: Path) -> str:
    """For formats whose moves are ASCII. Names and comments may be in any encoding like it."""
    text = files.read_bytes(path, MAX_COLLECTION_BYTES).decode("utf-8", errors="replace")
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    # Files that were joined have a byte order mark each.
    return text.replace("\N{BYTE ORDER MARK}", "").replace("\r\n", "\n").replace("\r", "\n")


def warn_of_skipping(reason: object) -> None:
    """Tell the user, who gets the other games."""
    warnings.warn(str(reason), SkippedGameWarning, stacklevel=2)


class WrittenGame(NamedTuple):
    """Its moves, and what else the file says of it."""

    position: WrittenPosition
    game_args: Mapping[str, Any]  # those that the file gives, such as the komi
    result: StatedResult | None = None
    num_set_up: int = 0  # of its first moves, which stand for stones that nobody played

    def describe_result(self) -> str:
        """A sentence on the result that it states, or "" if it states none."""
        return f"The record gives its result as {self.result.text[:40]!r}." if self.result else ""


def first_game(games: Iterator[WrittenGame | UserError], path: Path) -> WrittenGame:
    """Of those in a file, with a warning if there are more."""
    if isinstance(first := next(games), UserError):
        raise first
    if next(games, None):
        warn_of_skipping(f"{path} holds several games, and this is the first.")
    return first
