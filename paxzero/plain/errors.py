"""An exception from plain rules, as a message with the user's own lines and the moves so far."""

import traceback
from collections.abc import Sequence
from pathlib import Path

from paxzero.base.errors import UserError

_ENGINE = Path(__file__).parents[1]
_MOST_FRAMES = 12


class RulesError(UserError):
    """The rules have raised an exception, or given something that they must not."""

    def __init__(self, detail: str, actions: Sequence[int]) -> None:
        super().__init__(detail, tuple(actions))
        self.detail, self.actions = self.args

    def __str__(self) -> str:
        return f"{self.detail}\nActions so far: {' '.join(map(str, self.actions)) or 'none'}"


def explain(error: Exception, name: str, actions: Sequence[int]) -> UserError:
    """`name` is the game's class."""
    if isinstance(error, RulesError):
        return error
    if isinstance(error, UserError):
        return RulesError(str(error), actions)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not Path(frame.filename).is_relative_to(_ENGINE)]
    lines = [
        f"{name} raised an exception.\nTraceback (most recent call last):\n",
        *traceback.format_list((own or frames)[-_MOST_FRAMES:]),
        *traceback.format_exception_only(error),
    ]
    return RulesError("".join(lines).rstrip(), actions)
