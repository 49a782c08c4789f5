"""How far a command's games have come: a bar on a terminal, and plain lines in a log."""

import sys
import time
from typing import Any

from tqdm import tqdm

from paxzero.base.plurals import counted
from paxzero.cli.signals import Stopped, StopRequests
from paxzero.experiments.progress import Progress

_SECONDS_BETWEEN_LINES = 15


class GameProgress(Progress):
    """Writes to standard error, and raises Stopped once the `requests` hold one."""

    def __init__(self, requests: StopRequests | None = None) -> None:
        self._requests = requests or StopRequests()
        self._bar: Any = None
        self._began = self._last_line_at = time.monotonic()
        self._task, self._total, self._done = "", 0, 0

    def begin(self, task: str, num_games: int) -> None:
        self.close()
        self._stop_if_asked()
        self._task, self._total, self._done = task, num_games, 0
        if sys.stderr.isatty():
            shape = None if num_games else "{desc} [{elapsed}]"
            self._bar = tqdm(
                desc=task, total=num_games, unit="game", leave=False, miniters=0, bar_format=shape
            )
        else:
            self._print_line()

    def advance(self, num_games: int = 0) -> None:
        self._done += num_games
        if self._bar is not None:
            self._bar.update(num_games)
        elif time.monotonic() - self._last_line_at >= _SECONDS_BETWEEN_LINES:
            self._print_line()
        self._stop_if_asked()

    def close(self) -> None:
        """Take the bar away."""
        if self._bar is not None:
            self._bar.close()

    def _stop_if_asked(self) -> None:
        if self._requests.received():
            raise Stopped(self._requests.signal_number)

    def _print_line(self) -> None:
        self._last_line_at = time.monotonic()
        clock = tqdm.format_interval(self._last_line_at - self._began)
        done = f"{self._done:,} of " * bool(self._done)
        games = f": {done}{counted(self._total, 'game')}" * bool(self._total)
        print(f"[{clock}] {self._task}{games}", file=sys.stderr, flush=True)
