"""Gathers what an iteration's rounds give, checks it, and sums it up."""

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.pax_bridge import pax
from paxzero.runs.reports import Listener, Metrics, Note
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.state_file import Counters
from paxzero.training.learner import Losses
from paxzero.training.self_play import Tally


class IterationLog:
    """Of the iteration under way."""

    def __init__(self, folder: RunFolder, report: Listener) -> None:
        self._folder, self._report = folder, report
        self._tallies: list[Tally] = []
        self._losses: list[Losses] = []
        self._rate = 0.0
        self._warned_of_rewards = False

    def add(self, tally: Tally, losses: list[Losses], rate: float) -> None:
        """One round."""
        self._tallies.append(tally)
        self._losses += losses
        self._rate = rate
        if tally.largest_reward > 1 and not self._warned_of_rewards:
            self._warned_of_rewards = True
            self._report(
                Note(
                    f"Warning: the game paid a reward of size {tally.largest_reward:g}, and all "
                    "beyond 1 counts as 1. Scale rewards so that a game's add up to -1 to 1."
                )
            )

    def close(self, agent: pax.Module, counters: Counters, seconds: float, speed: float) -> Metrics:
        """The metrics, as yet without scores. The next round begins another iteration."""
        weights = jax.device_get(jax.tree.leaves(agent.parameters()))
        if not all(np.isfinite(numbers).all() for numbers in (self._losses, *weights)):
            newest = self._folder.newest_weights()
            kept = f"{newest} is the last good checkpoint" if newest else "Nothing was saved"
            raise UserError(
                f"The loss became non-finite in iteration {counters.iteration}. {kept}. "
                "Lower --learning-rate, or look for NaN in the game's observations and rewards."
            )
        policy_loss, value_loss, cell_loss = np.mean(self._losses, axis=0).tolist()
        ended, first, second, moves, _ = np.sum(self._tallies, axis=0, dtype=float).tolist()
        self._tallies, self._losses = [], []

        def per_game(count: float) -> float | None:
            return round(count / ended, 4) if ended else None

        return Metrics(
            iteration=counters.iteration,
            seconds=round(seconds, 3),
            positions=counters.num_positions,
            games=counters.num_games,
            positions_per_second=round(speed, 1),
            learning_rate=self._rate,
            policy_loss=policy_loss,
            value_loss=value_loss,
            first_player_wins=per_game(first),
            draws=per_game(ended - first - second),
            second_player_wins=per_game(second),
            game_length=per_game(moves),
            cell_loss=cell_loss or None,
        )
