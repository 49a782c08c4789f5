"""The training loop: play, store, learn, evaluate, save."""

import time
from collections.abc import Callable

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.storage import pickles
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.weights import load_weights
from paxzero.training import learner, state
from paxzero.training.budget import Budget
from paxzero.training.reports import Listener, Metrics, Progress
from paxzero.training.resume import Start
from paxzero.training.trainer import Trainer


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
        self._saving_seconds = 0.0

    def run(self, should_stop: Callable[[], bool]) -> bool:
        """False if it stopped on request. The iteration under way is then dropped."""
        settings, counters, trainer, budget = (
            self.settings,
            self.counters,
            self.trainer,
            self.budget,
        )
        self.report(Progress(budget.progress(counters.iteration), counters.num_positions))
        finished = False
        while not finished:
            began, losses = time.monotonic(), []
            # Randomness depends on the seed and the iteration alone, so resuming repeats it.
            generator = np.random.default_rng([settings.seed, counters.iteration])
            for done in range(1, settings.rounds_per_iteration + 1):
                progress = budget.progress(counters.iteration, done - 1)
                num_ended = trainer.play(_key(generator))
                round_losses = []
                for _ in range(trainer.steps_per_round):
                    if should_stop():
                        return False
                    rate = learner.learning_rate(settings, counters.num_steps, progress)
                    round_losses.append(trainer.learn(_key(generator), rate))
                    counters.num_steps += 1
                losses += jax.device_get(round_losses)
                counters.num_games += int(num_ended)
                counters.num_positions += trainer.positions_per_round
                self.report(
                    Progress(budget.progress(counters.iteration, done), counters.num_positions)
                )
                round_seconds = (time.monotonic() - began) / done
                if out_of_time := not budget.has_time_for(round_seconds + self._saving_seconds):
                    break

            saving_began = time.monotonic()
            self._check_finite(losses)
            counters.iteration += 1
            counters.seconds = budget.seconds_to_record(out_of_time)
            finished = out_of_time or counters.iteration == settings.num_iterations
            metrics = self._evaluate(
                self._metrics(losses, rate, round_seconds), finished, generator
            )
            arrays = state.to_arrays(trainer.state)
            self.folder.save_iteration(trainer.agent, arrays, counters, metrics._asdict())
            del arrays  # they are views, which would keep the next round from updating in place
            self.report(metrics)
            self._saving_seconds = max(self._saving_seconds / 2, time.monotonic() - saving_began)
        return True

    def _metrics(self, losses: list[learner.Losses], rate: float, round_seconds: float) -> Metrics:
        policy_loss, value_loss = np.mean(losses, axis=0).tolist()
        return Metrics(
            iteration=self.counters.iteration,
            seconds=round(self.budget.seconds(), 3),
            positions=self.counters.num_positions,
            games=self.counters.num_games,
            positions_per_second=round(self.trainer.positions_per_round / round_seconds, 1),
            learning_rate=rate,
            policy_loss=policy_loss,
            value_loss=value_loss,
        )

    def _check_finite(self, losses: list[learner.Losses]) -> None:
        weights = jax.device_get(jax.tree.leaves(self.trainer.agent.parameters()))
        if not all(np.isfinite(numbers).all() for numbers in (losses, *weights)):
            newest = self.folder.iterations()[-1:]
            kept = (
                f"{self.folder.weights_path(newest[0])} is the last good checkpoint"
                if newest
                else "No checkpoint was written"
            )
            raise UserError(
                f"The loss became non-finite in iteration {self.counters.iteration + 1}. {kept}. "
                "Lower --learning-rate, or look for NaN in the game's observations and rewards."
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


def _key(generator: np.random.Generator) -> np.ndarray:
    return generator.integers(2**32, size=2, dtype=np.uint32)
