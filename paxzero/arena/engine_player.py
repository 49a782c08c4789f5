"""An outside GTP engine as a player in the arena."""

from collections.abc import Sequence

import numpy as np

from paxzero.arena.gtp_engine import GtpEngine
from paxzero.arena.players import Concession, Player
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.notation.history import History, moves_of
from paxzero.notation.standard_rules import standard_rules
from paxzero.notation.written_moves import format_move, parse_move


class EnginePlayer(Player):
    """A GTP engine. Moves are in the game's own notation, and the first player is Black."""

    one_game_at_a_time = True

    def __init__(self, name: str, engine: GtpEngine, env: Enviroment) -> None:
        self.name, self._engine = name, engine
        self._played: list[str] | None = None
        rules = standard_rules(env)
        rows, columns = (rules.size,) * 2 if rules.size else getattr(env, "shape", (0, 1))
        if rows != columns or not game_type(env).is_classic:
            raise UserError(
                f"GTP engines need a square board, two players and no chance, unlike "
                f"{type(env).__name__}."
            )
        engine.ask(f"boardsize {rows}")
        if rules.komi is not None:
            engine.ask(f"komi {rules.komi:g}")

    def choose(
        self, games: Sequence[History], generator: np.random.Generator
    ) -> list[int | Concession]:
        return [self._choose(game) for game in games]

    def _choose(self, game: History) -> int | Concession:
        if game[0].set_up_from is not None:
            raise UserError(f"GTP cannot give {self.name} a board. Give the openings as moves.")
        moves = [f"{'bw'[m.player]} {format_move(board, m.action)}" for board, m in moves_of(game)]
        if self._played is None or moves[: len(self._played)] != self._played:
            self._engine.ask("clear_board")
            self._played = []
        for move in moves[len(self._played) :]:
            self._engine.ask(f"play {move}")
        colour, self._played = "bw"[game[-1].player], None
        answer = self._engine.ask(f"genmove {colour}")
        if answer.lower() == "resign":
            return Concession()
        try:
            action = parse_move(game[-1], answer)
        except UserError:
            return Concession(answer[:40])
        self._played = [*moves, f"{colour} {format_move(game[-1], action)}"]
        return action
