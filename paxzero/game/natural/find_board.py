"""Finds the board in a game's object, and the parts of its moves that name cells."""

import dataclasses
import itertools
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from paxzero.game.natural.cells import MOST_CELLS, Coordinate, cell_at, coordinate
from paxzero.game.natural.encoding import EVERY, OUTCOMES, PENDING_MOVE, Board
from paxzero.game.natural.history import History, Path, in_fields, values_at
from paxzero.game.natural.move_parts import Leaf, cell_of, leaves_of
from paxzero.game.natural.random_play import Sample
from paxzero.game.natural.values import (
    ATOM,
    MAPPING,
    OBJECT,
    SEQUENCE,
    SET,
    fields,
    is_whole,
    items,
    sort_of,
    word,
)

_SHORTEST_SIDE, _FEWEST_CELLS = 3, 6
_DEEPEST = 5
_NEARLY_ALL = 0.95
_MOVES_COMPARED = 250
_OFTEN_CHANGED = 0.4  # the share of the moves that change a cell which they name
_WIDE_SPREAD = 0.7  # the share of the rows and of the columns over which named cells lie
_AXIS = re.compile(r"_?([a-z]|row|col|column|file|rank)", re.IGNORECASE)
_NO_PLACE = re.compile(r"dice|roll|score|count|points|size|shape|direction", re.IGNORECASE)
_A_PLACE = re.compile(r"pos|loc|cell|square|coord|place|last", re.IGNORECASE)
_FOUR = frozenset({(0, 1), (0, -1), (1, 0), (-1, 0)})
_SIX = _FOUR | {(1, -1), (-1, 1)}
_NEIGHBOURS = (_FOUR, _SIX, _SIX | {(1, 1), (-1, -1)})
_RANKS = {"grid": 3, "map": 3, "cells": 2, "bits": 2, "cell": 1}


class Candidate(NamedTuple):
    """A place in the object that may be the board, or on it."""

    path: Path
    how: str  # "grid", "cells", "bits", "map" or "cell", as for a `Reading`
    shape: tuple[int, int] = (0, 0)  # of the first three
    coordinates: frozenset[Coordinate] = frozenset()  # of the last two
    is_constant: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape) or len(self.coordinates)


class FoundBoard(NamedTuple):
    board: Board
    cell_places: dict[str, int]
    places_between_cells: tuple[str, ...]
    grid: Path | None = None  # where the board is, if it is rows of cells


def grid_shape(history: History, num_players: int) -> tuple[int, int] | None:
    """Of rows of cells, which may differ in length. A row for each player is no board."""
    if history.sort != SEQUENCE or len(history.lengths) > 1:
        return None
    (rows,), inner = (
        history.lengths,
        [row for value in history.values[:200] for row in items(value)],
    )
    if not inner or not all(sort_of(row) == SEQUENCE or type(row) is str for row in inner):
        return None
    columns = max(map(len, inner))
    is_by_player = rows == num_players and {rows} != set(map(len, inner))
    are_names = type(inner[0]) is str and (columns < rows / 2 or len(set(map(len, inner))) > 1)
    are_places = columns == 3 and all(map(coordinate, inner))
    is_board = min(rows, columns) >= _SHORTEST_SIDE and rows * columns <= MOST_CELLS
    return (rows, columns) if is_board and not (is_by_player or are_names or are_places) else None


def coordinates_in(history: History, num_players: int) -> list[Coordinate]:
    """Its values as coordinates, if that is what they are. Two scores or two dice are not."""
    name = next(step for step in reversed(history.path) if step != EVERY)
    if not history.values or name == OUTCOMES or _NO_PLACE.search(name):
        return []
    first = history.values[0]
    if sort_of(first) == OBJECT and not all(map(_AXIS.fullmatch, fields(first))):
        return []
    is_by_player = sort_of(first) == SEQUENCE and len(first) == num_players
    if is_by_player and not isinstance(first, tuple) and history.path[-1] != EVERY:
        return list(filter(None, map(coordinate, history.values))) if _A_PLACE.search(name) else []
    return _nearly_all(history.values) if coordinate(first) else []


def keys_as_coordinates(history: History) -> list[Coordinate]:
    """Of a dict, if that is what they are."""
    if history.sort != MAPPING:
        return []
    return _nearly_all(list(set(itertools.chain.from_iterable(history.values))))


def _nearly_all(values: Sequence[Any]) -> list[Coordinate]:
    found = list(filter(None, map(coordinate, values)))
    return found if len(found) >= _NEARLY_ALL * len(values) else []


def holds_bits(history: History) -> bool:
    """Is it an integer of which a move changes only a few bits, and those far apart?"""
    if not history.values or not all(is_whole(each) and each >= 0 for each in history.values):
        return False
    changes = [(int(before), int(after)) for before, after in history.changes()]
    flips = sorted((before ^ after).bit_count() for before, after in changes)
    if not changes or max(history.values) < 2**8:
        return False
    if max(history.values) >= 2**24:
        return statistics.median(flips) <= 10
    steps = statistics.median(abs(after - before) for before, after in changes)
    return flips[len(flips) * 9 // 10] <= 2 and steps >= 8


def _candidates(history: History, num_players: int, sizes: set[int]) -> Iterator[Candidate]:
    """`sizes` are the constants that may be the numbers of rows and columns."""
    path, values = history.path, history.values
    if not values or len(path) > _DEEPEST or path[:1] in ((PENDING_MOVE,), (OUTCOMES,)):
        return
    if shape := grid_shape(history, num_players):
        yield Candidate(path, "grid", shape, is_constant=history.is_constant())
    elif keys := keys_as_coordinates(history):
        yield Candidate(path, "map", (0, 0), frozenset(keys), history.is_constant())
    elif places := coordinates_in(history, num_players) or list(
        filter(None, map(_place_of, values))
    ):
        yield Candidate(path, "cell", (0, 0), frozenset(places))
    elif history.sort == ATOM and holds_bits(history):
        side = math.isqrt(int(max(values)).bit_length() - 1) + 1
        yield Candidate(path, "bits", (side, side))
    elif shape := _shape_of_a_flat_board(history, sizes):
        yield Candidate(path, "cells", shape, is_constant=history.is_constant())
    elif history.sort == OBJECT or (history.sort == MAPPING and len(history.field_names) < 20):
        for name in history.field_names:
            yield from _candidates(history.field(name), num_players, sizes)
    elif history.sort != ATOM and not _is_a_log(history):
        few = History(path, history.some[:: len(history.some) // 200 + 1])
        yield from _candidates(few.inner(), num_players, sizes)


def _place_of(thing: Any) -> Coordinate | None:
    """Of an object that has, among others, two attributes such as `x` and `y`."""
    named = fields(thing).items() if sort_of(thing) == OBJECT else ()
    numbers = [value for name, value in named if _AXIS.fullmatch(name) and is_whole(value)]
    return Coordinate(*numbers) if len(numbers) == 2 else None


def counts_the_lines(history: History, root: History, grid: Path) -> bool:
    """Has it a number for each column or row, which follows from the empty cells there?"""
    if history.sort != SEQUENCE or not all(map(is_whole, items(history.values[0]))):
        return False
    rows_of = {s.sample: values_at(root.seen[s.sample].value, grid) for s in history.some[::4]}
    grids = {n: [list(map(word, row)) for row in found[0]] for n, found in rows_of.items() if found}
    cells = [cell for rows in list(grids.values())[:1] for row in rows for cell in row]
    empty = max(sorted(set(cells)), key=cells.count, default="")
    for lines_of in (lambda rows: list(zip(*rows, strict=False)), list):
        pairs = {
            (line and line.count(empty), number)
            for _, sample, _, numbers in history.some
            if sample in grids
            for line, number in itertools.zip_longest(lines_of(grids[sample]), items(numbers))
        }
        if len(pairs) == len(dict(pairs)) > 2 and not any(None in pair for pair in pairs):
            return True
    return False


def _is_a_log(history: History) -> bool:
    return history.sort == SEQUENCE and max(history.lengths) > 20 and len(history.lengths) > 15


def _shape_of_a_flat_board(history: History, sizes: set[int]) -> tuple[int, int] | None:
    is_text = all(type(value) is str for value in history.values)
    if not (history.sort == SEQUENCE or is_text) or len(history.lengths) > 1:
        return None
    (size,) = history.lengths
    if size > MOST_CELLS or any(map(coordinate, items(history.values[0]))):
        return None
    for rows in [*sorted(n for n in sizes if size // n in sizes), math.isqrt(size)]:
        is_square = rows**2 == size
        if rows >= _SHORTEST_SIDE and size % rows == 0 and (is_square or size // rows in sizes):
            return (rows, size // rows) if size // rows >= _SHORTEST_SIDE else None
    return None


def find_board(
    root: History, samples: Sequence[Sample], num_players: int, constants: Iterable[object]
) -> FoundBoard:
    """The largest container of cells that changes, or else the box round the coordinates in use.

    `constants` are those of the rules' module, which may give sizes and six directions.
    """
    in_the_game = list(next(s for s in samples if s.moves).named.values())
    constants = [*constants, *in_the_game]
    sizes = {each for each in constants if type(each) is int and _SHORTEST_SIDE <= each <= 32}
    found = [
        candidate
        for name in root.field_names
        for candidate in _candidates(root.field(name), num_players, sizes)
        if candidate.size >= _FEWEST_CELLS
    ]
    found.sort(key=lambda c: (_RANKS[c.how] * (not c.is_constant), c.size), reverse=True)
    for main in found[:3]:
        alike = [c for c in found if (c.shape == main.shape or c.how == main.how == "bits")]
        boards = _boards_with_shape(main) if main.shape[0] else _boards_round(main, alike)
        moves = _MoveEvidence(samples, alike, main.how in ("cells", "bits"))
        scored = [(moves.cell_places(board), board) for board in boards]
        if not scored:
            continue
        (_, places, between), board = max(scored, key=lambda pair: pair[0][0])
        is_shared = EVERY not in main.path and main.how != "cell" and not main.is_constant
        if places or is_shared or (main.how == "cell" and main.size >= 0.7 * board.num_cells > 24):
            is_hexagonal = _is_a_hexagon(board) or _name_six_directions(in_the_game, constants)
            keeps_holes = is_hexagonal or any(c.is_constant for c in alike) or _is_dense(root, main)
            holes = board.holes if keeps_holes else ()
            board = dataclasses.replace(
                board,
                is_hexagonal=is_hexagonal,
                holes=holes,
                has_named_cells=moves.use_names(places),
            )
            return FoundBoard(board, places, between, main.path if main.how == "grid" else None)
    return FoundBoard(Board(), {}, ())


def _is_dense(root: History, main: Candidate) -> bool:
    """Has the dict a key for every cell, empty or not?"""
    last = values_at(root.seen[-1].value, main.path)
    return main.how == "map" and any(len(each or ()) == main.size for each in last)


def _boards_with_shape(main: Candidate) -> list[Board]:
    """With each way in which moves may name its cells, the usual one first."""
    ways = itertools.product(((0, 0), (1, 1)), (False, True), (True, False))
    return [
        Board(*main.shape, origin, is_swapped, counts_upwards=upwards)
        for origin, is_swapped, upwards in ways
    ]


def _boards_round(main: Candidate, alike: Sequence[Candidate]) -> list[Board]:
    box, places = _box(main.coordinates), set(main.coordinates)
    are_names = any(place.is_a_name for place in places)
    for other in alike:
        if max(abs(a - b) for a, b in zip(box, _box(other.coordinates), strict=True)) <= 2:
            places |= other.coordinates
    top, left, bottom, right = _box(places)
    top, left = (0, 0) if are_names else (top, left)
    rows, columns = bottom - top + 1, right - left + 1
    is_too_empty = len(places) < rows * columns / (3 if are_names else 8)
    if min(rows, columns) < _SHORTEST_SIDE or rows * columns > MOST_CELLS or is_too_empty:
        return []
    board = Board(rows, columns, (top, left), counts_upwards=are_names)
    holes = set(range(board.num_cells)) - {cell_at(board, place) for place in places}
    return [dataclasses.replace(board, holes=tuple(sorted(holes)))]


def _box(places: Iterable[Coordinate]) -> tuple[int, int, int, int]:
    firsts, seconds, _ = zip(*places, strict=True)
    return min(firsts), min(seconds), max(firsts), max(seconds)


def _name_six_directions(in_the_game: Iterable[Any], constants: Iterable[Any]) -> bool:
    """And not also four or eight, as rules for both kinds of board do. The game's own decide."""
    for values in (in_the_game, constants):
        if tables := {steps for steps in map(_steps, values) if steps in _NEIGHBOURS}:
            return tables == {_SIX}
    return False


def _steps(value: Any) -> frozenset[Any]:
    if sort_of(value) not in (SEQUENCE, SET, MAPPING) or len(value) not in (4, 6, 8):
        return frozenset()
    return frozenset(step and step[:2] for step in (coordinate(v) for _, v in in_fields(value)))


def _is_a_hexagon(board: Board) -> bool:
    """In axial coordinates, which leave out two opposite corners of the box."""
    side = board.rows // 2
    corners = [
        c for c in range(board.num_cells) if abs(sum(divmod(c, board.rows)) - 2 * side) > side
    ]
    return board.rows == board.columns and list(board.holes) == corners


class _MoveEvidence:
    """A move names a cell if it often changes that cell, or if its numbers cover the board."""

    def __init__(
        self, samples: Sequence[Sample], holders: Sequence[Candidate], is_flat: bool
    ) -> None:
        choices = [sample for sample in samples if sample.moves]
        steps = [(a, b) for a, b in itertools.pairwise(choices) if a.game == b.game]
        steps = steps[:: len(steps) // _MOVES_COMPARED + 1]
        holders = [holder for holder in holders if not holder.is_constant]
        self._played = [
            (leaves_of(a.move), {place for place, _ in _marks(a, holders) ^ _marks(b, holders)})
            for a, b in steps
        ]
        legal = {word(move): move for a, _ in steps for move in a.moves[:: len(a.moves) // 16 + 1]}
        self._legal = [*map(leaves_of, legal.values()), *(leaves for leaves, _ in self._played)]
        self._counts = (3, 2, 1) if is_flat else (3, 2)

    def cell_places(self, board: Board) -> tuple[float, dict[str, int], tuple[str, ...]]:
        """How many played moves changed a cell that they named, and the places that name cells."""
        named, hits, covers = defaultdict(list), defaultdict(list), {}
        for leaves in self._legal:
            for index, way in self._ways(leaves):
                named[way].append(cell_of(board, leaves, index, way[1]))
                covers[way] = {leaf.place for leaf in leaves[index : index + way[1]]}
        for leaves, changed in self._played:
            touched = {c if isinstance(c, int) else cell_at(board, c) for c in changed} - {None}
            for index, way in self._ways(leaves):
                hits[way].append(cell_of(board, leaves, index, way[1]) in touched)
        places, between, taken, total = {}, [], set[str](), 0
        shares = {way: sum(hits[way]) / (len(hits[way]) + 1) for way in named}
        for way in sorted(named, key=lambda way: (-round(shares[way], 1), -way[1], way[0])):
            cells = {cell for cell in named[way] if cell is not None}
            is_inside = named[way].count(None) <= (1 - _NEARLY_ALL) * len(named[way])
            is_likely = shares[way] >= _OFTEN_CHANGED or is_spread(board, cells)
            if is_inside and is_likely and not taken & covers[way]:
                places[way[0]], total = way[1], total + sum(hits[way])
                taken |= covers[way]
                between += [way[0]] * is_between_cells(board, cells)
        return total, dict(sorted(places.items())), tuple(sorted(between))

    def use_names(self, places: Iterable[str]) -> bool:
        """Do the moves write the cells at these places as in "a1"?"""
        leaves = itertools.chain.from_iterable(self._legal)
        return any(leaf.place in places and isinstance(leaf.value, str) for leaf in leaves)

    def _ways(self, leaves: Sequence[Leaf]) -> Iterator[tuple[int, tuple[str, int]]]:
        """Each leaf's index, with a place and a count of leaves that may name a cell."""
        for index, (place, value, num_numbers) in enumerate(leaves):
            if isinstance(value, str) and coordinate(value):
                yield index, (place, 1)
            for count in self._counts:
                is_cubic = num_numbers >= 3 and not sum(each.value for each in leaves[index:][:3])
                if num_numbers >= count and (count < 3 or (is_cubic and num_numbers % 3 == 0)):
                    yield index, (place, count)


def is_spread(board: Board, cells: set[int]) -> bool:
    """Over most of the board?"""
    if len(cells) < _FEWEST_CELLS:
        return False
    rows, columns = zip(*(divmod(cell, board.columns) for cell in cells), strict=True)
    spans = (
        (max(rows) - min(rows) + 1) / board.rows,
        (max(columns) - min(columns) + 1) / board.columns,
    )
    return min(spans) > _WIDE_SPREAD


def is_between_cells(board: Board, cells: set[int]) -> bool:
    """Do they fill a box with a row and a column fewer than the board, as crossings do?"""
    if 2 * len(cells) < (board.rows - 1) * (board.columns - 1) or not cells:
        return False
    places = [Coordinate(*divmod(cell, board.columns)) for cell in cells]
    return _box(places) == (0, 0, board.rows - 2, board.columns - 2)


def _marks(sample: Sample, holders: Sequence[Candidate]) -> set[tuple[Any, str]]:
    """What stands where, by a cell's number or its coordinate."""
    marks = set[tuple[Any, str]]()
    for path, how, (_, columns), *_ in holders:
        for index, value in enumerate(values_at(sample.named, path)):
            pairs: Iterable[tuple[Any, Any]] = ()
            if how == "grid":
                rows = in_fields(value)
                pairs = ((r * columns + c, each) for r, row in rows for c, each in in_fields(row))
            elif how == "bits" and is_whole(value):
                pairs = ((bit, path) for bit in range(int(value).bit_length()) if value >> bit & 1)
            elif how == "cells":
                pairs = in_fields(value)
            elif how == "map":
                pairs = ((coordinate(key), each) for key, each in in_fields(value))
            elif how == "cell":
                pairs, index = [(coordinate(value) or _place_of(value), path)], 0
            marks |= {(place, f"{index}{word(each)}") for place, each in pairs}
    return marks
