"""How each seat scores in an agent's games against itself, and how long they last."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from paxzero.arena.intervals import TAIL, Estimate, bounded_mean, spread_mean
from paxzero.arena.matches import Game
from paxzero.arena.repeats import effective_size, line_of
from paxzero.experiments.varied_games import StudiedGames
from paxzero.game.compiled_game import game_type


class Balance(NamedTuple):
    """At one depth of search."""

    simulations: int
    games: int
    distinct_games: int
    seats: list[Estimate]  # each one's score from 0 to 1. The intervals hold together.
    draws: float

    def as_dict(self) -> dict[str, Any]:
        """As `insights --json` prints it."""
        seats = [{"score": mean, "low": low, "high": high} for mean, low, high in self.seats]
        return self._asdict() | {"seats": seats}

    def sides(self) -> list[int]:
        """For each seat: 1 if it clearly gets more than an equal share, -1 if less, else 0."""
        equal = 1 / len(self.seats)
        return [(seat.low > equal) - (seat.high < equal) for seat in self.seats]


class Length(NamedTuple):
    """In moves, those of chance included."""

    mean: float
    low: float
    high: float
    shortest: int
    longest: int
    capped: float  # the share of the games that the move cap cut off


def shares_of_the_point(totals: ArrayLike) -> np.ndarray:
    """float[..., seats], from their totals. Players who finish level at the top share it."""
    is_first = np.equal(totals, np.max(totals, -1, keepdims=True))
    return np.asarray(is_first / is_first.sum(-1, keepdims=True))


def measure_balance(played: StudiedGames) -> Balance:
    """A lone player gets their share of the range."""
    games = played.games
    totals, game = np.array([g.totals() for g in games]), game_type(games[0].history[0].env)
    lines, points = [line_of(g.history) for g in games], shares_of_the_point(totals)
    if game.num_players == 1:
        shares = (totals[:, 0] - game.lowest) / (game.highest - game.lowest)
        seats = [spread_mean(shares, effective_size(lines, shares), 0, 1)]
    else:
        # Bonferroni's correction, since any seat could stand out by luck. Two mirror each other.
        tail = TAIL if game.num_players == 2 else TAIL / game.num_players
        size = effective_size(lines, points)
        seats = [bounded_mean(of_seat, size, tail=tail) for of_seat in points.T]
    draws = float((points.max(1) < 1).mean())
    return Balance(played.simulations, len(games), len(set(lines)), seats, draws)


def measure_length(games: Sequence[Game]) -> Length:
    """With the 95% interval of the mean."""
    lasts = [game.history[-1] for game in games]
    lengths, cap = [board.num_moves for board in lasts], lasts[0].env.max_num_steps()
    size = effective_size([line_of(game.history) for game in games], lengths)
    capped = [board.is_cut_off for board in lasts]
    return Length(
        *spread_mean(lengths, size, 1, cap), min(lengths), max(lengths), float(np.mean(capped))
    )
