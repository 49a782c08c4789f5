"""An outside UCI engine as a player in the arena."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from paxzero.arena.players import Concession, Player
from paxzero.arena.uci_engine import Answer, UciEngine
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment
from paxzero.notation.history import History, moves_of
from paxzero.notation.uci import ORTHODOX, check_speaks_uci, format_uci, uci_variant
from paxzero.notation.written_boards import text_of_board
from paxzero.notation.written_moves import parse_move

_LIMITS = ("nodes", "depth", "movetime")
_DEFAULT_LIMIT = "movetime 100"
_LAST_SETTING = re.compile(r"""\s(?:(\w+=\S*)|"(\w[\w ]*=[^"]*)"|'(\w[\w ]*=[^']*)')\s*$""")


def split_settings(text: str) -> tuple[str, dict[str, str]]:
    """A command line, and the words NAME=VALUE that follow it."""
    settings: list[list[str]] = []
    while found := _LAST_SETTING.search(text):
        settings.insert(0, "".join(found.groups("")).split("=", 1))
        text = text[: found.start()]
    return text, {name: value for name, value in settings}


class UciPlayer(Player):
    """`settings` are the engine's options, and limits for each move: nodes, depth or movetime."""

    one_game_at_a_time = True

    def __init__(
        self, name: str, engine: UciEngine, env: Enviroment, settings: Mapping[str, object]
    ) -> None:
        check_speaks_uci(env)
        self.name, self._engine = name, engine
        self._last_asked: list[str | None] = []
        limits = {key.lower(): value for key, value in settings.items() if key.lower() in _LIMITS}
        for key, value in limits.items():
            if not re.fullmatch(r"[1-9][0-9]{0,11}", str(value)):
                raise UserError(f"In {name}, {key} must be a whole number above 0.")
        self._limit = " ".join(f"{key} {value}" for key, value in limits.items()) or _DEFAULT_LIMIT
        options = {key: value for key, value in settings.items() if key.lower() not in _LIMITS}
        if uci_variant(env) != ORTHODOX and "uci_variant" not in map(str.lower, options):
            options["UCI_Variant"] = uci_variant(env)
        engine.start(options)

    def choose(
        self, games: Sequence[History], generator: np.random.Generator
    ) -> list[int | Concession]:
        return [self._choose(game) for game in games]

    def consult(self, game: History) -> Answer:
        """The engine's move and score for the game's last board."""
        fen = text_of_board(game[0])
        moves = [format_uci(board, move.action) for board, move in moves_of(game)]
        earlier, self._last_asked = self._last_asked, [fen, *moves]
        if not earlier or self._last_asked[: len(earlier)] != earlier:
            self._engine.new_game()
        return self._engine.go(fen, moves, self._limit)

    def _choose(self, game: History) -> int | Concession:
        move = self.consult(game).move
        try:
            return parse_move(game[-1], move)
        except UserError:
            return Concession(move[:40])
