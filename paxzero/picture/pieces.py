"""What the values on a board's cells stand for: whose piece, of which kind, and how high.

A value is a player's if nearly only that player's moves bring it onto cells. To cover pieces that
random play seldom meets, such as kings, this is tried on a value's sign, case or fields too.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from paxzero.picture.position import Layer
from paxzero.picture.values import COLOURS, Items, label_for, members, words_for

_FEWEST_ARRIVALS, _CLEAR_SHARE, _MIXED_SHARE = 8, 0.8, 0.7
_BLANKS = (None, 0, (), "", " ", ".", "-", "_", "+", "·", "empty", "none")
_HEIGHT = re.compile("height|level|floor|storey|tower|building|elevation", re.IGNORECASE)
_CHESS_PIECES = dict(
    zip(("king", "queen", "rook", "bishop", "knight", "pawn"), "♚♛♜♝♞♟", strict=True)
)
_CHESS_LETTERS = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
_WHOLE, _SIGN, _CASE, _FIRST_WORD = "whole", "sign", "case", "first word"

Step = tuple[int, Layer, Layer]
"""Who moved, and a layer before and after."""
Kind = tuple[tuple[Any, Any], ...]
"""What a value says apart from its side, by the name or the index of each field."""


class Pieces(NamedTuple):
    """Of one layer."""

    name: str
    split: (
        str | int
    )  # the part of a value that tells its side: one of the above, or a field's index
    owners: dict[Any, int]  # by that part
    neutral: frozenset[Any]  # whole values that belong to nobody all the same
    blanks: frozenset[Any] = frozenset(_BLANKS)
    usual: frozenset[tuple[Any, Kind]] = frozenset()  # drawn with no text
    symbols: tuple[tuple[str, str], ...] = tuple(_CHESS_PIECES.items())

    @classmethod
    def find(cls, name: str, steps: Sequence[Step], num_players: int) -> Self:
        seen = Counter(_top(value) for _, _, layer in steps for value in layer.values())
        widest = max((len(members(value)) for value in seen), default=0)
        splits: list[str | int] = [_SIGN, _FIRST_WORD, _CASE, *range(widest), _WHOLE]
        best, most = cls(name, _WHOLE, {}, frozenset()), (0, 0)
        for evidence in (_arrivals(steps), _gains(steps)) if num_players > 1 else ():
            for split in splits if most[0] < num_players else ():
                owners = _owners(evidence, split)
                found = cls(name, split, owners, _neutral(evidence, split, owners))
                count = sum(c.total() for v, c in evidence.items() if found.owner(v) is not None)
                seats = len(set(owners.values()))
                if (seats == num_players or found._owns_all(seen)) and (seats, count) > most:
                    best, most = found, (seats, count)
        return best._with_kinds(seen)

    def _owns_all(self, seen: Iterable[Any]) -> bool:
        """As the layer of one player's own attribute does."""
        return all(value in self.blanks or self.owner(value) is not None for value in seen)

    def unowned(self) -> Self:
        return type(self)(self.name, _WHOLE, {}, frozenset())

    def _with_kinds(self, seen: Counter[Any]) -> Self:
        unowned = [value for value, _ in seen.most_common() if self.owner(value) is None]
        is_ground = self.owners and unowned and not isinstance(unowned[0], tuple)
        ground = unowned[:1] if is_ground and not self.blanks & set(unowned) else []
        kinds: dict[int, list[tuple[Any, Kind]]] = defaultdict(list)
        for value, _ in seen.most_common():
            side, kind = _split(value, self.split)
            piece = side, tuple(field for field in kind if not _is_height(*field))
            if (owner := self.owner(value)) is not None and piece not in kinds[owner]:
                kinds[owner].append(piece)
        words = {word.lower() for some in kinds.values() for _, k in some for word in _words(k)}
        is_chess = len(words) > 3 and words <= set(_CHESS_LETTERS)
        return self._replace(
            blanks=self.blanks | set(ground),
            usual=frozenset(some[0] for some in kinds.values() if len(some) <= 2),
            symbols=tuple(_CHESS_LETTERS.items()) if is_chess else self.symbols,
        )

    def owner(self, value: Any) -> int | None:
        value = _top(value)
        return None if value in self.neutral else self.owners.get(_split(value, self.split)[0])

    def side_names(self) -> dict[int, str]:
        """The words that stand for the players on the board, if any do."""
        if len(set(self.owners.values())) == 1:
            colours = [word for word in re.split("[ _]", self.name.lower()) if word in COLOURS]
            return dict(zip(self.owners.values(), colours, strict=False))
        return {
            seat: side
            for side, seat in self.owners.items()
            if str(side).isalpha() and isinstance(side, str)
        }

    def draw(self, value: Any) -> dict[str, Any]:
        """The keys of a view's cell."""
        owner, top = self.owner(value), _top(value)
        if owner is None and top in self.blanks:
            return {}
        side, kind = _split(top, self.split)
        if owner is None and not (isinstance(self.split, int) and side in self.blanks):
            kind = tuple(members(top)) or ((self.name, top),)
        heights = [int(field[1]) for field in kind if _is_height(*field)]
        kind = tuple(field for field in kind if not _is_height(*field))
        words, symbols = _words(kind), dict(self.symbols)
        drawn: dict[str, Any] = {} if owner is None else {"piece": owner}
        if word := next((word for word in words if word.lower() in symbols), None):
            drawn["symbol"] = symbols[word.lower()]
        elif owner is None and (word := next((word for word in words if word in COLOURS), None)):
            drawn["colour"] = word
        words = [] if (side, kind) in self.usual else [other for other in words if other != word]
        words += [f"x{len(value)}"] if isinstance(value, Items) and len(value) > 1 else []
        more = {"level": sum(heights), "text": " ".join(words)}
        return drawn | {key: shown for key, shown in more.items() if shown}


def _top(value: Any) -> Any:
    """A list on a cell is a stack, of which the last piece is seen."""
    return (value[-1] if value else None) if isinstance(value, Items) else value


def _split(value: Any, split: str | int) -> tuple[Any, Kind]:
    """What may tell its side, or None, and the rest."""
    if isinstance(split, int):
        fields = members(value)
        side = fields.pop(split)[1] if split < len(fields) else None
        return side, tuple(fields)
    if split == _SIGN:
        is_signed = type(value) in (int, float) and value
        return (value > 0, (("", abs(value)),)) if is_signed else (None, ())
    if split == _WHOLE:
        return value, (("", value),) * (value is not True)
    if not (isinstance(value, str) and value[:1].isalpha()):
        return None, ()
    if split == _CASE:
        return value[0].isupper(), (("", value.upper()),)
    first, *rest = list(value) if len(value) == 2 else re.findall(r".[^\W_A-Z]*", value)
    return first.lower(), (("", "".join(rest).strip("_- ") or value),)


def _is_height(name: Any, value: Any) -> bool:
    return type(value) is int and value >= 0 and bool(_HEIGHT.search(str(name)))


def _words(kind: Kind) -> list[str]:
    """A field that is true shows its name, and one that is blank shows nothing."""
    shown = ((name, value) for name, value in kind if value not in _BLANKS)
    return [label_for(name) if value is True else words_for(value) for name, value in shown]


Evidence = dict[Any, Counter[int]]
"""For each value, how often each player brought it about."""


def _arrivals(steps: Iterable[Step]) -> Evidence:
    found: Evidence = defaultdict(Counter)
    for player, before, after in steps:
        for _, value in after.items() - before.items():
            found[_top(value)][player] += 1
    return found


def _gains(steps: Iterable[Step]) -> Evidence:
    """For games in which a move also shifts the other side's pieces."""
    found: Evidence = defaultdict(Counter)
    for player, before, after in steps:
        for value in Counter(map(_top, after.values())) - Counter(map(_top, before.values())):
            found[value][player] += 1
    return found


def _owners(evidence: Evidence, split: str | int) -> dict[Any, int]:
    by_side: Evidence = defaultdict(Counter)
    for value, counts in evidence.items():
        by_side[_split(value, split)[0]] += counts
    return {
        side: seat
        for side, counts in by_side.items()
        for seat, count in counts.most_common(1)
        if side is not None and count >= max(_FEWEST_ARRIVALS, _CLEAR_SHARE * counts.total())
    }


def _neutral(evidence: Evidence, split: str | int, owners: dict[Any, int]) -> frozenset[Any]:
    """Values with a player's sign that everybody brings about, such as the arrows of Amazons."""
    return frozenset(
        value
        for value, counts in evidence.items()
        if (owner := owners.get(_split(value, split)[0])) is not None
        and not isinstance(split, int)
        and counts.total() >= _FEWEST_ARRIVALS
        and counts[owner] < _MIXED_SHARE * counts.total()
    )
