"""Training in a child process, which ends when its parent does, however that ends."""

import contextlib
import re
import subprocess
from collections.abc import Callable, Mapping
from typing import IO, Any

from paxzero.backend.processes import python_command
from paxzero.base.settings import TrainSettings

STOPPED = 3  # exit statuses, beside 0 for a finished run and 1 for an error
LOST_CONTACT = 4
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
    """A training process. It ignores signals: a byte on stdin stops it, and EOF kills it."""

    def __init__(
        self,
        entry_point: EntryPoint,
        settings: TrainSettings,
        output: IO[Any] | None = None,
        environment: Mapping[str, str] | None = None,
        native_log: str = "",
    ) -> None:
        """If a `native_log` is named, what JAX's own libraries print goes there."""
        self.process = subprocess.Popen(
            python_command(entry_point, settings.model_dump_json(exclude_unset=True), native_log),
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
