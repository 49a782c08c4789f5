"""How much of a run's iterations or minutes is used up."""

import math
import time

from paxzero.base.settings import TrainSettings


class Budget:
    """The run's clock. It goes on from `seconds_before`, which earlier commands took."""

    def __init__(self, settings: TrainSettings, seconds_before: float, started: float) -> None:
        """`started` is the `time.monotonic()` at which this command began."""
        self._rounds_per_iteration = settings.rounds_per_iteration
        self._max_rounds = (settings.num_iterations or math.inf) * settings.rounds_per_iteration
        self._max_seconds = 60 * (settings.minutes or math.inf)
        self._zero = started - seconds_before
        self._seconds_before = self._seconds_at_the_first_round = seconds_before

    def seconds(self) -> float:
        """The time that the run has taken."""
        return time.monotonic() - self._zero

    def begin_learning(self) -> None:
        """The schedule of the learning rate begins now, so that start-up uses none of it."""
        self._seconds_at_the_first_round = self.seconds()

    def progress(self, iterations: int, rounds: int = 0) -> float:
        """From 0 to 1, after so many whole iterations and further rounds."""
        played = (iterations * self._rounds_per_iteration + rounds) / self._max_rounds
        began, before = self._seconds_at_the_first_round, self._seconds_before / self._max_seconds
        since = (self.seconds() - began) / max(self._max_seconds - began, 1e-9)
        return min(max(played, before + (1 - before) * since), 1)

    def has_time_for(self, seconds: float) -> bool:
        """Would work of this length end before the minutes do?"""
        return self.seconds() + seconds < self._max_seconds

    def seconds_to_record(self, out_of_time: bool) -> float:
        """A run that stopped just short of its minutes has used them: it must not start again."""
        return max(self.seconds(), self._max_seconds if out_of_time else 0)


def is_spent(settings: TrainSettings, iterations: int, seconds: float) -> bool:
    """Has a run with this much behind it reached its end?"""
    return iterations >= (settings.num_iterations or math.inf) or seconds >= 60 * (
        settings.minutes or math.inf
    )
