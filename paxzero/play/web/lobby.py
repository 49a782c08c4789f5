"""The models and the games that a server holds. The least recently used make way for new ones."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from paxzero.analysis.searcher import Searcher, SearchLimit
from paxzero.arena.matches import play_games
from paxzero.arena.players import SearchPlayer
from paxzero.arena.standings import sum_up
from paxzero.base.errors import UserError
from paxzero.models.loading import Model, build_model, trust_if_named
from paxzero.notation.explanations import title
from paxzero.notation.written_moves import WrittenPosition
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.levels import LEVELS, Level
from paxzero.storage.model_files import read_model
from paxzero.storage.trees import named_leaves
from paxzero.storage.weights import fingerprint

SERVED = "served"
_MOST_GAMES, _MOST_UPLOADS = 200, 8
_SCORING_GAMES, _SCORING_SIMULATIONS = 40, 32

Item = TypeVar("Item")


class RequestError(UserError):
    """One with an HTTP status of its own."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class _Shelf(Generic[Item]):
    def __init__(self, kind: str, capacity: int) -> None:
        self._kind, self._capacity = kind, capacity
        self._items: OrderedDict[str, Item] = OrderedDict()
        self._lock = threading.Lock()

    def put(self, item: Item, key: str) -> str:
        with self._lock:
            self._items[key] = item
            self._items.move_to_end(key)
            if len(self._items) > self._capacity:
                self._items.popitem(last=False)
            return key

    def get(self, key: str) -> Item:
        with self._lock:
            if key not in self._items:
                raise RequestError(
                    404, f"The server does not have this {self._kind}, or no longer does."
                )
            self._items.move_to_end(key)
            return self._items[key]


class _Table(NamedTuple):
    game: GameInProgress
    lock: Any


class Lobby:
    """Safe for several threads."""

    upload_limits: dict[str, Any] | None = None  # set by a server that takes uploads

    def __init__(
        self, served: Searcher, level: Level, seed: int | None, board: str | None = None
    ) -> None:
        """Games of the served model's rules begin on that `board`, if there is one."""
        self.served, self._seed, self._board = served, seed, board
        self.levels = LEVELS if level in LEVELS.values() else LEVELS | {"custom": level}
        self.default_level = next(name for name in self.levels if self.levels[name] == level)
        self._uploads = _Shelf[Searcher]("model", _MOST_UPLOADS)
        self._tables = _Shelf[_Table]("game", _MOST_GAMES)
        self._heavy_work = threading.Lock()
        for num_simulations in (1, level.num_simulations):  # compiles, for hints and for moves
            served.search(served.referee.start, SearchLimit(num_simulations, seconds=0))

    def searcher(self, key: str) -> Searcher:
        return self.served if key == SERVED else self._uploads.get(key)

    def level(self, name: str) -> Level:
        if name not in self.levels:
            raise UserError(f"The levels are {', '.join(self.levels)}.")
        return self.levels[name]

    def new_game(self, model: str, human: int, moves: list[str]) -> str:
        """Its key."""
        game = GameInProgress(
            self.searcher(model), self.level(self.default_level), human, self._seed
        )
        is_served_game = game.model.blueprint.is_same_game(self.served.model.blueprint)
        game.set_up(WrittenPosition(moves, "moves", board=self._board if is_served_game else None))
        return self._tables.put(_Table(game, threading.Lock()), secrets.token_urlsafe(12))

    @contextmanager
    def game(self, key: str) -> Iterator[GameInProgress]:
        """For one request at a time."""
        game, lock = self._tables.get(key)
        with lock:
            yield game

    def add_model(self, path: Path) -> str:
        """Its key, which is the same for the same model. The file is not needed afterwards."""
        with self._heavy_work:
            model = self._open_upload(path)
            content = named_leaves(model.agent) | {model.blueprint.model_dump_json(): ()}
            searcher = Searcher(model, self.served.most_simulations)
            return self._uploads.put(searcher, fingerprint(content)[:24])

    def _open_upload(self, path: Path) -> Model:
        stored, served = read_model(path), self.served.model.blueprint
        try:
            return build_model(stored, trust_if_named(served.game, served.agent, stored.record))
        except UserError as error:
            if stored.record is not None:
                raise
            raise UserError(
                f"{path} seems to be a model of another game, or of another network. It has only "
                f"weights, and they do not fit the model of {title(self.served.referee.start)} "
                "that is served here. Upload an export, or its run's whole folder as an archive."
            ) from error

    def score(self, key: str) -> dict[str, Any]:
        """A model's results against the served one, and its lead in Elo."""
        model, served = self.searcher(key).model, self.served.model
        if not model.blueprint.is_same_game(served.blueprint):
            raise UserError(
                f"That model plays {model.blueprint.describe_game()}, and the served one "
                f"{served.blueprint.describe_game()}."
            )
        players = [SearchPlayer("", m.agent, _SCORING_SIMULATIONS) for m in (model, served)]
        with self._heavy_work:
            games = play_games(served.env, players, _SCORING_GAMES, seed=0)
            ratings, pairs, _ = sum_up(players, games)
        if not pairs:
            return {"mean_scores": ratings, "simulations": _SCORING_SIMULATIONS}
        # Each of two players is half of the difference away from their mean.
        lead = {name: 2 * elo for name, elo in ratings[0]._asdict().items()}
        counts = {name: getattr(pairs[0], name) for name in ("wins", "draws", "losses")}
        return {**counts, **lead, "simulations": _SCORING_SIMULATIONS}
