"""Another program, as a child process that is spoken to in lines of text."""

import collections
import contextlib
import queue
import shlex
import subprocess
import sys
import threading
import time
from typing import IO

import psutil

from paxzero.base.errors import UserError

_LONGEST_LINE = 2**14
MOST_LINES = 1000


class EngineProcess:
    """Raises UserError if the program exits, or is silent for `timeout` seconds."""

    PROTOCOL: str

    def __init__(self, command_line: str, timeout: float) -> None:
        self.name, self._timeout = command_line, timeout
        try:
            pipe = subprocess.PIPE
            # Windows takes the line whole. shlex would drop the backslashes of its paths.
            command = command_line if sys.platform == "win32" else shlex.split(command_line)
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, errors="replace"
            )
        except (OSError, ValueError, IndexError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UserError(f"Cannot start the engine {command_line!r}: {reason}.") from None
        self._lines: queue.Queue[str | None] = queue.Queue(MOST_LINES)
        self._complaints: collections.deque[str] = collections.deque(maxlen=3)
        self._listener = threading.Thread(
            target=self._listen, args=[self._process.stderr], daemon=True
        )
        self._listener.start()
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()

    def send(self, command: str) -> float:
        """The time by which the answer is due, for `next_line`."""
        assert self._process.stdin
        with contextlib.suppress(OSError):  # its output ends too, which gets the message
            print(command, file=self._process.stdin, flush=True)
        return time.monotonic() + self._timeout

    def close(self) -> None:
        """Ask it to quit, and end it and its children if it does not."""
        assert self._process.stdin
        family = []
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(self._process.pid).children(recursive=True)
        with contextlib.suppress(OSError), self._process.stdin as commands:
            print("quit", file=commands)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        for process in (*family, self._process):
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._process.wait()

    def next_line(self, command: str, deadline: float) -> str:
        """Of its answer to `command`."""
        try:
            if (seconds := deadline - time.monotonic()) <= 0:
                raise queue.Empty
            line = self._lines.get(timeout=seconds)
        except queue.Empty:
            raise UserError(
                f"The engine {self.name!r} gave no answer to `{command}` in {self._timeout:g} s. "
                f"Check that it is in {self.PROTOCOL} mode, or raise --engine-timeout."
            ) from None
        if line is None:
            self._listener.join(1)
            last_words = (
                f" It said: {' '.join(self._complaints)!r:.300}" if self._complaints else ""
            )
            raise UserError(f"The engine {self.name!r} exited at `{command}`.{last_words}")
        return line

    def _read(self, output: IO[str]) -> None:
        with output:
            while line := output.readline(_LONGEST_LINE):
                self._lines.put(line)
        self._lines.put(None)

    def _listen(self, errors: IO[str]) -> None:
        with errors:
            while line := errors.readline(_LONGEST_LINE):
                self._complaints.append(line.strip())
