"""What an arena's games add up to."""

import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from paxzero.arena.matches import Game
from paxzero.arena.players import Player
from paxzero.arena.ratings import Rating, fit_ratings


class PairResult(NamedTuple):
    """Counted for `a`. With more than two seats, a win is to finish ahead of `b`."""

    a: str
    b: str
    wins: int
    draws: int
    losses: int
    distinct_games: int


class Standings(NamedTuple):
    """In the order of the players. In a game for one, `ratings` are mean scores and not Elo."""

    ratings: list[Rating]
    pairs: list[PairResult]
    won: list[float]  # each player's share of its seats that finished ahead of all others

    def as_dict(self, names: Sequence[str], num_seats: int) -> dict[str, Any]:
        """As `arena --json` prints it."""
        keys = ("mean_score", "score_low", "score_high") if num_seats == 1 else Rating._fields
        players = [
            {"name": name, **dict(zip(keys, rating, strict=True))}
            | ({"won": won} if num_seats > 2 else {})
            for name, rating, won in zip(names, self.ratings, self.won, strict=True)
        ]
        return {"players": players, "pairs": [pair._asdict() for pair in self.pairs]}


class _Played(NamedTuple):
    opening: tuple[object, int]
    number: int
    points: float
    moves: int  # a hash of them


def sum_up(players: Sequence[Player], games: Iterable[Game]) -> Standings:
    """Rate the players. It keeps no game's boards, so `games` may be very many."""
    by_pair, scores, firsts = defaultdict(list), defaultdict(list), defaultdict(list)
    has_chance = False
    for game in games:
        has_chance = len(game.history[0].chances) > 0
        moves, totals = hash(tuple(board.last_action for board in game.history)), game.totals()
        for pair in itertools.combinations(game.table, 2):
            opening = game.table, game.opening
            by_pair[pair].append(_Played(opening, game.number, game.points(*pair), moves))
        for player, total in zip(game.seats, totals, strict=True):
            scores[player].append(total)
            firsts[player].append(sum(other >= total for other in totals) == 1)
    won = [statistics.mean(firsts[player]) for player in range(len(players))]
    if not by_pair:
        return Standings(
            [mean_with_interval(scores[player]) for player in range(len(players))], [], won
        )
    results, pairs = {}, []
    for (a, b), played in sorted(by_pair.items()):
        openings = defaultdict(list)
        for one in sorted(played):
            openings[one.opening].append(one)
        counted = list(map(tuple, openings.values()))
        if players[a].always_the_same and players[b].always_the_same and not has_chance:
            # An opening that came up again says nothing new.
            counted = list({opening[0].moves: opening for opening in counted[::-1]}.values())
        results[a, b] = [[one.points for one in opening] for opening in counted]
        wins, losses = (sum(side * (one.points - 0.5) > 0 for one in played) for side in (1, -1))
        counts = wins, len(played) - wins - losses, losses, len({one.moves for one in played})
        pairs.append(PairResult(players[a].name, players[b].name, *counts))
    return Standings(fit_ratings(len(players), results), pairs, won)


def mean_with_interval(scores: Sequence[float]) -> Rating:
    """The 95% interval of the mean."""
    mean = statistics.fmean(scores)
    margin = 1.96 * statistics.stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else 0
    return Rating(mean, mean - margin, mean + margin)
