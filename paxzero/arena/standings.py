"""What an arena's games add up to."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from paxzero.arena.intervals import spread_mean
from paxzero.arena.matches import Game
from paxzero.arena.players import Player
from paxzero.arena.ratings import Rating, fit_ratings
from paxzero.arena.repeats import Line, effective_size, line_of
from paxzero.game.compiled_game import game_type
from paxzero.game.game_type import GameType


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
    opening: int
    seats: tuple[int, ...]
    line: Line
    points: float  # of the first of a pair or, in a game for one, the score


def sum_up(players: Sequence[Player], games: Iterable[Game]) -> Standings:
    """Rate the players. It keeps no game's boards, so `games` may be very many."""
    by_pair, alone, firsts = defaultdict(list), defaultdict(list), defaultdict(list)
    for game in games:
        kind, totals = game_type(game.history[0].env), game.totals()
        course = game.opening, game.seats, line_of(game.history)
        for pair in itertools.combinations(game.table, 2):
            by_pair[pair].append(_Played(*course, game.points(*pair)))
        if len(game.table) == 1:
            alone[game.table[0]].append(_Played(*course, totals[0]))
        for player, total in zip(game.seats, totals, strict=True):
            firsts[player].append(sum(other >= total for other in totals) == 1)
    won = [statistics.mean(firsts[player]) for player in range(len(players))]
    if not by_pair:
        scores = [_mean_score(player, alone[i], kind) for i, player in enumerate(players)]
        return Standings(scores, [], won)
    results, sizes, pairs = {}, [], []
    for (a, b), played in sorted(by_pair.items()):
        openings = [
            list(same) for _, same in itertools.groupby(sorted(played), lambda p: p.opening)
        ]
        results[a, b] = [[one.points for one in opening] for opening in openings]
        is_random = players[a].is_random or players[b].is_random
        sizes.append(len(openings) if is_random else _effective_openings(openings))
        wins, losses = (sum(side * (one.points - 0.5) > 0 for one in played) for side in (1, -1))
        counts = wins, len(played) - wins - losses, losses, len({one.line for one in played})
        pairs.append(PairResult(players[a].name, players[b].name, *counts))
    return Standings(fit_ratings(len(players), results, sizes), pairs, won)


def _effective_openings(openings: Sequence[Sequence[_Played]]) -> float:
    """An opening whose games went as another's did says nothing new."""
    lines = [
        Line(tuple(one.line.moves for one in games), tuple(one.line.dice for one in games))
        for games in openings
    ]
    return effective_size(lines, [statistics.fmean(o.points for o in games) for games in openings])


def _mean_score(player: Player, played: Sequence[_Played], game: GameType) -> Rating:
    """In a game for one. With nothing random in the game or the player, the score is exact."""
    scores, lines = [one.points for one in played], [one.line for one in played]
    if not (player.is_random or game.has_chance) and len(set(lines)) == 1:
        return Rating(scores[0], scores[0], scores[0])
    size = len(scores) if player.is_random else effective_size(lines, scores)
    return Rating(*spread_mean(scores, size, game.lowest, game.highest))
