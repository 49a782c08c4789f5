"""The values that one place in a game's object takes in random play."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from paxzero.game.natural.encoding import EVERY
from paxzero.game.natural.values import ATOM, CUT_SHORT, SET, fields, sort_of, word

Path = tuple[str, ...]
"""The words of the attributes and keys that lead to a place. EVERY stands for all of them."""

_ENOUGH_VALUES = 1500
_IN_A_ROW = 4  # samples that are kept together, so that what a move changes can still be seen
_FEW_WORDS = 100


class Seen(NamedTuple):
    """One value."""

    game: int
    sample: int
    trail: tuple[Any, ...]  # the keys that EVERY stood for
    value: Any


class History:
    """In the order of play."""

    def __init__(self, path: Path, seen: list[Seen]) -> None:
        self.path, self.seen = path, seen

    @functools.cached_property
    def some(self) -> list[Seen]:
        """An even share of them, without None."""
        seen = [each for each in self.seen if each.value is not None]
        stride = len(seen) // _ENOUGH_VALUES + 1
        return [each for each in seen if each.sample // _IN_A_ROW % stride == 0] or seen

    @functools.cached_property
    def values(self) -> list[Any]:
        """Those of `some` that are of the commonest sort of container, if any is a container."""
        return [each.value for each in self.some if sort_of(each.value) == self.sort]

    @functools.cached_property
    def sort(self) -> str:
        sorts = [sort for each in self.some if (sort := sort_of(each.value)) != ATOM]
        return max(sorted(set(sorts)), key=sorts.count, default=ATOM)

    @functools.cached_property
    def lengths(self) -> set[int]:
        return set(map(len, self.values))

    @functools.cached_property
    def games_by_word(self) -> dict[str, set[int]]:
        games = defaultdict(set)
        for each in self.some:
            games[word(each.value)].add(each.game)
        return games

    @property
    def is_open(self) -> bool:
        """Are there many values, of which most came up in only one game?"""
        games = self.games_by_word.values()
        return len(games) > _FEW_WORDS and 2 * sum(len(each) == 1 for each in games) > len(games)

    def is_constant(self) -> bool:
        first = self.seen[0].value
        text = word(first)
        if CUT_SHORT in text and sort_of(first) != ATOM:
            return all(are_equal(first, each.value) for each in self.seen)
        return all(are_equal(first, s.value) or word(s.value) == text for s in self.seen)

    def changes(self) -> Iterator[tuple[Any, Any]]:
        """Each value with the next one in the same place and game, if the two differ."""
        latest: dict[Any, Any] = {}
        for game, _, trail, value in self.some:
            before = latest.get((game, trail), value)
            latest[game, trail] = value
            if not are_equal(before, value):
                yield before, value

    def field(self, name: str) -> "History":
        """Of the attribute, key or index with that word."""
        return History((*self.path, name), self._by_field[name])

    @functools.cached_property
    def field_names(self) -> list[str]:
        return list(self._by_field)

    @functools.cached_property
    def _by_field(self) -> dict[str, list[Seen]]:
        by_field = defaultdict(list)
        for game, sample, trail, value in self.seen:
            for name, each in in_fields(value):
                by_field[name if type(name) is str else word(name)].append(
                    Seen(game, sample, trail, each)
                )
        return by_field

    def inner(self, pairs: Callable[[Any], Any] | None = None) -> "History":
        """Of all the items or values, which `pairs` gives with their keys."""
        if self.sort == ATOM and not all(isinstance(each, str) for each in self.values or [None]):
            return History((*self.path, EVERY), [])
        seen = [each for each in self.seen if sort_of(each.value) == self.sort]
        size = sum(len(each.value) for each in seen[:: len(seen) // 50 + 1]) / min(len(seen), 50)
        stride = int(len(seen) * size) // (20 * _ENOUGH_VALUES) + 1
        kept = [each for each in seen if each.sample // _IN_A_ROW % stride == 0] or seen
        return History(
            (*self.path, EVERY),
            [
                Seen(game, sample, (*trail, key), each)
                for game, sample, trail, value in kept
                for key, each in (pairs or in_fields)(value)
            ],
        )


def in_fields(value: Any) -> Any:
    """Its keys and values. A set's items are numbered in their order, and so are a text's."""
    if sort_of(value) == SET:
        return enumerate(sorted(value, key=word))
    return enumerate(value) if isinstance(value, str) else fields(value).items()


def are_equal(first: Any, second: Any) -> bool:
    """False too where `==` cannot tell, as for arrays."""
    with suppress(ValueError, RecursionError):
        return first is second or (first == second) is True
    return False


def values_at(named: Any, path: Sequence[str]) -> list[Any]:
    """All that the path leads to, from a game or from its attributes."""
    values = [named]
    for step in path:
        pairs = itertools.chain.from_iterable(map(in_fields, values))
        values = [each for name, each in pairs if step in (EVERY, word(name))]
    return values
