"""The training loop: play, learn, store, evaluate, save."""

import time
from concurrent.futures import Future

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.storage import pickles
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.weights import load_weights
from paxzero.training import learner, state
from paxzero.training.budget import Budget
from paxzero.training.reports import Listener, Metrics, Note, Progress, ShouldStop
from paxzero.training.resume import Start
from paxzero.training.self_play import Tally
from paxzero.training.trainer import Round, Trainer


class Loop:
    """Trains from `start` until the budget is spent."""

    def __init__(
        self, start: Start, trainer: Trainer, folder: RunFolder, budget: Budget, report: Listener
    ) -> None:
        self.settings = start.settings
        self.counters = start.counters.model_copy()
        self.trainer = trainer
        self.folder = folder
        self.budget = budget
        self.report = report
        self._rate = 0.0
        self._warned_of_rewards = False

    def run(self, should_stop: ShouldStop) -> bool:
        """False if it stopped on request. The iteration under way is then dropped."""
        counters, budget = self.counters, self.budget
        self.report(Progress(budget.progress(counters.iteration), counters.num_positions))
        finished, saving_seconds = False, 0.0
        while not finished:
            began, losses = time.monotonic(), []
            # Randomness depends on the seed and the iteration alone, so resuming repeats it.
            generator = np.random.default_rng([self.settings.seed, counters.iteration])
            for rounds in range(1, self.settings.rounds_per_iteration + 1):
                if should_stop():
                    return False
                playing = self.trainer.start_playing(_key(generator))
                began += self._seconds_still_compiling()
                losses += self._round(
                    playing, generator, budget.progress(counters.iteration, rounds - 1)
                )
                fraction = budget.progress(counters.iteration, rounds)
                self.report(Progress(fraction, counters.num_positions))
                round_seconds = (time.monotonic() - began) / rounds
                if out_of_time := not budget.has_time_for(round_seconds + saving_seconds):
                    break

            began = time.monotonic()
            self._check_finite(losses)
            counters.iteration += 1
            counters.seconds = budget.seconds_to_record(out_of_time)
            finished = out_of_time or counters.iteration == self.settings.num_iterations
            metrics = self._evaluate(self._metrics(losses, round_seconds), finished, generator)
            self._save(metrics)
            saving_seconds = max(saving_seconds / 2, time.monotonic() - began)
        return True

    def _seconds_still_compiling(self) -> float:
        """Wait for the learner. That time says nothing of how long a round takes."""
        began = time.monotonic()
        self.trainer.wait_until_it_can_learn()
        return time.monotonic() - began

    def _round(
        self, playing: Future[Round], generator: np.random.Generator, progress: float
    ) -> list[learner.Losses]:
        """Learn from the earlier moves while new ones are played, then store those."""
        trainer, counters = self.trainer, self.counters
        if is_first := not trainer.has_positions():
            self._count(trainer.store(playing))
        losses = []
        for _ in range(trainer.steps_per_round):
            self._rate = learner.learning_rate(self.settings, counters.num_steps, progress)
            counters.num_steps += 1
            losses.append(trainer.learn(_key(generator), self._rate, counters.num_steps))
        losses = jax.device_get(losses)
        if not is_first:
            self._count(trainer.store(playing))
        return losses

    def _count(self, tally: Tally) -> None:
        self.counters.num_games += int(tally.num_ended)
        self.counters.num_positions += self.trainer.positions_per_round
        if tally.largest_reward > 1 and not self._warned_of_rewards:
            self._warned_of_rewards = True
            self.report(
                Note(
                    f"Warning: the game paid a reward of size {tally.largest_reward:g}, and all "
                    "beyond 1 counts as 1. Scale rewards so that a game's add up to -1 to 1."
                )
            )

    def _check_finite(self, losses: list[learner.Losses]) -> None:
        weights = jax.device_get(jax.tree.leaves(self.trainer.agent.parameters()))
        if not all(np.isfinite(numbers).all() for numbers in (losses, *weights)):
            newest = self.folder.newest_weights()
            kept = f"{newest} is the last good checkpoint" if newest else "Nothing was saved"
            raise UserError(
                f"The loss became non-finite in iteration {self.counters.iteration + 1}. {kept}. "
                "Lower --learning-rate, or look for NaN in the game's observations and rewards."
            )

    def _metrics(self, losses: list[learner.Losses], round_seconds: float) -> Metrics:
        policy_loss, value_loss = np.mean(losses, axis=0).tolist()
        return Metrics(
            iteration=self.counters.iteration,
            seconds=round(self.budget.seconds(), 3),
            positions=self.counters.num_positions,
            games=self.counters.num_games,
            positions_per_second=round(self.trainer.positions_per_round / round_seconds, 1),
            learning_rate=self._rate,
            policy_loss=policy_loss,
            value_loss=value_loss,
        )

    def _evaluate(self, metrics: Metrics, last: bool, generator: np.random.Generator) -> Metrics:
        """Add the scores against random moves and against the network of half the iterations."""
        interval, iteration = self.settings.eval_interval, metrics.iteration
        if not interval or not (last or iteration == 1 or iteration % interval == 0):
            return metrics
        metrics = metrics._replace(score_vs_random=self.trainer.score(None, _key(generator)))
        path = self.folder.weights_path(iteration // 2)
        try:
            earlier = load_weights(self.trainer.agent, pickles.read_weights(path), path)
        except UserError:
            return metrics  # a run need not hold all its earlier iterations
        score = self.trainer.score(earlier, _key(generator))
        return metrics._replace(score_vs_earlier=score, earlier_iteration=iteration // 2)

    def _save(self, metrics: Metrics) -> None:
        arrays = state.to_arrays(self.trainer.state)
        self.folder.save_iteration(self.trainer.agent, arrays, self.counters, metrics._asdict())
        self.report(metrics)


def _key(generator: np.random.Generator) -> np.ndarray:
    return generator.integers(2**32, size=2, dtype=np.uint32)
