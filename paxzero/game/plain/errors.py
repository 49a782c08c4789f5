"""An exception from plain rules, as a message with the user's own lines and the moves so far."""

import traceback
from collections.abc import Sequence
from pathlib import Path

from paxzero.base.errors import UserError

_ENGINE = Path(__file__).parents[2]
_MOST_FRAMES = 12


class RulesError(UserError):
    """The rules have raised an exception, or given something that they must not."""

    def __init__(self, detail: str, actions: Sequence[int]) -> None:
        super().__init__(detail, tuple(actions))
        self.detail, self.actions = self.args
        self.move_names: list[str] = []  # in natural rules, whose actions' numbers mean nothing

    def __str__(self) -> str:
        if self.move_names:
            return f"{self.detail}\nMoves so far: {' '.join(self.move_names)}"
        return f"{self.detail}\nActions so far: {' '.join(map(str, self.actions)) or 'none'}"


class HaltedError(RulesError):
    """The rules have hung, or killed their process, so those moves must not be tried again."""


def is_of_the_engine(filename: str) -> bool:
    """Is this file one of paxzero's, and so not the user's?"""
    return Path(filename).is_relative_to(_ENGINE)


def own_lines(frames: traceback.StackSummary) -> str:
    """The user's part of a traceback, or the whole of one that has no such part."""
    own = [frame for frame in frames if not is_of_the_engine(frame.filename)]
    return "".join(traceback.format_list((own or frames)[-_MOST_FRAMES:]))


def explain(error: Exception, name: str, actions: Sequence[int]) -> UserError:
    """`name` is the game's class."""
    if isinstance(error, RulesError):
        return error
    if isinstance(error, UserError):
        return RulesError(str(error), actions)
    lines = [
        f"{name} raised an exception.\nTraceback (most recent call last):\n",
        own_lines(traceback.extract_tb(error.__traceback__)),
        *traceback.format_exception_only(error),
    ]
    return RulesError("".join(lines).rstrip(), actions)
