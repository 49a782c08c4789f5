"""Matches between two models, which may be of two classes with the same rules."""

import argparse
from collections.abc import Sequence
from typing import Any

import numpy as np

from paxzero.arena.matches import play_games
from paxzero.arena.players import SearchPlayer
from paxzero.base.errors import UserError
from paxzero.models.loading import Model
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee


def add_match_options(parser: argparse.ArgumentParser, num_games: int) -> None:
    """The sizes of a match. Their names differ from those of training's flags."""
    parser.add_argument("--match-games", type=int, default=num_games)
    parser.add_argument("--simulations", type=int, default=32, help="in the match")


class _InItsOwnGame(SearchPlayer):
    """A model of another class of game with the same actions. It follows the moves in its own."""

    def __init__(self, model: Model, num_simulations: int) -> None:
        super().__init__(str(model.source), model.agent, num_simulations)
        self._referee = Referee(model.env, 64)
        self._boards: dict[tuple[Any, ...], Board] = {(): self._referee.start}

    def choose(self, games: Sequence[History], generator: np.random.Generator) -> list[int]:
        lines = [tuple(board.last_action for board in game[1:]) for game in games]
        for length in range(1, max(map(len, lines)) + 1):
            new = [line for line in {line[:length] for line in lines} if line not in self._boards]
            before = [self._boards[line[:-1]] for line in new]
            after = self._referee.play(before, [int(line[-1] or 0) for line in new])
            self._boards.update(zip(new, after, strict=True))
        boards = [self._boards[line] for line in lines]
        if not all(
            np.array_equal(a.legal, b[-1].legal) for a, b in zip(boards, games, strict=True)
        ):
            raise UserError(f"{self.name} plays by other rules.")
        return super().choose([[board] for board in boards], generator)


def match(ours: Model, theirs: Model, num_games: int, num_simulations: int) -> dict[str, Any]:
    """Our score, and its wins, draws and losses. Each opening is played from both sides."""
    players = [_InItsOwnGame(model, num_simulations) for model in (ours, theirs)]
    games = play_games(ours.env, players, num_games + num_games % 2, seed=0)
    points = [game.points() for game in games]
    counts = {name: points.count(n) for name, n in (("wins", 1), ("draws", 0.5), ("losses", 0))}
    return {"score": round(100 * float(np.mean(points)), 1), **counts}
