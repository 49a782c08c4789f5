"""A game as a file gives it, whatever the format, before its moves have been checked."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from paxzero.base.errors import SkippedGameWarning
from paxzero.notation.stated_results import StatedResult
from paxzero.notation.written_moves import WrittenPosition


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
