"""What an arena's games add up to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from paxzero.arena.matches import Game
from paxzero.arena.players import Player
from paxzero.arena.ratings import Rating, fit_ratings


class PairResult(NamedTuple):
    """Counted for `a`."""

    a: str
    b: str
    wins: int
    draws: int
    losses: int
    distinct_games: int


class Standings(NamedTuple):
    """`ratings` are in the order of the players."""

    ratings: list[Rating]
    pairs: list[PairResult]


class _Played(NamedTuple):
    number: int
    points: float
    moves: tuple[int | None, ...]


def sum_up(players: Sequence[Player], games: Iterable[Game]) -> Standings:
    """Rate the players. It keeps no game's boards, so `games` may be very many."""
    by_pair = defaultdict(list)
    for game in games:
        moves = tuple(board.last_action for board in game.history)
        by_pair[game.pair].append(_Played(game.number, game.points(), moves))
    results, pairs = {}, []
    for (a, b), played in sorted(by_pair.items()):
        openings = defaultdict(list)
        for one in sorted(played):
            openings[one.number // 2].append(one)
        counted = list(map(tuple, openings.values()))
        if players[a].always_the_same and players[b].always_the_same:
            # An opening that came up again says nothing new.
            counted = list({opening[0].moves: opening for opening in counted[::-1]}.values())
        results[a, b] = [[one.points for one in opening] for opening in counted]
        wins, draws, losses = map([one.points for one in played].count, (1, 0.5, 0))
        distinct = len({one.moves for one in played})
        pairs.append(PairResult(players[a].name, players[b].name, wins, draws, losses, distinct))
    return Standings(fit_ratings(len(players), results), pairs)
