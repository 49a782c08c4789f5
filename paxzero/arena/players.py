"""Whoever can take a side in the arena."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from paxzero.analysis.analyst import batch_size_for, search_boards
from paxzero.arena.rollouts import Rollouts
from paxzero.backend.pax_bridge import pax
from paxzero.notation.history import History
from paxzero.search.result import SearchResult

_BATCH_SIZE = 64  # larger ones are hardly faster, and mostly padding near the games' ends


class Concession(NamedTuple):
    """A loss without a move."""

    illegal_move: str | None = None  # None for a resignation


class Player:
    """Chooses moves for many games at once."""

    name: str
    is_random = False  # is it known to draw its moves, so that a repeated game is a new sample?
    one_game_at_a_time = False

    def choose(
        self, games: Sequence[History], generator: np.random.Generator
    ) -> Sequence[int | Concession]:
        """A legal action in each game."""
        raise NotImplementedError


class RandomPlayer(Player):
    """Any legal move, each as likely."""

    name = "random"
    is_random = True

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        return [int(generator.choice(np.flatnonzero(game[-1].legal))) for game in games]


class SearchPlayer(Player):
    """A network with the noise-free search or, for no `agent`, plain MCTS."""

    def __init__(self, name: str, agent: pax.Module | None, num_simulations: int) -> None:
        self.name, self.is_random = name, agent is None
        self._agent, self._num_simulations = agent, num_simulations

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        return [int(result.action) for result in self.search(games, generator)]

    def search(
        self, games: Sequence[History], generator: np.random.Generator
    ) -> Iterator[SearchResult]:
        """Of the last board of each game."""
        agent = Rollouts(int(generator.integers(2**32))) if self._agent is None else self._agent
        boards = [game[-1] for game in games]
        batch_size = batch_size_for(boards[0].env, self._num_simulations, _BATCH_SIZE)
        return search_boards(agent, boards, self._num_simulations, batch_size)
