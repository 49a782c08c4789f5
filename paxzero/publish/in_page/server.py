"""The lobby of `paxzero serve` for one visitor. The export runs the same class, on JAX."""

import math
import pickle
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit

import jax
import numpy as np

from paxzero.analysis.searcher import Searcher, SearchLimit, SearchReport
from paxzero.base.errors import UserError
from paxzero.models.loading import Model
from paxzero.notation import pictures
from paxzero.notation.referee import Board
from paxzero.play.levels import DEFAULT_LEVEL, LEVELS
from paxzero.play.web.lobby import SERVED, Lobby
from paxzero.play.web.routes import answer
from paxzero.publish.in_page.programs import Compiled, Program

_NUM_SHOWN, _NUM_EVALUATED = 48, 24  # positions of a tour
_SECONDS_FOR_ADVICE = 0.3


class SmallSearcher(Searcher):
    """JavaScript is slower than XLA, and gets a copy of the tree for each slice of a search."""

    def __init__(self, model: Model, most_nodes: int) -> None:
        super().__init__(model)
        self._size, self.simulations_for_advice = most_nodes, most_nodes

    def search(self, board: Board, limit: SearchLimit) -> SearchReport:
        """Hints and reviews get a clock too, since the next move waits for them."""
        seconds = _SECONDS_FOR_ADVICE if limit.seconds == math.inf else limit.seconds
        return super().search(board, limit._replace(seconds=seconds))


class Snapshot(NamedTuple):
    """All that a page's server needs and that only JAX can work out."""

    searcher: Searcher
    picture: Any  # what was learned about how to draw the game
    programs: Compiled


class Finding(NamedTuple):
    """One thing that a tour has seen."""

    game: int
    ply: int
    topic: str
    value: Any  # fit for JSON


class Server:
    """It takes no uploads."""

    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self._lobby = searcher, Lobby(searcher, LEVELS[DEFAULT_LEVEL], seed=None)

    @classmethod
    def load(cls, pickled: bytes) -> Self:
        """From the `Snapshot` that the export wrote beside this code."""
        searcher, picture, Program.compiled = pickle.loads(pickled)
        pictures.known[jax.tree.structure(searcher.referee.start.env)] = picture
        return cls(searcher)

    def respond(self, method: str, address: str, body: dict[str, Any]) -> tuple[int, Any]:
        """The HTTP status and the answer."""
        _, _, path, query, _ = urlsplit(address)
        try:
            found = answer(
                self._lobby, method, path.removeprefix("api/"), dict(parse_qsl(query)) | body
            )
        except UserError as error:
            return getattr(error, "code", 400), {"error": str(error)}
        if path == "api/setup":
            found["model"]["advice"] = ""  # which is for the game's author
        return 200, found

    def tour(self, games: Sequence[Sequence[str]]) -> list[Finding]:
        """Replay these games, and do in them all that a visitor can do."""
        found = [Finding(0, 0, "setup", answer(self._lobby, "GET", "setup", {}))]
        for number, moves in enumerate(games):
            found += (Finding(number, *each) for each in self._replay(moves, len(games)))
        # A search's rounding differs, so of an analysis it only matters that it does not fail.
        key = answer(self._lobby, "POST", "games", {"moves": games[0][:1]})["id"]
        answer(self._lobby, "GET", f"games/{key}/analysis", {})
        return found

    def _replay(self, moves: Sequence[str], num_games: int) -> Iterator[tuple[int, str, Any]]:
        lobby, searcher = self._lobby, self.searcher
        with lobby.game(key := lobby.new_game(SERVED, 0, list(moves))) as game:
            history = game.history
        for ply, board in enumerate(history):
            yield ply, "the legal moves", np.flatnonzero(board.legal).tolist()
            yield ply, "the turn or the result", [board.player, *board.totals]
        for ply in _spread(len(history), _NUM_SHOWN // num_games):
            yield ply, "what is shown", answer(lobby, "GET", f"games/{key}", {"ply": str(ply)})
            if (env := history[ply].env).RULES_RUN_ON_THE_HOST:
                yield ply, "the observation", np.ravel(env.observation()).tolist()
        for ply in _spread(len(history), _NUM_EVALUATED // num_games):
            analysis = searcher.search(history[ply], SearchLimit(0)).analysis
            yield ply, "the network's opinion", [analysis.value, *analysis.policy]


def _spread(length: int, count: int) -> list[int]:
    """About `count` plies of a game, with its first and its last."""
    return np.unique(np.linspace(0, length - 1, max(count, 2)).round().astype(int)).tolist()
