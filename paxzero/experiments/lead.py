"""How often the lead changes, and how early games are decided, in the search's opinion."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paxzero.arena.intervals import Estimate, bounded_mean, spread_mean
from paxzero.arena.repeats import Line, effective_size, line_of
from paxzero.experiments.balance import shares_of_the_point
from paxzero.experiments.varied_games import StudiedGames

_CLEAR_LEAD = 0.25  # of a winner's usual margin. Between two, that is a win chance of 62.5%.


class Lead(NamedTuple):
    """Means over games."""

    changes: Estimate  # from one clear leader to another, or to another winner
    decided: Estimate  # the share of a won game that is over when its winner leads for good
    halfway_leader: Estimate | None  # the score of whoever is ahead at half time, if anyone is

    def as_dict(self) -> dict[str, Any]:
        """As `insights --json` prints it."""
        return {name: value and value._asdict() for name, value in self._asdict().items()}


def measure_lead(studied: StudiedGames) -> Lead | None:
    """None if no game had one winner."""
    games = studied.games
    margins = [margin for game in games if (margin := _margin(game.totals()))]
    if not margins:
        return None
    least = _CLEAR_LEAD * float(np.mean(margins))
    changes, decided, halfway = [], [], []
    for game in games:
        totals, length, line = game.totals(), len(game.history) - 1, line_of(game.history)
        prospects = {
            ply: studied.opinions[id(board)].prospects
            for ply, board in enumerate(game.history[:-1])
            if id(board) in studied.opinions
        }
        winner = _leader(totals, 0)
        leaders = {ply: _leader(each, least) for ply, each in prospects.items()} | {length: winner}
        clear = [leader for leader in leaders.values() if leader is not None]
        changes.append((sum(a != b for a, b in itertools.pairwise(clear)), line))
        if winner is not None:
            last_doubt = max((ply for ply in leaders if leaders[ply] != winner), default=-1)
            decided.append((min(ply for ply in leaders if ply > last_doubt) / length, line))
        first_half = [each for ply, each in prospects.items() if ply <= length / 2]
        if first_half and (leader := _leader(first_half[-1], 0)) is not None:
            halfway.append((shares_of_the_point(totals)[leader], line))
    longest = max(len(game.history) for game in games)
    return Lead(
        spread_mean(*_sample(changes), 0, longest),
        bounded_mean(*_sample(decided)),
        bounded_mean(*_sample(halfway)) if halfway else None,
    )


def _margin(totals: Sequence[float] | np.ndarray) -> float:
    """Of the highest over the next. A lone player has none."""
    *others, highest = sorted(totals)
    return float(highest - max(others, default=highest))


def _leader(totals: Sequence[float] | np.ndarray, least_margin: float) -> int | None:
    return int(np.argmax(totals)) if _margin(totals) > least_margin else None


def _sample(measured: Sequence[tuple[float, Line]]) -> tuple[Sequence[float], float]:
    """The values, and how many independent games they are worth."""
    values, lines = zip(*measured, strict=True)
    return values, effective_size(lines, values)
