"""Shut the Box, solved exactly. It shares no code with the example."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping

Tiles = frozenset[int]
ODDS = {total: (6 - abs(total - 7)) / 36 for total in range(2, 13)}


def subsets(tiles: Tiles) -> Iterator[Tiles]:
    """All of them, the empty one included."""
    for count in range(len(tiles) + 1):
        yield from map(frozenset, itertools.combinations(sorted(tiles), count))


def choices(tiles: Tiles, total: int) -> list[Tiles]:
    """The ways to shut open tiles for a roll."""
    return [shut for shut in subsets(tiles) if sum(shut) == total]


def mean_score(tiles: Tiles, policy: Mapping[tuple[Tiles, int], Tiles] | None = None) -> float:
    """Of a `policy`, which gives the tiles to shut, or else of the best play."""

    @functools.cache
    def to_come(left: Tiles) -> float:
        return sum(odds * after_a_roll(left, total, to_come) for total, odds in ODDS.items())

    def after_a_roll(left: Tiles, total: int, later: Callable[[Tiles], float]) -> float:
        ways = choices(left, total)
        ways = [policy[left, total]] if policy and ways else ways
        return max((total + later(left - shut) for shut in ways), default=0)

    return to_come(tiles)
