"""How a move is clicked: on the cells that its parts name, or else on those that it changes.

A part counts as a cell only if, in random games, the cell that it would name is one that changes.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from paxzero.picture.position import Cell
from paxzero.picture.turning import bounds
from paxzero.picture.values import Fields, is_a_card, label_for, members, name_of

Parts = tuple[int | str, ...]
Place = tuple[float | None, float | None]
"""A cell, or with one None a whole row or column."""

_TOKEN = re.compile(
    r"[a-z]\d\d?(?!\d)"  # a cell
    r"|(?<![\w)])-\d+|\d+"
    r"|[^\W\d_][^\W\d]*?(?=x?[a-z]\d|_*(?:[\W\d]|$))"  # a word, up to a cell as in Nxf3
    r"|[^\w\s!-~]"  # a symbol, such as a suit
)
_CELL_NAME = re.compile(r"([a-zA-Z])(\d\d?)")
_FEWEST_MOVES = 5
_CLEAR_SHARE, _CLEAR_SHARE_FOR_A_NUMBER = 0.7, 0.9  # one number fits a cell by chance more often
# Each way to name a place, with the number of parts that it takes
ROW_COLUMN, COLUMN_ROW, CUBE = "row, column", "column, row", "three axes"
CORNER = "row, column of the cell at whose lower right it lies"
FROM_BELOW, FROM_ABOVE = "a1 at the bottom", "a1 at the top"
INDEX, COLUMN, ROW = "index", "column", "row"
_NOTATIONS = {CUBE: 3, ROW_COLUMN: 2, COLUMN_ROW: 2, CORNER: 2}
_NOTATIONS |= dict.fromkeys((FROM_BELOW, FROM_ABOVE, INDEX, COLUMN, ROW), 1)


class Change(NamedTuple):
    """What a move did to the board. Its `gesture` is empty, a cell, or a piece's from and to."""

    cells: set[Cell]
    gesture: tuple[Cell, ...]


class Notation(NamedTuple):
    """For each form of move whose parts can be clicked: where they begin, and how they are read."""

    cells: list[Cell]
    slots: dict[tuple[str, ...], list[tuple[int, str]]]

    @classmethod
    def find(cls, played: Sequence[tuple[Parts, Change]], cells: list[Cell]) -> Self:
        by_form = defaultdict(list)
        for parts, change in played:
            for form in _forms(parts) if change.cells else ():
                by_form[form].append((parts, change))
        found = cls(cells, {})
        for form, moves in by_form.items():
            if len(moves) >= _FEWEST_MOVES:
                found.slots[form] = found._find_slots(moves)
        return found

    def _find_slots(self, moves: list[tuple[Parts, Change]]) -> list[tuple[int, str]]:
        """None at all, if they would leave out where a piece comes from or goes to."""
        slots, start = [], 0
        while start < len(moves[0][0]):
            hits = {way: sum(self._fits(*move, start, way) for move in moves) for way in _NOTATIONS}
            least = dict.fromkeys((INDEX, COLUMN, ROW), _CLEAR_SHARE_FOR_A_NUMBER)
            fitting = [w for w in hits if hits[w] >= least.get(w, _CLEAR_SHARE) * len(moves)]
            way = max(fitting, key=lambda way: (_NOTATIONS[way], hits[way]), default=None)
            slots += [(start, way)] if way else []
            start += _NOTATIONS[way] if way else 1
        are_covered = [
            len(change.gesture) < 2
            or set(change.gesture) <= {self._place(parts, *s) for s in slots}
            for parts, change in moves
        ]
        return slots if sum(are_covered) >= _CLEAR_SHARE * len(moves) else []

    def _fits(self, parts: Parts, change: Change, start: int, way: str) -> bool:
        """A cell that a piece only passes through on its way counts too."""
        place = self._place(parts, start, way)
        if way in (COLUMN, ROW):
            return all(_holds(place, cell) for cell in change.cells)
        if 2 * len(change.cells) > len(self.cells):
            return False
        size = _NOTATIONS[way]
        ends = (self._place(parts, at, way) for at in (start % size, len(parts) - size))
        is_on_the_way = size > 1 and tuple(ends) == change.gesture and place is not None
        return place in change.cells or is_on_the_way

    def read(self, parts: Parts) -> tuple[list[Place], list[int]] | None:
        """The places that a move names, and its other parts' indexes. None if they are no guide."""
        slots = next(filter(None, map(self.slots.get, _forms(parts))), [])
        places = [place for slot in slots if (place := self._place(parts, *slot))]
        used = {start + i for start, way in slots for i in range(_NOTATIONS[way])}
        others = [i for i in range(len(parts)) if i not in used]
        return (places, others) if slots and len(places) == len(slots) else None

    def ways(self) -> set[str]:
        """Those in which this game names places."""
        return {way for slots in self.slots.values() for _, way in slots}

    def _place(self, parts: Parts, start: int, way: str) -> Place | None:
        given = parts[start : start + _NOTATIONS[way]]
        numbers = [part for part in given if isinstance(part, int)]
        place: Place | None = None
        if way in (FROM_BELOW, FROM_ABOVE):
            if name := _CELL_NAME.fullmatch(str(given[0])):
                low, high = bounds(self.cells)
                row = low[0] + int(name[2]) - 1 if way == FROM_ABOVE else high[0] + 1 - int(name[2])
                place = row, low[1] + ord(name[1].lower()) - ord("a")
        elif len(numbers) < _NOTATIONS[way]:
            return None
        elif way == INDEX:
            place = self.cells[numbers[0]] if 0 <= numbers[0] < len(self.cells) else None
        elif way in (COLUMN, ROW):
            return (None, numbers[0]) if way == COLUMN else (numbers[0], None)
        elif way == CORNER:
            return (numbers[0] + 0.5, numbers[1] + 0.5) if tuple(numbers) in self.cells else None
        elif way != CUBE or sum(numbers) == 0:
            place = (numbers[1], numbers[0]) if way == COLUMN_ROW else (numbers[0], numbers[1])
        return place if place in self.cells else None


def parts_of_name(name: str) -> Parts:
    """Such as ("e7", "e8", "q") for e7e8q, or ("take", 2, "red") for "take 2 red"."""
    tokens = _TOKEN.findall(name) or [name]
    return tuple(int(token) if re.fullmatch(r"-?[0-9]{1,9}", token) else token for token in tokens)


def labelled_parts(move: Any, label: str = "") -> list[tuple[int | str, str]]:
    """Of a `values.plain_value`, each with its field's name. A card or a word stays whole."""
    if not isinstance(move, tuple) or is_a_card(move):
        return [] if move is None else [(move if type(move) is int else name_of(move), label)]
    has_names = isinstance(move, Fields)
    return [
        found
        for key, part in members(move)
        for found in labelled_parts(part, label_for(key) if has_names else label)
    ]


def find_gesture(before: dict[Cell, int], after: dict[Cell, int], player: int) -> tuple[Cell, ...]:
    """From the owners of the cells' pieces: one that goes from cell to cell, or is put on one."""
    gained = [cell for cell, owner in after.items() if owner == player != before.get(cell)]
    lost = [cell for cell, owner in before.items() if owner == player != after.get(cell)]
    placed = [cell for cell in gained if cell not in before]
    if len(lost) == 1 and 1 in (len(gained), len(placed)):
        return lost[0], (gained if len(gained) == 1 else placed)[0]
    return tuple(placed) if len(placed) == 1 and not lost else ()


def _forms(parts: Parts) -> list[tuple[str, ...]]:
    """The sorts of its parts with its first word, and then without."""
    sorts = [
        "number" if isinstance(part, int) else "cell" if _CELL_NAME.fullmatch(part) else "word"
        for part in parts
    ]
    first_word = itertools.islice(itertools.compress(parts, (s == "word" for s in sorts)), 1)
    return list(dict.fromkeys([(*sorts, *(f"'{word}'" for word in first_word)), tuple(sorts)]))


def _holds(place: Place | None, cell: Cell) -> bool:
    return place is not None and all(a in (b, None) for a, b in zip(place, cell, strict=True))
