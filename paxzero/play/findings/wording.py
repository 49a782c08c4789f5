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
    unit = unit.removesuffix("s") if mean == "1" else unit
    return f"{mean} {unit}".rstrip() + f" ({low} to {high})"


def describe_score(found: Insights, score: Estimate) -> str:
    """A seat's share of the points, or a lone player's score."""
    game = game_type(found.model.env)
    if game.num_players == 1:
        return with_interval(
            Estimate(*(game.lowest + x * (game.highest - game.lowest) for x in score))
        )
    return percent(score)


def percent(share: Estimate) -> str:
    """As in "52% (43% to 61%)"."""
    return f"{share.mean:.0%} ({math.floor(100 * share.low)}% to {math.ceil(100 * share.high)}%)"


def rounded(estimate: Estimate, decimals: int) -> Estimate:
    """The interval's ends are rounded outwards."""
    mean, low, high = (10**decimals * end for end in estimate)
    return Estimate(
        *(end / 10**decimals for end in (round(mean), math.floor(low), math.ceil(high)))
    )


def describe_gain(found: Insights) -> str:
    """For each doubling of the search. Empty if that was not measured."""
    if found.gain_per_doubling is None:
        return ""
    if len(found.balance.seats) == 1:
        return with_interval(found.gain_per_doubling, "points")
    return with_interval(rounded(found.gain_per_doubling, 0), "Elo")
