"""Gathers what an iteration's rounds give, checks it, and sums it up."""

import math
from typing import Any

import jax
import numpy as np
from scipy.special import stdtrit

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.game.game_type import GameType
from paxzero.runs.reports import Listener, Metrics, Note
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.state_file import Counters
from paxzero.training.learner import Losses
from paxzero.training.tally import Tally

_FULL_LISTS = (
    "Warning: self-play meets far more legal moves than random play did, and searches only a "
    "sample of them in those positions. Resume with a larger --max-legal-moves."
)


class IterationLog:
    """Of the iteration under way."""

    def __init__(self, game: GameType, folder: RunFolder, report: Listener) -> None:
        self._game, self._folder, self._report = game, folder, report
        self._tallies: list[Tally] = []
        self._losses: list[Losses] = []
        self._rate = 0.0
        self._warned_of_rewards = self._warned_of_full_lists = False

    def add(self, tally: Tally, losses: list[Losses], rate: float) -> None:
        """One round."""
        self._tallies.append(tally)
        self._losses += losses
        self._rate = rate
        if tally.largest_reward > 1.0001 and not self._warned_of_rewards:
            self._warned_of_rewards = True
            scale = self._game.scale
            self._report(
                Note(
                    f"Warning: the game paid a reward of size {tally.largest_reward * scale:g}, "
                    f"and all beyond {scale:g} counts as {scale:g}. Scale the rewards, or give the "
                    "range of a player's total as return_range."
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
        policy_loss, value_loss, cell_loss, extra_loss = np.mean(self._losses, axis=0).tolist()
        tally = Tally._make(np.sum(self._tallies, axis=0, dtype=float).tolist())
        self._tallies, self._losses = [], []

        if tally.num_full_lists > tally.num_ended / 2 and not self._warned_of_full_lists:
            self._warned_of_full_lists = True
            self._report(Note(_FULL_LISTS))

        def per_game(count: Any) -> float | None:
            return round(count / tally.num_ended, 4) if tally.num_ended else None

        wins = tally.first_player_wins + tally.second_player_wins + tally.later_players_wins
        metrics = Metrics(
            iteration=counters.iteration,
            seconds=round(seconds, 3),
            positions=counters.num_positions,
            games=counters.num_games,
            positions_per_second=round(speed, 1),
            learning_rate=self._rate,
            policy_loss=policy_loss,
            value_loss=value_loss,
            first_player_wins=per_game(tally.first_player_wins),
            draws=per_game(tally.num_ended - wins),
            second_player_wins=per_game(tally.second_player_wins),
            game_length=per_game(tally.num_moves),
            cell_loss=cell_loss or None,
            extra_loss=extra_loss or None,
        )
        return (
            _with_mean_score(metrics, tally, self._game) if self._game.num_players == 1 else metrics
        )


def _with_mean_score(metrics: Metrics, tally: Tally, game: GameType) -> Metrics:
    """For one player, in place of wins. The margin is half of the 95% interval."""
    metrics = metrics._replace(first_player_wins=None, draws=None, second_player_wins=None)
    if (count := float(tally.num_ended)) < 2:
        return metrics
    mean = float(tally.total) / count
    variance = max(float(tally.squared_total) / count - mean**2, 0) / (count - 1)
    margin = float(stdtrit(count - 1, 0.975)) * math.sqrt(variance)
    return metrics._replace(mean_score=mean * game.scale, score_margin=margin * game.scale)
