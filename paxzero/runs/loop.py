"""The training loop: play, learn, store, evaluate, save."""

import time
from concurrent.futures import Future

import jax
import numpy as np

from paxzero.base.settings import TrainSettings
from paxzero.runs.budget import Budget
from paxzero.runs.checkpoints import Checkpoints
from paxzero.runs.iteration_log import IterationLog
from paxzero.runs.opponents import Opponents
from paxzero.runs.reports import Listener, Note, Progress, ShouldStop
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.state_file import Counters
from paxzero.training import cluster, learner
from paxzero.training.trainer import Round, Trainer

_DRIFTED = "The hosts round differently and the weights had drifted apart. All take process 0's."


class Loop:
    """Trains on from `counters` until the budget is spent."""

    def __init__(
        self,
        settings: TrainSettings,
        counters: Counters,
        trainer: Trainer,
        folder: RunFolder,
        report: Listener,
    ) -> None:
        self.settings = settings
        self.counters = counters.model_copy()
        self.trainer = trainer
        self.report = report
        self.log = IterationLog(folder, report)
        self.opponents = Opponents(settings, trainer, folder)
        self.checkpoints = Checkpoints(settings, folder, report)

    def run(self, budget: Budget, should_stop: ShouldStop) -> bool:
        """False if it stopped on request. The iteration under way is then dropped."""
        settings, counters, trainer = self.settings, self.counters, self.trainer
        finished, saving_seconds = False, 0.0

        def decide(rounds: int, seconds_needed: float) -> cluster.Verdict:
            progress = budget.progress(counters.iteration, rounds)
            own = cluster.Verdict(should_stop(), not budget.has_time_for(seconds_needed), progress)
            self.report(Progress(progress, counters.num_positions))
            return cluster.agree(own)

        verdict = decide(0, 0)
        while not finished:
            began = time.monotonic()
            # Randomness depends on the seed and the iteration alone, so resuming repeats it.
            generator = np.random.default_rng([settings.seed, counters.iteration])
            self.opponents.choose(counters.iteration)
            for rounds in range(1, settings.rounds_per_iteration + 1):
                if verdict.stop:
                    self.checkpoints.save_what_is_unsaved()
                    return False
                playing = trainer.start_playing(_key(generator))
                began += self._seconds_still_compiling()
                self._round(playing, generator, verdict.progress)
                round_seconds = (time.monotonic() - began) / rounds
                verdict = decide(rounds, round_seconds + saving_seconds)
                if verdict.out_of_time:
                    break

            began = time.monotonic()
            if trainer.realign():
                self.report(Note(_DRIFTED))
            counters.iteration += 1
            counters.seconds = budget.seconds_to_record(verdict.out_of_time)
            finished = verdict.out_of_time or counters.iteration == settings.num_iterations
            speed = trainer.positions_per_round / round_seconds
            metrics = self.log.close(trainer.agent, counters, budget.seconds(), speed)
            metrics = self.opponents.evaluate(metrics, counters, finished, _key(generator))
            self.checkpoints.add(trainer, counters, metrics, finished)
            saving_seconds = max(saving_seconds / 2, time.monotonic() - began)
        return True

    def _seconds_still_compiling(self) -> float:
        """Wait for the learner. That time says nothing of how long a round takes."""
        began = time.monotonic()
        self.trainer.wait_until_it_can_learn()
        return time.monotonic() - began

    def _round(
        self, playing: Future[Round], generator: np.random.Generator, progress: float
    ) -> None:
        """Learn from the earlier moves while new ones are played, then store those."""
        trainer, counters = self.trainer, self.counters
        tally = None if trainer.has_positions() else trainer.store(playing)
        losses = []
        for _ in range(trainer.steps_per_round):
            rate = learner.learning_rate(self.settings, counters.num_steps, progress)
            counters.num_steps += 1
            losses.append(trainer.learn(_key(generator), rate, counters.num_steps))
        losses = jax.device_get(losses)
        tally = tally or trainer.store(playing)
        counters.num_games += int(tally.num_ended)
        counters.num_positions += trainer.positions_per_round
        self.log.add(tally, losses, rate)


def _key(generator: np.random.Generator) -> np.ndarray:
    return generator.integers(2**32, size=2, dtype=np.uint32)
