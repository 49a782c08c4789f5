"""Matches between players, from openings that are played from every seat."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from paxzero.arena.openings import random_openings
from paxzero.arena.players import Concession, Player
from paxzero.arena.seating import Table, seating, tables
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee
from paxzero.study.playouts import GameRunner

_BATCH_SIZE = 256
_MOST_GAMES_AT_ONCE = 2048
_GAMES_AT_ONCE_WITH_AN_ENGINE = 32  # so that games finish, and are saved, as the match goes


class Game(NamedTuple):
    """One game of the players with the indexes `table`."""

    table: Table
    number: int  # at this table. Of two players, the first begins in the even ones.
    history: list[Board]
    dice: np.random.Generator  # alike for the games that share an opening
    concession: Concession | None = None  # by the player to move on the last board

    @property
    def seats(self) -> tuple[int, ...]:
        """The player in each seat."""
        return seating(self.table, len(self.history[0].totals), self.number)

    @property
    def opening(self) -> int:
        """Its number. Each is played once from every seat."""
        return self.number // len(self.history[0].totals)

    def totals(self) -> list[float]:
        """For each seat. Whoever concedes comes last."""
        last = self.history[-1]
        conceded = None if self.concession is None else last.player
        return [-math.inf if seat == conceded else t for seat, t in enumerate(last.totals)]

    def points(self, a: int | None = None, b: int | None = None) -> float:
        """For player `a` against `b`, by default the table's first two: 1, 0.5 or 0.

        Where one has several seats, it is the mean over them.
        """
        totals, pair = self.totals(), self.table[:2] if a is None else (a, b)
        ours, theirs = (
            [t for t, s in zip(totals, self.seats, strict=True) if s == p] for p in pair
        )
        return float(np.mean([(x > y) + (x == y) / 2 for x in ours for y in theirs]))


def count_games(env: Enviroment, num_players: int, num_games: int) -> int:
    """How many `play_games` gives."""
    return len(tables(num_players, game_type(env).num_players)) * num_games


def play_games(
    env: Enviroment,
    players: Sequence[Player],
    num_games: int,
    seed: int,
    opening_moves: int | None = None,
    paired: bool = True,
    lines: np.ndarray | None = None,
    openings: Sequence[History] | None = None,
) -> Iterator[Game]:
    """`num_games` at each of the `tables`, as they end. Only `paired` games share dice.

    `lines`, int[openings, moves], take the place of random openings. So do whole `openings`.
    """
    generator, referee = np.random.default_rng(seed), Referee(env, _BATCH_SIZE)
    num_seats = game_type(env).num_players
    if openings is None:
        if lines is None:
            count = -(-num_games // num_seats)
            lines = random_openings(GameRunner(env), count, opening_moves, generator).lines
        boards = [[referee.start] * len(lines)]
        for actions in lines.T.tolist():
            boards.append(referee.play(boards[-1], actions))
        openings = list(zip(*boards, strict=True))
    waiting = (
        Game(
            table,
            number,
            list(openings[opening]),
            np.random.default_rng([seed, opening if paired else number]),
        )
        for table in tables(len(players), num_seats)
        for number, opening in enumerate(n // num_seats for n in range(num_games))
    )
    has_engine = any(player.one_game_at_a_time for player in players)
    at_once = _GAMES_AT_ONCE_WITH_AN_ENGINE if has_engine else _MOST_GAMES_AT_ONCE
    playing: list[Game] = []
    while playing := playing + list(itertools.islice(waiting, at_once - len(playing))):
        turns: dict[int, list[Game]] = {}
        rolling = [game for game in playing if game.history[-1].is_chance]
        for game in () if rolling else playing:  # so that searches get the largest batches
            turns.setdefault(game.seats[game.history[-1].player], []).append(game)
        idle = [game for game in playing if rolling and not game.history[-1].is_chance]
        playing, actions = rolling, [game.history[-1].draw_outcome(game.dice) for game in rolling]
        for index, games in turns.items():
            choices = players[index].choose([game.history for game in games], generator)
            for game, choice in zip(games, choices, strict=True):
                if isinstance(choice, Concession):
                    yield game._replace(concession=choice)
                else:
                    playing.append(game)
                    actions.append(choice)
        after = referee.play([game.history[-1] for game in playing], actions)
        for game, board in zip(playing, after, strict=True):
            game.history.append(board)
        yield from (game for game in playing if game.history[-1].is_over)
        playing = idle + [game for game in playing if not game.history[-1].is_over]
