"""Reads a game's object into the inputs of a network, by a `Reading`.

There is a node for each place in the object. It turns a value into packed pairs of an input's
index and an amount, and remembers that for values that cannot change, so most reading is look-ups.
"""

import hashlib
import math
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import chain
from operator import getitem
from typing import Any, Protocol

import numpy as np

from paxzero.game.natural.cells import cell_at, coordinate, turned
from paxzero.game.natural.encoding import EVERY, Board, Key, Reading, View
from paxzero.game.natural.values import (
    ATOM,
    MAPPING,
    OBJECT,
    SEQUENCE,
    SET,
    attributes,
    fields,
    is_fixed,
    is_number,
    items,
    sort_of,
    word,
)
from paxzero.game.plain.cloning import clone

# The last entry of a key, where that is no value's word
AMOUNT, BELOW_ZERO, COUNT, HERE = "(amount)", "(below zero)", "(count)", "(here)"
ORDER = "(order)"  # the part that reads the items of a list which have no part of their own
SORTED = "(sorted)"  # the part that shows which facts belong to one item, where order means nothing
OFF_THE_BOARD = -1
ENTRY = np.dtype([("index", np.int32), ("amount", np.float32)])
_PAIR = struct.Struct("=if")
pack = _PAIR.pack

_MOST_REMEMBERED = 2048  # values, by one node
_SHORT = 6  # entries of a list or an object, whose contents are then worth remembering
_CONTAINERS = {list, dict, Counter, defaultdict}
_LARGEST_AMOUNT = 1e9
_UNKNOWN = Reading("word")


class Inputs(Protocol):
    """Where facts go."""

    def entries(self, key: Key, cell: int, amount: float) -> bytes:
        """Packed ENTRYs for one fact."""

    def knows(self, key: Key) -> bool:
        """Did the survey meet it?"""


def digest(value: Any) -> str:
    """What a constant is known by."""
    return hashlib.sha256(word(value).encode(errors="replace")).hexdigest()[:12]


class Node(dict[Any, bytes]):
    """`node[value]` is the same as `node.read(value)`, and is quicker, for a hashable value."""

    def __init__(
        self,
        context: tuple[Board, View, Inputs],
        reading: Reading,
        path: str = "",
        key: Key = (),
        cell: int = OFF_THE_BOARD,
    ) -> None:
        """`path` leads to the reading, with EVERY for any key. `key` and `cell` are in the view."""
        self._context, self._reading, self._path = context, reading, path
        self._board, self._view, self._inputs = context
        self._key, self._cell = key, cell
        self._renamed = self._view.renamed.get(path, {})
        self._children = _Made(self._new_child)
        self._in_order: list[Node] = []  # the children for a sequence's items
        self._slots = [int(part) for part in reading.parts if _is_a_slot(reading, part)]
        self._by_contents: dict[Any, bytes] = {}
        self._by_bit: dict[int, bytes] = {}
        self._usual: tuple[Any, ...] = ()  # a copy of the constant, once it was seen
        self._read: Callable[[Any], bytes] = getattr(self, f"_as_{reading.how}")
        self._is_worth_remembering = reading.how not in ("ignored", "constant") and bool(key)

    def __missing__(self, value: Any) -> bytes:
        if len(self) >= _MOST_REMEMBERED or not is_fixed(value):
            return self._read_changeable(value)
        found = self[value] = self._read(value)
        return found

    def read(self, value: Any) -> bytes:
        """Of any value."""
        if type(value).__hash__ is None:
            return self._read_changeable(value)
        try:
            return self[value]
        except TypeError:  # a tuple that holds a list
            return self._read_changeable(value)

    def _read_changeable(self, value: Any) -> bytes:
        kind = type(value)
        held = (
            value
            if kind in _CONTAINERS
            else attributes(value)
            if sort_of(value) == OBJECT
            else None
        )
        if held is None or len(held) > _SHORT or not self._is_worth_remembering:
            return self._read(value)
        contents = (kind, *held) if kind is list else (kind, *held, *held.values())
        try:
            return self._by_contents[contents]
        except TypeError:  # it holds containers, as it will the next time
            self._is_worth_remembering = False
            return self._read(value)
        except KeyError:
            found = self._read(value)
        if len(self._by_contents) < _MOST_REMEMBERED and is_fixed(contents):
            self._by_contents[contents] = found
        return found

    def _fact(self, last: str, amount: float = 1, cell: int | None = None) -> bytes:
        return self._inputs.entries(
            self._key_of(last), self._cell if cell is None else cell, amount
        )

    def _key_of(self, name: str) -> Key:
        return (*self._key, self._renamed.get(name, name))

    def _node(self, part: str, name: str | None = None, cell: int | None = None) -> "Node":
        """For one of the reading's parts, with a `name` that keeps its inputs apart."""
        key = self._key if name is None else self._key_of(name)
        reading = self._reading.parts.get(part, _UNKNOWN)
        path = f"{self._path}/{part}".removeprefix("/")
        return Node(self._context, reading, path, key, self._cell if cell is None else cell)

    def _new_child(self, label: Any) -> "Node":
        how = self._reading.how
        if how == "fields":
            name, cell = word(label[0]), label[1]
            return self._node(name, name, cell)
        if how == "each":
            return self._node(EVERY, word(label))
        if how == "items":
            return self._node(label, label)
        cell = cell_at(self._board, coordinate(label)) if how == "map" else label
        if cell is None:
            return self._node("", word(label))
        return self._node(EVERY, cell=self._turned(cell))

    def _turned(self, cell: int) -> int:
        return turned(self._board, self._view.turn, cell, self._reading.is_between_cells)

    def _as_ignored(self, value: Any) -> bytes:
        return b""

    def _as_constant(self, value: Any) -> bytes:
        with suppress(ValueError):  # as from comparing arrays
            if self._usual and self._usual[0] == value:
                return b""
        if digest(value) != self._reading.usual:
            return self._fact(word(value))
        self._usual = self._usual or (clone(value, {}),)
        return b""

    def _as_word(self, value: Any) -> bytes:
        text = word(value)
        is_new = is_number(value) and not self._inputs.knows(self._key_of(text))
        if is_new and self._inputs.knows((*self._key, AMOUNT)) and abs(value) < _LARGEST_AMOUNT:
            return self._fact(AMOUNT, float(value)) if value else self._fact(text)
        return self._fact(text)

    def _as_number(self, value: Any) -> bytes:
        if not (is_number(value) and abs(value) < _LARGEST_AMOUNT):
            return self._fact(word(value))
        if value < 0 and self._cell != OFF_THE_BOARD:  # where a sign often stands for a side
            return self._fact(BELOW_ZERO, -float(value))
        return self._fact(AMOUNT, float(value))

    def _as_cell(self, value: Any) -> bytes:
        cell = cell_at(self._board, coordinate(value))
        if cell is None:
            return self._fact(word(value))
        cell = self._turned(cell)
        if self._cell == OFF_THE_BOARD:
            return self._fact(HERE, cell=cell)
        (row, column), (own_row, own_column) = (
            divmod(each, self._board.columns) for each in (cell, self._cell)
        )
        return self._fact(word((row - own_row, column - own_column)))

    def _as_bits(self, value: Any) -> bytes:
        if not (isinstance(value, int | np.integer) and 0 <= value < 1 << self._board.num_cells):
            return self._fact(word(value))
        if not self._by_bit:
            cells = range(self._board.num_cells)
            self._by_bit = {1 << c: self._fact(HERE, cell=self._turned(c)) for c in cells}
        found, bits = [], int(value)
        while bits:
            found.append(self._by_bit[bits & -bits])
            bits &= bits - 1
        return b"".join(found)

    def _as_fields(self, value: Any) -> bytes:
        sort = sort_of(value)
        if sort == ATOM:
            return self._fact(word(value))
        named = attributes(value) if sort == OBJECT else _fields_in_order(value)
        return self.read_fields(named, value)

    def read_fields(self, named: Mapping[Any, Any], value: Any = None) -> bytes:
        """Of `value`, whose fields are `named`."""
        found, cell, at = [], self._cell, self._reading.at
        if self._reading.is_also_a_word:
            found.append(self._fact(word(value)))
        if at:
            place = [each for name in at for own, each in named.items() if str(own) == name]
            where = cell_at(self._board, coordinate(place[0] if len(place) == 1 else place))
            if where is None:
                return self._fact(word(value))
            cell, named = self._turned(where), {n: v for n, v in named.items() if str(n) not in at}
            found.append(
                self._fact(type(value).__name__ if sort_of(value) == OBJECT else HERE, 1, cell)
            )
        children = self._children
        found += [children[name, cell].read(each) for name, each in named.items()]
        return b"".join(found)

    def _as_each(self, value: Any) -> bytes:
        if sort_of(value) == MAPPING:
            return _read_all(list(map(self._children.__getitem__, value)), value.values())
        if sort_of(value) != SEQUENCE and not isinstance(value, str):
            return self._fact(word(value))
        self._in_order += map(self._children.__getitem__, range(len(self._in_order), len(value)))
        return _read_all(self._in_order, items(value))

    def _as_items(self, value: Any) -> bytes:
        sort, parts = sort_of(value), self._reading.parts
        if sort in (ATOM, OBJECT):
            return self._fact(word(value))
        held = value.items() if sort == MAPPING else items(value)
        found = [self._fact(COUNT, len(held)) if COUNT in parts else b""]
        if EVERY in parts:
            found.append(_read_all([self._children[EVERY]] * len(held), held))
        if sort == SEQUENCE:
            slots = [slot for slot in self._slots if -len(held) <= slot < len(held)]
            found += [self._children[str(slot)].read(held[slot]) for slot in slots]
            if ORDER in parts:
                taken = {slot % len(held) for slot in slots}
                others = (pair for pair in enumerate(held) if pair[0] not in taken)
                found.append(_weighed({n: self._children[ORDER].read(v) for n, v in others}))
        if SORTED in parts:
            read = sorted(map(self._children[SORTED].read, held), key=_in_any_order)
            found.append(_weighed(dict(enumerate(read))))
        return b"".join(found)

    def _as_grid(self, value: Any) -> bytes:
        board = self._board
        rows: Any = items(value) if sort_of(value) == SEQUENCE else [None]
        if len(rows) > board.rows or not all(isinstance(row, _ROWS) for row in rows):
            return self._fact(word(value))
        lengths = set(map(len, rows))
        if lengths == {board.columns}:
            return self._as_cells(list(chain.from_iterable(rows)))
        found = []
        for index, row in enumerate(rows):
            cells = range(index * board.columns, (index + 1) * board.columns)
            found.append(_read_all(list(map(self._children.__getitem__, cells)), row))
            if len(row) > board.columns:
                found.append(self._fact(word((index, list(row)[board.columns :]))))
        return b"".join(found)

    def _as_cells(self, value: Any) -> bytes:
        if not isinstance(value, _ROWS) or len(value) > self._board.num_cells:
            return self._fact(word(value))
        self._in_order += map(self._children.__getitem__, range(len(self._in_order), len(value)))
        return _read_all(self._in_order, items(value))

    def _as_map(self, value: Any) -> bytes:
        return self._as_each(value) if sort_of(value) == MAPPING else self._fact(word(value))


_ROWS = (list, tuple, str, bytes, bytearray, np.ndarray)


def _is_a_slot(reading: Reading, part: str) -> bool:
    return reading.how == "items" and part.removeprefix("-").isdecimal()


def _weighed(by_place: Mapping[int, bytes]) -> bytes:
    """Entries whose sums give the places away: no two sets of the weights add up to the same."""
    if not by_place:
        return b""
    entries = np.frombuffer(bytearray().join(by_place.values()), ENTRY)
    weights = [math.pi / (place + math.pi) for place in by_place]
    entries["amount"] *= np.repeat(weights, [len(e) // ENTRY.itemsize for e in by_place.values()])
    return entries.tobytes()


def _in_any_order(entries: bytes) -> list[tuple[int, float]]:
    """A key for sorting, which is the same however a set was gone through."""
    return sorted(_PAIR.iter_unpack(entries))


def _fields_in_order(value: Any) -> Mapping[Any, Any]:
    return dict(enumerate(sorted(value, key=word))) if sort_of(value) == SET else fields(value)


def _read_all(nodes: list[Node], values: Iterable[Any]) -> bytes:
    try:
        return b"".join(map(getitem, nodes, values))
    except TypeError:  # some cannot be hashed
        return b"".join(map(Node.read, nodes, values))


class _Made(dict[Any, Node]):
    """Makes a child when it is first needed."""

    def __init__(self, make: Callable[[Any], Node]) -> None:
        self._make = make

    def __missing__(self, label: Any) -> Node:
        node = self._make(label)
        if len(self) < _MOST_REMEMBERED and is_fixed(label):
            self[label] = node
        return node


def added_up(entries: bytes, size: int) -> np.ndarray:
    """float64[size]: the amounts at each index. Those beyond `size` are left out."""
    pairs = np.frombuffer(entries, ENTRY)
    return np.bincount(pairs["index"], pairs["amount"], size)[:size]


def hashed(key: Key, cell: int, count: int) -> list[float]:
    """`count` numbers from -1 to 1, none near 0, which stand for a fact that has no input."""
    code = hashlib.sha256(repr((key, cell)).encode(errors="replace")).digest()
    return [math.copysign(0.5 + (byte >> 2) / 128, (byte & 1) - 0.5) for byte in code[:count]]
