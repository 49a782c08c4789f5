"""Takes a move apart into the cells and the words that it names."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from paxzero.game.natural.cells import SQUARE_NAME, Coordinate, cell_at, coordinate
from paxzero.game.natural.encoding import Board
from paxzero.game.natural.values import (
    ATOM,
    OBJECT,
    SET,
    fields,
    in_order,
    is_fixed,
    is_whole,
    sort_of,
    word,
)
from paxzero.game.plain_game import PlainGame

MOST_CELLS_OF_A_MOVE = 3
_DEEPEST, _LEVELS_OF_A_REFERENCE = 4, 3
_LATER = 3  # the containers in a tuple from this index on share a place, as the steps of a path do
_TOKENS = re.compile(r"(?<![^\W\d])[a-zA-Z][0-9]{1,2}|(?<!\w)-\d+|\d+|[^\W\d_]+|[^\w\s,;:()\[\]-]")
_PATH = re.compile(r"(?:[a-zA-Z][0-9]{1,2}[x-]?){2,}[a-zA-Z]?")


class Leaf(NamedTuple):
    """One atom of a move."""

    place: str  # the move's first word, and the fields that lead to the atom
    value: Any
    num_numbers: int  # from here on in the same tuple, without a gap


class NamedCell(NamedTuple):
    place: str
    cell: int


def leaves_of(move: Any) -> list[Leaf]:
    """In the order in which they are written. Text is split into its words and numbers."""
    is_a_container = sort_of(move) != ATOM
    parts = _parts_of(move) if is_a_container else _tokens(move)
    first = next(iter(parts.values()), None)
    has_a_verb = sort_of(first) == ATOM and not is_whole(first) and not coordinate(first)
    verb = word(first) if has_a_verb and len(parts) > 1 and sort_of(move) != OBJECT else ""
    depth = _DEEPEST if is_a_value(move) else _LEVELS_OF_A_REFERENCE - 1
    if sort_of(move) == OBJECT or hasattr(move, "_fields"):
        return [Leaf("", type(move).__name__, 0), *_leaves(parts, type(move).__name__, depth)]
    return list(_leaves(parts, verb, depth))


def _tokens(atom: Any) -> Mapping[Any, Any]:
    if isinstance(atom, complex):
        return dict(enumerate(coordinate(atom)[:2]))  # type: ignore[index]
    if type(atom) is not str:
        return {0: atom}
    spaced = _PATH.sub(lambda path: SQUARE_NAME.sub(r" \g<0> ", path[0]), atom)
    tokens = _TOKENS.findall(spaced) or [atom]
    return {n: int(t) if t.removeprefix("-").isdecimal() else t for n, t in enumerate(tokens)}


def _parts_of(container: Any) -> Mapping[Any, Any]:
    if sort_of(container) == SET:
        return dict(enumerate(sorted(container, key=lambda item: in_order(word(item)))))
    return {} if isinstance(container, PlainGame) else fields(container)


def _leaves(parts: Mapping[Any, Any], place: str, depth: int) -> Iterator[Leaf]:
    values = list(parts.values())
    for index, (name, value) in enumerate(parts.items()):
        if sort_of(value) == ATOM:
            run = next((n for n, v in enumerate(values[index:]) if not is_whole(v)), None)
            yield Leaf(f"{place}/{word(name)}", value, len(values) - index if run is None else run)
        elif depth and (place.count("/") == 0 or not isinstance(value, list | dict | set)):
            name = min(name, _LATER) if isinstance(name, int) else word(name)
            yield from _leaves(_parts_of(value), f"{place}/{name}", depth - 1)


def cell_of(board: Board, leaves: Sequence[Leaf], index: int, count: int) -> int | None:
    """The cell that `count` leaves from `index` on name, if they do."""
    value = leaves[index].value
    if isinstance(value, str):
        return cell_at(board, coordinate(value)) if count == 1 else None
    if leaves[index].num_numbers < count:
        return None
    if count == 1:
        return int(value) if 0 <= value < board.num_cells else None
    return cell_at(board, Coordinate(int(value), int(leaves[index + 1].value)))


def parts_of(
    move: Any, board: Board, cell_places: Mapping[str, int]
) -> tuple[list[NamedCell], list[Leaf]]:
    """The cells that it names, and its other leaves."""
    leaves, cells, others, index = leaves_of(move), [], [], 0
    while index < len(leaves):
        place = leaves[index].place
        count = cell_places.get(place) or cell_places.get(_one_step_earlier(place))
        if count and (cell := cell_of(board, leaves, index, count)) is not None:
            cells.append(NamedCell(place, cell))
            index += count
        else:
            others.append(leaves[index])
            index += 1
    return cells, others


@functools.lru_cache(maxsize=4096)
def _one_step_earlier(place: str) -> str:
    """So that a path which is longer than any in the survey is still read as cells."""
    return re.sub(r"/([2-9]|\d\d+)(?=/\d$)", "/1", place)


def chief_cells(cells: Sequence[int]) -> tuple[int, int, int]:
    """The first two and the last, with -1 for none."""
    first, second, third = [*cells[:2], *cells[2:][-1:], -1, -1, -1][:MOST_CELLS_OF_A_MOVE]
    return first, second, third


def order_of(move: Any) -> str:
    """A key for sorting moves. One that refers to the game's own objects is not followed far."""
    return in_order(word(move) if is_a_value(move) else word(move, _LEVELS_OF_A_REFERENCE))


def is_a_value(move: Any) -> bool:
    """Is it hashable, and equal to its like in another copy of the game?"""
    if isinstance(move, tuple | frozenset):
        return all(map(is_a_value, move))
    kind = type(move)
    if kind.__eq__ is object.__eq__ or kind.__hash__ is None:
        return is_fixed(move)
    return all(map(is_a_value, fields(move).values()))
