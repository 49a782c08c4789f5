"""Training in a child process, which ends when its parent does, however that ends."""

import contextlib
import re
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

import paxzero
from paxzero.base.settings import TrainSettings

STOPPED = 3  # exit statuses, beside 0 for a finished run and 1 for an error
LOST_CONTACT = 4
# It finds paxzero where this process did, which need not be installed.
_PROGRAM = (
    "import sys; sys.path.append(sys.argv.pop(1));"
    "from {module} import {function} as main; main(*sys.argv[1:])"
)
# Other NCCL errors, such as an invalid use or too little memory, are no fault of a peer.
_LOST_PEER = (
    r"(?s)Gloo.*(fail|error)|JAX distributed service|Coordination"
    r"|NCCL.*(remote process exited|ncclRemoteError|[Cc]onnection (closed|reset|refused))"
)

EntryPoint = Callable[[str, str], Any]
"""What the child runs, with the settings as JSON and the name of the native log."""


def tells_of_lost_contact(text: str) -> bool:
    """JAX has no error type for it, only the words of the libraries below."""
    return bool(re.search(_LOST_PEER, text))


class Worker:
    """The child ignores signals. A byte on its input asks it to stop, and the end kills it."""

    def __init__(
        self,
        entry_point: EntryPoint,
        settings: TrainSettings,
        output: IO[Any] | None = None,
        environment: Mapping[str, str] | None = None,
        native_log: str = "",
    ) -> None:
        """If a `native_log` is named, what JAX's own libraries print goes there."""
        root = Path(paxzero.__file__).parents[1]
        arguments = [str(root), settings.model_dump_json(exclude_unset=True), native_log]
        program = _PROGRAM.format(module=entry_point.__module__, function=entry_point.__name__)
        # -P: a user's own files, such as random.py, must not hide the standard library's.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", program, *arguments],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=environment,
            bufsize=0,
        )

    def ask_to_stop(self) -> None:
        """It ends its round, and saves what is unsaved."""
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.write(b".")

    def status(self, wait_seconds: float = 0) -> int | None:
        """None while it runs."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(wait_seconds)
        if self.process.returncode is not None and self.process.stdin:
            self.process.stdin.close()
        return self.process.returncode
