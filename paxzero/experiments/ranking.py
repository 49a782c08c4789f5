"""Rates trained models against each other, and a sweep's trials by their runs."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from paxzero.arena.matches import Game, count_games, play_games
from paxzero.arena.players import Concession, Player, RandomPlayer, SearchPlayer
from paxzero.arena.ratings import Rating
from paxzero.arena.standings import sum_up
from paxzero.experiments.progress import Progress
from paxzero.game.compiled_game import game_type
from paxzero.models.loading import Model
from paxzero.notation.history import History

NOBODY = "nobody"


class Matches(NamedTuple):
    """How the games of an experiment are played."""

    num_games: int
    num_simulations: int
    seed: int
    progress: Progress = Progress()

    def play(
        self, model: Model, players: Sequence[Player], opening_moves: int | None = None
    ) -> Iterator[Game]:
        """In the model's game, as they end. Only the games of several players share dice."""
        watched, paired = [_Watched(player, self.progress) for player in players], len(players) > 1
        for game in play_games(
            model.env, watched, self.num_games, self.seed, opening_moves, paired
        ):
            yield game
            self.progress.advance(1)


class _Watched(Player):
    """Shows that long games are going on, and lets them be interrupted."""

    def __init__(self, player: Player, progress: Progress) -> None:
        self.name, self._player, self._progress = player.name, player, progress

    def choose(
        self, games: Sequence[History], generator: np.random.Generator
    ) -> Sequence[int | Concession]:
        self._progress.advance()
        return self._player.choose(games, generator)


class TrialResult(NamedTuple):
    """The mean of a trial's runs. With one run, the interval is that of its games alone."""

    trial: str
    game: str
    elo: float
    elo_low: float
    elo_high: float
    deviation: float | None  # the standard one, over seeds
    by_seed: dict[int, float]
    against: str  # "the other runs", "random", or NOBODY, in which case `elo` is a mean score


def rate_models(models: Sequence[Model], matches: Matches) -> list[Rating]:
    """One fit for each game among them. A model that has no rival meets random moves."""
    groups: dict[str, list[int]] = {}
    for index, model in enumerate(models):
        groups.setdefault(model.blueprint.describe_game(), []).append(index)
    ratings: dict[int, Rating] = {}
    for group in groups.values():
        players: list[Player] = [
            SearchPlayer("", models[i].agent, matches.num_simulations) for i in group
        ]
        model = models[group[0]]
        players += [RandomPlayer()] * (_rivals(model, len(group)) == RandomPlayer.name)
        matches.progress.begin("Rating", count_games(model.env, len(players), matches.num_games))
        games = matches.play(model, players)
        ratings.update(zip(group, sum_up(players, games).ratings, strict=False))
    return [ratings[index] for index in range(len(models))]


def rank_trials(runs: Sequence[tuple[str, int, Model]], matches: Matches) -> list[TrialResult]:
    """From each run's trial, seed and model. Game by game, the strongest first."""
    trials: dict[tuple[str, str], dict[int, Rating]] = {}
    ratings = rate_models([model for _, _, model in runs], matches)
    for (trial, seed, model), rating in zip(runs, ratings, strict=True):
        trials.setdefault((trial, model.blueprint.describe_game()), {})[seed] = rating
    num_runs = Counter(model.blueprint.describe_game() for _, _, model in runs)
    of_game = {model.blueprint.describe_game(): model for _, _, model in runs}
    results = [
        _result(trial, game, by_seed, _rivals(of_game[game], num_runs[game]))
        for (trial, game), by_seed in trials.items()
    ]
    return sorted(results, key=lambda result: (result.game, -result.elo))


def _rivals(model: Model, num_models: int) -> str:
    if game_type(model.env).num_players == 1:
        return NOBODY
    return "the other runs" if num_models > 1 else RandomPlayer.name


def _result(trial: str, game: str, ratings: dict[int, Rating], against: str) -> TrialResult:
    by_seed, count = {seed: rating.elo for seed, rating in ratings.items()}, len(ratings)
    mean = statistics.mean(by_seed.values())
    deviation = statistics.stdev(by_seed.values()) if count > 1 else None
    # A few seeds can agree by luck, but the games' own error is there all the same.
    errors = (max(high - elo, elo - low) for elo, low, high in ratings.values())
    margin = math.hypot(*errors) / count
    if deviation is not None:
        margin = max(margin, float(stdtrit(count - 1, 0.975)) * deviation / math.sqrt(count))
    elo, low, high = (
        round(number, 4 if against == NOBODY else 1)
        for number in (mean, mean - margin, mean + margin)
    )
    deviation = deviation and round(deviation, 1)
    return TrialResult(trial, game, elo, low, high, deviation, by_seed, against)
