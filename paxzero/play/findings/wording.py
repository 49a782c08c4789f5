"""What the answers share: their form, and how figures and lists are written."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from paxzero.arena.intervals import Estimate
from paxzero.experiments.insights import Insights
from paxzero.game.compiled_game import game_type
from paxzero.play.tables import number

_MOST_LISTED = 20


class Section(NamedTuple):
    """A question, its answer, and perhaps a table whose first row is its header."""

    question: str
    answer: str
    table: Sequence[Sequence[str]] = ()


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(names) > _MOST_LISTED:
        names = [*names[:_MOST_LISTED], f"{len(names) - _MOST_LISTED} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def with_interval(estimate: Estimate, unit: str = "") -> str:
    """As in "12.3 moves (11.9 to 12.7)"."""
    mean, low, high = map(number, estimate)
    return f"{mean} {unit}".rstrip() + f" ({low} to {high})"


def describe_score(found: Insights, score: Estimate) -> str:
    """A seat's share of the points, or a lone player's score."""
    game = game_type(found.model.env)
    if game.num_players == 1:
        return with_interval(
            Estimate(*(game.lowest + x * (game.highest - game.lowest) for x in score))
        )
    return f"{score.mean:.0%} ({math.floor(100 * score.low)}% to {math.ceil(100 * score.high)}%)"


def describe_gain(found: Insights) -> str:
    """For each doubling of the search."""
    mean, low, high = found.gain_per_doubling
    if len(found.balance.seats) == 1:
        return with_interval(found.gain_per_doubling, "points")
    return with_interval(Estimate(round(mean), math.floor(low), math.ceil(high)), "Elo")
