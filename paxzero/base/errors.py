"""The error for mistakes that a user can put right."""

import difflib
import shlex
import subprocess
import sys
from collections.abc import Iterable

# JAX's warning of a narrowing `.at[].set`. The checker reports it, with the line at fault.
SCATTER_WARNING = "scatter inputs have incompatible types"


class UserError(ValueError):
    """Names a cause and its fix. The command line prints it without a traceback."""


class Notice(UserWarning):
    """A warning of paxzero's own. The command line prints it without a file and a line."""


class RulesChangedWarning(Notice):
    """A model is opened with rules that behave otherwise than those that it was trained on."""


class SkippedGameWarning(Notice):
    """A game in a file, or a file in a folder, was not read."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append that offers the nearest choice, or "" if none is near."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""


def check_range(name: str, value: float, least: int, most: int) -> None:
    """Refuse a size that a game or network cannot have, before any memory is taken."""
    if not least <= value <= most:
        raise UserError(f"{name} must be from {least} to {most}, not {value}.")


def shell_words(*words: object) -> str:
    """For a message that suggests a command: the words as this system's shell takes them."""
    texts = [str(word) for word in words]
    return subprocess.list2cmdline(texts) if sys.platform == "win32" else shlex.join(texts)
