"""Which things on the table a move takes by name, so that they can be clicked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from paxzero.picture.position import Game, Move, choices_in
from paxzero.picture.values import Entries, Fields, Items, is_a_card, members, name_of, plain_value

Path = tuple[str, ...]
"""The names of the attribute and the fields that lead to a collection."""

_FEWEST_MOVES, _CLEAR_SHARE = 3, 0.6
_LONGEST_TEXT = 80


class Cards(NamedTuple):
    """Only words count, since a move's number may be in a list by chance."""

    # For each collection: the part of a move that says from which of several piles, or None
    piles: dict[Path, int | None]
    meanings: dict[str, Any]  # what the rules' own table says of a name

    @classmethod
    def find(cls, games: Sequence[Game], constants: Sequence[Any]) -> Self:
        """The `constants` are those of the rules' module."""
        chances, takings = Counter[Path](), defaultdict(list)
        for before, move, after in choices_in(games):
            words = {part for part in move.parts if isinstance(part, str)}
            old, new = (_stock(each.attributes, words) for each in (before, after))
            chances.update({path for path, _, _ in old})
            for path, pile, _ in old - new:
                takings[path].append({i for i, p in enumerate(move.parts) if str(p) == pile})
        piles = {
            path: min(set.intersection(*parts), default=None)
            for path, parts in takings.items()
            if len(parts) >= max(_FEWEST_MOVES, _CLEAR_SHARE * chances[path])
        }
        parts = {part for _, move, _ in choices_in(games) for part in move.parts}
        return cls(piles, _meanings(constants, parts))

    def name(self, path: Path, pile: Any, value: Any) -> str:
        """By which an item is clicked."""
        return name_of(value) if self.piles[path] is None else f"{name_of(pile)} {name_of(value)}"

    def words(self, move: Move, indexes: Sequence[int], names: set[str]) -> list[str]:
        """Those parts of a move as clicks. A pile and a thing in it are one click."""
        words = {i: move.written(i) for i in indexes}
        for pile in sorted({part for part in self.piles.values() if part is not None} & set(words)):
            joined = ((i, f"{move.parts[pile]} {move.parts[i]}") for i in words if i != pile)
            if found := next(((i, name) for i, name in joined if name in names), None):
                words[found[0]] = found[1]
                del words[pile]
        return list(words.values())


def _stock(attributes: Mapping[str, Any], words: set[str]) -> Counter[tuple[Path, str, str]]:
    """How many things that have one of these names are in each collection and pile."""
    stock = Counter[tuple[Path, str, str]]()
    for name, value in attributes.items() if words else ():
        for path, pile, thing, count in _things(value, (name,), ""):
            stock[path, pile, thing] += count * (thing in words)
    return +stock


def _things(value: Any, path: Path, pile: str) -> Iterator[tuple[Path, str, str, int]]:
    for key, part in members(value):
        if isinstance(value, Fields):
            yield from _things(part, (*path, key), "")
        elif isinstance(value, Entries) and type(part) is int:
            yield path, pile, name_of(key), part
        elif isinstance(part, str) or (is_a_card(part) and not is_a_holder(part)):
            yield path, pile, name_of(part), 1
        else:
            yield from _things(part, path, name_of(key))


def is_a_holder(value: Any) -> bool:
    """Is it an object with collections in it, as a player is? A card's cost is no collection."""
    return isinstance(value, Fields) and any(isinstance(part, Items) for _, part in value)


def _meanings(constants: Sequence[Any], words: set[int | str]) -> dict[str, Any]:
    """From the tables that have moves' words as keys. A bare number there would say little."""
    found = defaultdict(list)
    for table in (each for each in constants if type(each) is dict):
        for key, value in (
            members(plain_value(table)) if 2 * len(words & set(table)) > len(table) else ()
        ):
            if isinstance(key, str) and isinstance(value, tuple):
                found[key].append(value)
    return {
        k: each[0]
        for k, each in found.items()
        if len(each) == 1 and len(str(each[0])) <= _LONGEST_TEXT
    }
