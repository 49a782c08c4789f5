"""Ctrl-C and SIGTERM, put off until a safe moment."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Stopped(KeyboardInterrupt):
    """The command ended early because of a signal."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


class StopRequests:
    """Remembers the first signal. A second one ends the process on the spot."""

    def __init__(self) -> None:
        self.signal_number = 0
        self._interrupting = False

    def received(self) -> bool:
        return self.signal_number != 0

    def interrupt_from_now(self) -> None:
        """Raise Stopped for a signal that has come, or as soon as one does."""
        self._interrupting = True
        if self.received():
            raise Stopped(self.signal_number)

    def handle(self, signal_number: int, frame: FrameType | None) -> None:
        if self.received():
            os._exit(128 + signal_number)  # every write is atomic, so nothing is harmed
        self.signal_number = signal_number
        if self._interrupting:
            raise Stopped(signal_number)
        os.write(2, b"\nStopping. Signal again to exit at once.\n")  # print is not reentrant


@contextmanager
def stop_requests() -> Iterator[StopRequests]:
    """Collect SIGINT and SIGTERM while the block runs."""
    requests = StopRequests()
    before = {n: signal.signal(n, requests.handle) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield requests
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
