"""Matches between players, from openings that each pair plays with both colours."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from paxzero.arena.openings import random_openings
from paxzero.arena.players import Concession, Player
from paxzero.base.game import Enviroment
from paxzero.boards.referee import Board, Referee
from paxzero.study.playouts import GameRunner

_BATCH_SIZE = 256
_MOST_GAMES_AT_ONCE = 2048
_GAMES_AT_ONCE_WITH_AN_ENGINE = 32  # so that games finish, and are saved, as the match goes
_LARGEST_ROUND_ROBIN = 9


class Game(NamedTuple):
    """One game of the players with the indexes `pair`."""

    pair: tuple[int, int]
    number: int  # within the pair. Its first player begins in the even ones.
    history: list[Board]
    concession: Concession | None = None  # by the player to move on the last board

    @property
    def seats(self) -> tuple[int, int]:
        """The player who began, and the other."""
        return self.pair[self.number % 2], self.pair[1 - self.number % 2]

    def points(self) -> float:
        """1, 0.5 or 0, for the first of the pair."""
        last, seat = self.history[-1], self.number % 2
        if self.concession is not None:
            return float(last.player != seat)
        return float(np.sign(last.reward_of(seat)) + 1) / 2


def pairings(num_players: int) -> list[tuple[int, int]]:
    """All pairs or, among many players, those 1, 2, 4, 8 and so on places apart."""
    if num_players <= _LARGEST_ROUND_ROBIN:
        return list(itertools.combinations(range(num_players), 2))
    gaps = [2**power for power in range(num_players.bit_length())]
    return [(a, a + gap) for a in range(num_players) for gap in gaps if a + gap < num_players]


def play_games(
    env: Enviroment,
    players: Sequence[Player],
    num_games: int,
    seed: int,
    opening_moves: int | None = None,
) -> Iterator[Game]:
    """`num_games` for each of the `pairings`, as they end."""
    generator, referee = np.random.default_rng(seed), Referee(env, _BATCH_SIZE)
    lines = random_openings(GameRunner(env), -(-num_games // 2), opening_moves, generator)
    boards = [[referee.start] * len(lines)]
    for actions in lines.T.tolist():
        boards.append(referee.play(boards[-1], actions))
    openings = list(zip(*boards, strict=True))
    waiting = (
        Game(pair, number, list(openings[number // 2]))
        for pair in pairings(len(players))
        for number in range(num_games)
    )
    has_engine = any(player.one_game_at_a_time for player in players)
    at_once = _GAMES_AT_ONCE_WITH_AN_ENGINE if has_engine else _MOST_GAMES_AT_ONCE
    playing: list[Game] = []
    while playing := playing + list(itertools.islice(waiting, at_once - len(playing))):
        turns: dict[int, list[Game]] = {}
        for game in playing:
            turns.setdefault(game.seats[game.history[-1].player], []).append(game)
        playing, actions = [], []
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
        yield from (game for game in playing if not game.history[-1].legal.any())
        playing = [game for game in playing if game.history[-1].legal.any()]
