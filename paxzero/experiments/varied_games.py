"""An agent's games against itself, varied enough to learn from and still sound."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paxzero.arena.matches import Game
from paxzero.arena.players import SearchPlayer
from paxzero.base.plurals import counted
from paxzero.experiments.progress import Progress
from paxzero.experiments.ranking import Matches
from paxzero.game.compiled_game import game_type
from paxzero.models.loading import Model
from paxzero.notation.history import History, moves_of
from paxzero.notation.referee import Board
from paxzero.search.result import SearchResult

_RANDOM_MOVES = 10  # in each game, whether drawn by a player or by chance
_NEARLY_AS_GOOD = 0.3  # of the visits of the best move
_GAMES_AT_ONCE = 128  # they end at about the same time, so an interrupt loses so many at most


class Opinion(NamedTuple):
    """The search's, of one board."""

    prospects: np.ndarray  # float[seats]: the total that each is expected to end with
    good_actions: list[int]  # the best, and those nearly as good


class StudiedGames(NamedTuple):
    """Games, and what a search of one depth thinks of their positions."""

    simulations: int
    games: list[Game]
    opinions: dict[int, Opinion]  # by the id of each board on which a player moved


def add_varied_games(model: Model, studied: StudiedGames, matches: Matches) -> None:
    """Each is added as it ends. They are independent of each other, and of other depths' games."""
    player = VariedPlayer(model, studied.simulations, studied.opinions)
    seeds = np.random.default_rng([matches.seed, studied.simulations])
    task = f"Self-play at {counted(studied.simulations, 'simulation')}"
    matches.progress.begin(task, matches.num_games)
    for first in range(0, matches.num_games, _GAMES_AT_ONCE):
        count = min(_GAMES_AT_ONCE, matches.num_games - first)
        batch = matches._replace(num_games=count, seed=int(seeds.integers(2**63)))
        for game in batch.play(model, [player], opening_moves=0):
            studied.games.append(game._replace(number=first + game.number))
        studied.games.sort(key=lambda game: game.number)  # not the shortest first


def add_opinions(model: Model, studied: StudiedGames, progress: Progress) -> None:
    """Of games that others played."""
    player = VariedPlayer(model, studied.simulations, studied.opinions)
    progress.begin("Searching the recorded positions", len(studied.games))
    for game in studied.games:
        player.look_at([board for board, _ in moves_of(game.history) if not board.is_chance])
        progress.advance(1)


class VariedPlayer(SearchPlayer):
    """Draws among the good actions, until a game has had enough random moves.

    A move with no good alternative is not random, so it uses up none of them.
    """

    def __init__(self, model: Model, num_simulations: int, opinions: dict[int, Opinion]) -> None:
        """It adds to the `opinions` whatever it looks at."""
        super().__init__("agent", model.agent, num_simulations)
        self.opinions, self._game = opinions, game_type(model.env)

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        results = self.look_at([game[-1] for game in games])
        return [self.pick(*pair, generator) for pair in zip(games, results, strict=True)]

    def look_at(self, boards: Sequence[Board]) -> list[SearchResult]:
        """Search the boards."""
        games, no_noise = [[board] for board in boards], np.random.default_rng(0)
        results = list(self.search(games, no_noise)) if boards else []
        for board, result in zip(boards, results, strict=True):
            values = np.roll(result.values, board.player - int(board.past.turn))
            good = np.flatnonzero(result.policy >= _NEARLY_AS_GOOD * result.policy.max())
            prospects = np.add(board.totals, self._game.scale * values * (not board.is_over))
            self.opinions[id(board)] = Opinion(prospects, good.tolist())
        return results

    def pick(self, game: History, result: SearchResult, generator: np.random.Generator) -> int:
        """The move on the game's last board, whose search gave the `result`."""
        if self._has_varied(game):
            return int(result.action)
        good = self.opinions[id(game[-1])].good_actions
        weights = np.asarray(result.policy, float)[good]
        return int(generator.choice(good, p=weights / weights.sum()))

    def _has_varied(self, game: History) -> bool:
        options = (
            np.count_nonzero(board.legal)
            if board.is_chance
            else len(self.opinions[id(board)].good_actions)
            for board in game[:-1]
        )
        so_far = itertools.accumulate(count > 1 for count in options)
        return any(count >= _RANDOM_MOVES for count in so_far)
