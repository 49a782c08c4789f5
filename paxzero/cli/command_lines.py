"""Commands to suggest, in the form in which the user started this one."""

import os
import sys
from pathlib import Path

from paxzero.base.errors import shell_words

_SCRIPTS = {"train": "train_agent.py", "play": "play.py"}


def command_line(command: str, *arguments: object) -> str:
    """A line that can be pasted into a shell, also where no environment was activated."""
    program = Path(sys.argv[0])
    python = "python" if _on_path(sys.executable) else _short(sys.executable)
    if program.name in _SCRIPTS.values() and program.with_name(_SCRIPTS[command]).exists():
        start = [python, str(program.with_name(_SCRIPTS[command]))]
    elif program.suffix == ".py" or program.name == "-c":
        start = [python, "-m", "paxzero", command]
    else:
        start = ["paxzero" if _on_path(sys.argv[0]) else _short(sys.argv[0]), command]
    return shell_words(*start, *arguments)


def _on_path(program: str) -> bool:
    return os.path.dirname(program) in os.get_exec_path()


def _short(program: str) -> str:
    return program.removeprefix(os.getcwd() + os.sep)
