"""Sorts moves into kinds by the parts of their names: words, cells and numbers."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

WORD, CELL, NUMBER = "word", "cell", "number"

_SQUARE = r"[A-Za-z]\d\d?"
_PARTS = re.compile(
    "|".join(
        (
            rf"\b(?P<piece>[A-Z]?)(?:[a-z]?x)?(?P<squares>(?:{_SQUARE})+)\b",  # c3, e2e4, Nxf3
            r"(?P<cell>(?<!\w)-?\d+[,:] ?-?\d+)",
            r"(?P<number>(?:(?<!\w)-)?\d+(?:\.\d+)?)",
            r"(?P<word>[^\W\d]\w*|[^\w\s!-~])",  # or a symbol, such as a suit or an arrow
        )
    )
)
_TOO_COMMON = 1 / 3  # a word in a larger share of the phrases, such as "buy", singles nothing out


class Trait(NamedTuple):
    """What the moves of one kind have in common."""

    sort: str  # WORD, CELL or NUMBER
    value: Hashable  # a tuple of words is a move's phrase: all its words together
    place: Hashable = None  # tells a from-cell from a to-cell, and a bid of 3 from taking 3


class Kind(NamedTuple):
    """In its name, as in "buy dragon *", a star stands for a part in which its moves differ."""

    name: str
    trait: Trait

    def includes(self, move: str) -> bool:
        return self.trait in traits_of(move)


class _Part(NamedTuple):
    sort: str
    start: int
    end: int


def find_kinds(moves: Iterable[str]) -> list[Kind]:
    """Traits that the same moves have make one kind. A move can be of several kinds."""
    members = defaultdict(list)
    for move in sorted(set(moves), key=lambda move: (len(move), move)):
        for trait in traits_of(move):
            members[trait].append(move)
    phrases = [trait.value for trait in members if isinstance(trait.value, tuple)]
    counts = Counter(word for phrase in phrases for word in set(phrase))
    common = {Trait(WORD, word) for word, n in counts.items() if n > _TOO_COMMON * len(phrases)}
    traits: dict[tuple[str, ...], Trait] = {}
    for trait in sorted(members, key=lambda trait: trait.sort != WORD):
        if trait not in common:
            traits.setdefault(tuple(members[trait]), trait)
    kinds: dict[str, Kind] = {}
    for of_kind, trait in traits.items():
        name = _shared_name(of_kind)
        kinds.setdefault(name, Kind(name, trait))
    return list(kinds.values())


@functools.lru_cache(maxsize=2**16)
def traits_of(move: str) -> tuple[Trait, ...]:
    """Its phrase, if it has any words, and one for each of its parts."""
    traits = _traits_of_parts(move)
    phrase = tuple(trait.value for trait in traits if trait.sort == WORD)
    return tuple(dict.fromkeys([Trait(WORD, phrase), *traits] if phrase else traits))


def _traits_of_parts(move: str) -> list[Trait]:
    texts = [(part.sort, move[part.start : part.end]) for part in _parts_of(move)]
    verb = next((text for sort, text in texts if sort == WORD), None)
    sorts, traits = [sort for sort, _ in texts], []
    for index, (sort, text) in enumerate(texts):
        place = sorts[:index].count(sort), sorts.count(sort), verb if sort == NUMBER else None
        traits.append(Trait(sort, text, None if sort == WORD else place))
    return traits


def _parts_of(move: str) -> list[_Part]:
    """A name without any, such as "+", is one word."""
    parts = []
    for match in _PARTS.finditer(move):
        if match["squares"]:
            parts += [_Part(WORD, *match.span("piece"))] * bool(match["piece"])
            squares = re.compile(_SQUARE).finditer(move, *match.span("squares"))
            parts += [_Part(CELL, *square.span()) for square in squares]
        else:
            parts.append(_Part(str(match.lastgroup), *match.span()))
    return parts or [_Part(WORD, 0, len(move))]


def _shared_name(moves: Sequence[str]) -> str:
    """The first move's, with a star for each part that another lacks."""
    name = moves[0]
    for part, trait in reversed(list(zip(_parts_of(name), _traits_of_parts(name), strict=True))):
        if not all(trait in traits_of(move) for move in moves):
            name = f"{name[: part.start]}*{name[part.end :]}"
    return name
