"""How far training has come: a bar on a terminal, and now and then a plain line in a log."""

import sys
import time
from typing import Any

from tqdm import tqdm

from paxzero.runs.reports import Progress

_SECONDS_BETWEEN_LINES = 60


class ProgressDisplay:
    """Writes to standard error."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._first: tuple[float, Progress] | None = None  # the first report, and its time
        self._last_line_at, self._unprinted = 0.0, ""

    def advance(self, progress: Progress) -> None:
        now = time.monotonic()
        if self._first is None:
            self._first, self._last_line_at = (now, progress), now
            if sys.stderr.isatty():
                shape = "{percentage:3.0f}%|{bar}| {desc}"
                self._bar = tqdm(total=1, bar_format=shape, miniters=0, dynamic_ncols=True)
            return
        began, first = self._first
        seconds, done = max(now - began, 1e-6), max(progress.fraction - first.fraction, 1e-6)
        gone, left = map(tqdm.format_interval, (seconds, seconds * (1 - progress.fraction) / done))
        speed = (progress.num_positions - first.num_positions) / seconds
        text = f"{gone} gone, {left} left, {speed:,.0f} positions/s"
        if self._bar is not None:
            self._bar.set_description_str(text, refresh=False)
            self._bar.n = progress.fraction  # adding up differences could overshoot the total
            self._bar.update(0)
            return
        self._unprinted = f"{progress.fraction:.0%} done: {text}"
        if now - self._last_line_at >= _SECONDS_BETWEEN_LINES:
            self._print_line()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        elif self._unprinted:
            self._print_line()

    def _print_line(self) -> None:
        print(self._unprinted, file=sys.stderr, flush=True)
        self._last_line_at, self._unprinted = time.monotonic(), ""
