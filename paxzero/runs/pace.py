"""Decides when a run goes on and when it stops: the clock, signals, and votes between hosts."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from paxzero.backend import cluster
from paxzero.base.settings import TrainSettings
from paxzero.runs.budget import Budget
from paxzero.runs.reports import Listener, Progress, ShouldStop
from paxzero.storage.state_file import Counters


class Pace:
    """All processes call it together, and get the same answers."""

    def __init__(
        self,
        settings: TrainSettings,
        counters: Counters,
        budget: Budget,
        should_stop: ShouldStop,
        report: Listener,
    ) -> None:
        self._settings, self._counters, self._budget = settings, counters, budget
        self._should_stop, self._report = should_stop, report
        self._began = self._saving_seconds = self.seconds_per_round = 0.0
        self.is_finished = self.was_interrupted = False
        self._decide(0)

    def rounds(self) -> Iterator[float]:
        """For each round that the iteration has time for: the run's progress, from 0 to 1."""
        self._began = time.monotonic()
        for count in range(1, self._settings.rounds_per_iteration + 1):
            if self._decision.stop:
                self.was_interrupted = True
                return
            yield self._decision.progress
            self.seconds_per_round = (time.monotonic() - self._began) / count
            self._decide(count)
            if self._decision.out_of_time:
                return

    @contextmanager
    def not_timed(self) -> Iterator[None]:
        """For a wait, such as for the compiler, that says nothing of how long a round takes."""
        began = time.monotonic()
        yield
        self._began += time.monotonic() - began

    @contextmanager
    def ending_iteration(self) -> Iterator[float]:
        """Count the iteration and yield the run's seconds. Time the block, to plan for saves."""
        began, counters, out_of_time = time.monotonic(), self._counters, self._decision.out_of_time
        counters.iteration += 1
        counters.seconds = self._budget.seconds_to_record(out_of_time)
        self.is_finished = out_of_time or counters.iteration == self._settings.num_iterations
        yield self._budget.seconds()
        self._saving_seconds = max(self._saving_seconds / 2, time.monotonic() - began)

    def _decide(self, rounds: int) -> None:
        progress = self._budget.progress(self._counters.iteration, rounds)
        has_time = self._budget.has_time_for(self.seconds_per_round + self._saving_seconds)
        self._report(Progress(progress, self._counters.num_positions))
        self._decision = cluster.agree(
            cluster.Decision(self._should_stop(), not has_time, progress)
        )
