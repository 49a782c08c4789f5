"""The training loop: play, learn, store, evaluate, save."""

import numpy as np

from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import game_type
from paxzero.runs.budget import Budget
from paxzero.runs.checkpoints import Checkpoints
from paxzero.runs.from_records import Imitation
from paxzero.runs.iteration_log import IterationLog
from paxzero.runs.opponents import Opponents
from paxzero.runs.pace import Pace
from paxzero.runs.recent_games import RecentGames
from paxzero.runs.reports import Listener, Note, ShouldStop
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.state_file import Counters
from paxzero.training import learner
from paxzero.training.trainer import Trainer

_DRIFTED = "The hosts round differently and the weights had drifted apart. All take process 0's."


class Loop:
    """Trains on from `counters` until the budget is spent."""

    def __init__(
        self,
        settings: TrainSettings,
        counters: Counters,
        trainer: Trainer,
        recent_games: RecentGames,
        folder: RunFolder,
        report: Listener,
        imitation: Imitation | None = None,
    ) -> None:
        self.settings = settings
        self.counters = counters.model_copy()
        self.trainer = trainer
        self.recent_games = recent_games
        self.report = report
        self.imitation = imitation
        self.log = IterationLog(game_type(trainer.env), folder, report)
        self.opponents = Opponents(settings, trainer, folder)
        self.checkpoints = Checkpoints(settings, folder, report)

    def run(self, budget: Budget, should_stop: ShouldStop) -> bool:
        """False if it stopped on request. The iteration under way is then dropped."""
        budget.begin_learning()
        pace = Pace(self.settings, self.counters, budget, should_stop, self.report)
        while not pace.is_finished:
            # Randomness depends on the seed and the iteration alone, so resuming repeats it.
            generator = np.random.default_rng([self.settings.seed, self.counters.iteration])
            self.opponents.choose(self.counters.iteration)
            for progress in pace.rounds():
                self._play_and_learn(pace, generator, progress)
            if pace.was_interrupted:
                self.checkpoints.save_what_is_unsaved()
                return False
            self._evaluate_and_save(pace, generator)
        return True

    def _play_and_learn(self, pace: Pace, generator: np.random.Generator, progress: float) -> None:
        """One round: learn from the earlier moves while new ones are played, then store those."""
        trainer, counters = self.trainer, self.counters
        playing = trainer.start_playing(_key(generator))
        with pace.not_timed():
            trainer.programs.wait_until_it_can_learn()
        tally = None if trainer.has_positions() else trainer.store(playing)
        losses, rate = learn_for_a_round(self.settings, trainer, counters, generator, progress)
        if self.imitation:
            self.imitation.learn(counters, generator, progress)
        tally = tally or trainer.store(playing)
        counters.num_games += int(tally.num_ended)
        counters.num_positions += trainer.positions_per_round
        self.log.add(tally, losses, rate)

    def _evaluate_and_save(self, pace: Pace, generator: np.random.Generator) -> None:
        trainer, counters = self.trainer, self.counters
        with pace.ending_iteration() as seconds:
            if trainer.realign():
                self.report(Note(_DRIFTED))
            speed = trainer.positions_per_round / pace.seconds_per_round
            metrics = self.log.close(trainer.agent, counters, seconds, speed)
            metrics = self.opponents.evaluate(metrics, counters, pace.is_finished, _key(generator))
            self.recent_games.replay_if_due(counters.iteration, pace.is_finished)
            self.checkpoints.add(
                trainer, self.recent_games.arrays, counters, metrics, pace.is_finished
            )


def learn_for_a_round(
    settings: TrainSettings,
    trainer: Trainer,
    counters: Counters,
    generator: np.random.Generator,
    progress: float,
) -> tuple[list[learner.Losses], float]:
    """Take and count a round's steps. Returns their losses, and the last one's learning rate."""
    steps = range(counters.num_steps, counters.num_steps + trainer.steps_per_round)
    rates = [learner.learning_rate(settings, step, progress) for step in steps]
    losses = trainer.learn(generator, rates, counters.num_steps)
    counters.num_steps += len(steps)
    return losses, rates[-1]


def _key(generator: np.random.Generator) -> np.ndarray:
    return generator.integers(2**32, size=2, dtype=np.uint32)
