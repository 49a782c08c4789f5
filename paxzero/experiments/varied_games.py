"""An agent's games against itself, varied enough to learn from and still sound."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paxzero.arena.matches import Game
from paxzero.arena.players import SearchPlayer
from paxzero.experiments.ranking import Matches
from paxzero.game.compiled_game import game_type
from paxzero.notation.history import History
from paxzero.storage.models import Model

_RANDOM_MOVES = 10  # in each game, whether drawn by a player or by chance
_NEARLY_AS_GOOD = 0.3  # of the visits of the best move


class Opinion(NamedTuple):
    """The search's, of one board."""

    outlook: float  # the first seat's total, within ±1
    good_actions: list[int]  # the best, and those nearly as good


class VariedGames(NamedTuple):
    """At one depth of search."""

    simulations: int
    games: list[Game]
    opinions: dict[int, Opinion]  # by the id of each board on which a player moved


def play_varied_games(model: Model, simulations: int, count: int, matches: Matches) -> VariedGames:
    """The games are independent of each other."""
    player = _VariedPlayer(model, simulations)
    games = matches._replace(num_games=count).play(model, [player], opening_moves=0)
    return VariedGames(simulations, games, player.opinions)


class _VariedPlayer(SearchPlayer):
    """Draws among the good actions, until a game has had enough random moves.

    A move with no good alternative is not random, so it uses up none of them.
    """

    def __init__(self, model: Model, num_simulations: int) -> None:
        super().__init__("agent", model.agent, num_simulations)
        self.opinions: dict[int, Opinion] = {}

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        actions = []
        for game, result in zip(games, self.search(games, generator), strict=True):
            board, policy = game[-1], np.asarray(result.policy, float)
            value = (
                result.by_player[0]
                if len(result.by_player)
                else result.value * (-1) ** board.player
            )
            outlook = float(value) + board.totals[0] / game_type(board.env).scale
            good = np.flatnonzero(policy >= _NEARLY_AS_GOOD * policy.max())
            self.opinions[id(board)] = Opinion(outlook, good.tolist())
            drawn = generator.choice(good, p=policy[good] / policy[good].sum())
            actions.append(int(result.action if self._has_varied(game) else drawn))
        return actions

    def _has_varied(self, game: History) -> bool:
        options = (
            np.count_nonzero(board.legal)
            if board.is_chance
            else len(self.opinions[id(board)].good_actions)
            for board in game[:-1]
        )
        so_far = itertools.accumulate(count > 1 for count in options)
        return any(count >= _RANDOM_MOVES for count in so_far)
