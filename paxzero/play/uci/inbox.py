"""The GUI's commands, which also arrive while the engine searches."""

import collections
import queue
import threading
import time
from collections.abc import Iterable
from typing import NamedTuple

_NAMES = (
    *("uci", "debug", "isready", "setoption", "register", "ucinewgame"),
    *("position", "go", "stop", "ponderhit", "quit"),
)
_URGENT = ("isready", "stop", "ponderhit", "quit")
END_OF_INPUT = "end"


class Command(NamedTuple):
    """One line."""

    name: str
    words: list[str]  # those after the name
    arrival: float  # by `time.monotonic`, since the GUI's clock runs from then


class Inbox:
    """Reads the lines in a thread of its own."""

    def __init__(self, source: Iterable[str]) -> None:
        self._arrived: queue.SimpleQueue[Command] = queue.SimpleQueue()
        self._put_off: collections.deque[Command] = collections.deque()
        threading.Thread(target=self._read, args=[source], daemon=True).start()

    def next(self) -> Command:
        """Waits for it."""
        return self._put_off.popleft() if self._put_off else self._arrived.get()

    def next_for_a_search(self, wait: bool) -> Command | None:
        """One that concerns the running search. The others are put off until it is over."""
        while not self.has_moved_on():
            try:
                command = self._arrived.get(block=wait)
            except queue.Empty:
                break
            if command.name not in _URGENT or command.name == "quit":
                self._put_off.append(command)
            if command.name in _URGENT:
                return command
        return None

    def has_moved_on(self) -> bool:
        """Is whatever comes now meant for a later search, or has the input ended?"""
        return any(command.name in ("go", "quit", END_OF_INPUT) for command in self._put_off)

    def _read(self, source: Iterable[str]) -> None:
        try:
            for words in map(str.split, source):
                # The protocol has an engine pass over words that it does not know.
                first = next((i for i, word in enumerate(words) if word in _NAMES), None)
                if first is not None:
                    self._arrived.put(Command(words[first], words[first + 1 :], time.monotonic()))
        finally:
            self._arrived.put(Command(END_OF_INPUT, [], time.monotonic()))
