"""Decides how to read each place in a game's object, from the values that it took."""

import enum
import itertools
import statistics
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from paxzero.game.natural import find_board
from paxzero.game.natural.cells import Coordinate, cell_at
from paxzero.game.natural.encoding import EVERY, OUTCOMES, PENDING_MOVE, Board, Reading
from paxzero.game.natural.history import History, Path, Seen, are_equal, in_fields
from paxzero.game.natural.reader import COUNT, ORDER, SORTED, digest
from paxzero.game.natural.values import (
    ATOM,
    MAPPING,
    OBJECT,
    SEQUENCE,
    SET,
    fields,
    is_fixed,
    is_number,
    is_whole,
    items,
    sort_of,
    word,
)
from paxzero.game.plain.cloning import clone
from paxzero.game.plain_game import PlainGame

IGNORED, WORD, NUMBER = Reading("ignored"), Reading("word"), Reading("number")
_DEEPEST = 8
_MOST_KINDS_ON_A_CELL, _MOST_KINDS, _MOST_KEYS = 16, 128, 512
_SHORT_WORD, _LONG_WORD = 60, 2000  # letters
_SHORTEST_LOG, _ENTRIES_A_MOVE = 8, 0.2
_SHORT_LIST = 6
_A_HASH = 2**24

Experiment = Callable[[Path, Callable[[Any], None]], bool]
"""Do games go differently if the function changes the values at the path before each move?"""


class _Where(NamedTuple):
    """What lies between the game and a place."""

    is_on_a_cell: bool = False
    is_in_a_heap: bool = False  # among items that are added up
    references: int = 0  # objects on the way that have their own place elsewhere


class ReadingFinder:
    """`depths` gives, for a sample, the fewest steps from the game to each object, by its id."""

    def __init__(
        self,
        board: Board,
        num_players: int,
        matters: Experiment,
        depths: Callable[[int], Mapping[int, int]],
    ) -> None:
        self._board, self._num_players = board, num_players
        self._matters, self._depths = matters, depths

    def of_the_game(self, root: History, grid: Path | None = None) -> Reading:
        """`root` has the game's attributes. What only repeats the `grid` would hide symmetries."""
        parts = {name: self._of(root.field(name), _Where()) for name in sorted(root.field_names)}
        for name, part in parts.items():
            if (
                grid
                and part.how == "each"
                and find_board.counts_the_lines(root.field(name), root, grid)
            ):
                parts[name] = IGNORED
        return Reading("fields", parts)

    def _of(self, history: History, where: _Where) -> Reading:
        if not history.seen:
            return WORD
        if len(history.path) > _DEEPEST or isinstance(history.seen[0].value, PlainGame):
            return IGNORED
        if history.sort != ATOM and (where.references or self._is_a_reference(history)):
            is_fixed_data = all(map(is_fixed, history.values[:20]))
            if not is_fixed_data and (history.sort != OBJECT or where.references > 1):
                return IGNORED
            where = where._replace(references=where.references + (not is_fixed_data))
        is_lone = not where.is_on_a_cell and not where.is_in_a_heap
        if is_lone and history.is_constant():
            return _constant(history.seen[0].value)
        if not history.values:
            return WORD
        if reading := self._on_the_board(history, where):
            return reading
        if history.sort == ATOM:
            return self._of_atoms(history, where)
        if where.is_on_a_cell and len(history.games_by_word) <= _MOST_KINDS_ON_A_CELL:
            return WORD
        if history.sort == OBJECT or self._is_a_record(history):
            return self._of_records(history, where)
        return self._of_containers(history, where)

    def _is_a_reference(self, history: History) -> bool:
        """To an object that is nearer to the game by another way, such as a piece's owner."""
        some = history.some[:: len(history.some) // 8 + 1]
        depth = len(history.path)
        return all(self._depths(s.sample).get(id(s.value), depth) < depth for s in some)

    def _on_the_board(self, history: History, where: _Where) -> Reading | None:
        board = self._board
        if not board.num_cells:
            return None
        if cells := self._cells(find_board.coordinates_in(history, self._num_players)):
            return Reading("cell", is_between_cells=find_board.is_between_cells(board, cells))
        if where.is_on_a_cell or where.is_in_a_heap or history.path[0] in (PENDING_MOVE, OUTCOMES):
            return None
        inside = where._replace(is_on_a_cell=True)
        if cells := self._cells(find_board.keys_as_coordinates(history)):
            part, is_between = self._of(history.inner(), inside), find_board.is_between_cells
            return Reading("map", {EVERY: part}, is_between_cells=is_between(board, cells))
        rows, columns = find_board.grid_shape(history, self._num_players) or (0, 0)
        if board.rows - rows in (0, 1) and board.columns - columns in (0, 1):
            cells_history = History(history.path, history.inner().inner().seen)
            cells_history.path = (*history.path, EVERY, EVERY)
            is_smaller = (rows + 1, columns + 1) == (board.rows, board.columns)
            part = self._of(cells_history, inside)
            return Reading("grid", {EVERY: part}, is_between_cells=is_smaller)
        is_flat = history.sort == SEQUENCE or all(type(each) is str for each in history.values)
        if is_flat and history.lengths == {board.num_cells}:
            return Reading("cells", {EVERY: self._of(history.inner(), inside)})
        if history.sort == ATOM and find_board.holds_bits(history):
            return Reading("bits") if max(history.values) < 1 << board.num_cells else None
        return None

    def _cells(self, places: list[Coordinate]) -> set[int]:
        """Those that they name, if nearly all of them name one."""
        cells = [cell_at(self._board, place) for place in places]
        is_inside = 10 * cells.count(None) <= len(cells)
        return {cell for cell in cells if cell is not None} if is_inside else set()

    def _of_atoms(self, history: History, where: _Where) -> Reading:
        values, count = history.values, len(history.games_by_word)
        if all(type(each) is str for each in values) and count > _MOST_KINDS:
            if len(history.lengths) == 1 and history.is_open:
                return Reading("each", {EVERY: WORD})
            return IGNORED if history.is_open else WORD
        numbers = [each for each in values if is_number(each) and not isinstance(each, enum.Enum)]
        if 2 * len(numbers) < len(values):
            return IGNORED if history.is_open else WORD
        lowest, highest = float(min(numbers)), float(max(numbers))
        if max(-lowest, highest) >= _A_HASH or (where.references and count > self._num_players + 2):
            return IGNORED
        if not all(float(each).is_integer() for each in numbers):
            return WORD if count <= self._num_players + 2 else NUMBER
        if where.is_on_a_cell:
            return WORD if max(-lowest, highest) <= 12 and count <= 13 else NUMBER
        if where.is_in_a_heap:
            return WORD if count <= _MOST_KINDS else NUMBER
        may_be_a_player = lowest >= -1 and highest <= self._num_players and self._num_players > 1
        if may_be_a_player and not all(type(each) is bool for each in numbers):
            return WORD
        return WORD if _are_labels(history, highest - lowest) else NUMBER

    def _is_a_record(self, history: History) -> bool:
        """A tuple or a dict whose entries are of different kinds, as an object's attributes are."""
        if history.sort == SET or max(history.lengths) > 20:
            return False
        is_a_tuple = isinstance(history.values[0], tuple)
        if history.sort == SEQUENCE and (history.path[-1] in (EVERY, PENDING_MOVE)) and is_a_tuple:
            return len(history.lengths) == 1 or history.path[-1] == PENDING_MOVE
        if len(history.lengths) > 1 and not is_a_tuple:
            return False
        kinds = {
            frozenset(type(each).__name__ for each in history.field(name).values)
            for name in history.field_names
        }
        return len(kinds - {frozenset()}) > 1 and not frozenset.intersection(*kinds - {frozenset()})

    def _of_records(self, history: History, where: _Where) -> Reading:
        at = self._place_fields(history) if where.is_in_a_heap and not where.is_on_a_cell else ()
        inside = where._replace(is_on_a_cell=True) if at else where
        names = sorted(set(history.field_names) - set(at))
        parts = {name: self._of(history.field(name), inside) for name in names}
        if at:
            cells = self._cells(self._places(history, at))
            between = find_board.is_between_cells(self._board, cells)
            return Reading("fields", parts, at=at, is_between_cells=between)
        is_data = all(map(_is_data, parts.values()))
        is_a_thing = where.is_in_a_heap or is_fixed(history.values[0])
        has_few = is_data and is_a_thing and len(history.games_by_word) <= _MOST_KINDS
        return Reading("fields", parts, is_also_a_word=has_few and not where.is_on_a_cell)

    def _place_fields(self, history: History) -> tuple[str, ...]:
        """The field, or the two in a row, that say on which cell a thing stands."""
        names = history.field_names if self._board.num_cells else []
        for at in [*zip(names), *itertools.pairwise(names)]:
            cells = self._cells(self._places(history, at))
            if find_board.is_spread(self._board, cells):
                return at
        return ()

    def _places(self, history: History, at: tuple[str, ...]) -> list[Coordinate]:
        if len(at) == 1:
            return find_board.coordinates_in(history.field(at[0]), self._num_players)
        named = ({word(name): each for name, each in in_fields(value)} for value in history.values)
        pairs: list[Any] = [[each.get(name) for name in at] for each in named]
        places = [Coordinate(int(a), int(b)) for a, b in pairs if is_whole(a) and is_whole(b)]
        return places if 2 * len(places) > len(pairs) else []

    def _of_containers(self, history: History, where: _Where) -> Reading:
        if history.path[0] != OUTCOMES and _only_grows(history) and self._is_a_log(history):
            return IGNORED
        heap = where._replace(is_in_a_heap=True)
        if history.sort == MAPPING:
            keys = set(itertools.chain.from_iterable(history.values))
            are_simple = all(sort_of(key) == ATOM for key in keys) or not self._board.num_cells
            if len(keys) <= _MOST_KEYS and are_simple:
                return self._of_each(history, where)
            pairs = history.inner(lambda value: ((None, pair) for pair in value.items()))
            pair = self._of(pairs, heap)
            if len(keys) <= _MOST_KEYS and _is_data(pair.parts.get("0", IGNORED)) and not pair.at:
                return self._of_each(history, where)
            return _heap_of(pair, [], where)
        inner = history.inner()
        if history.sort == SEQUENCE and len(history.lengths) == 1:
            has_many_places = max(history.lengths) > max(self._num_players, 4) and (
                self._place_fields(inner) or self._cells(find_board.coordinates_in(inner, 0))
            )
            if not has_many_places or where.is_on_a_cell:
                return self._of_each(history, where)
            parts = [EVERY, *self._slots(history, where)]
            return Reading("items", dict.fromkeys(parts, self._of(inner, heap)))
        item = self._of(inner, heap)
        if history.sort == SET and len(history.lengths) == 1 and item.how == "cell":
            return self._of_records(history, where)  # such as the two ends of an edge
        return _heap_of(item, self._slots(history, where), where)

    def _of_each(self, history: History, where: _Where) -> Reading:
        return Reading("each", {EVERY: self._of(history.inner(), where)})

    def _is_a_log(self, history: History) -> bool:
        """One that the rules never look at, or whose entries are whole positions."""
        final = History(history.path, [max(history.some, key=lambda each: len(each.value))])
        entries = final.inner(lambda value: enumerate(value)).values
        are_long = statistics.mean(len(word(each)) for each in entries[-8:]) > _SHORT_WORD
        is_of_positions = are_long and history.sort != SEQUENCE
        return is_of_positions or not self._matters(history.path, _empty)

    def _slots(self, history: History, where: _Where) -> list[str]:
        """Where a list's order matters: the indexes read by themselves, and ORDER for the rest."""
        if history.sort != SEQUENCE:
            return []
        longest = max(history.lengths)
        if where.is_on_a_cell:
            return [*["-1", "-2"][: max(longest - 1, 1)], ORDER]
        is_of_a_move = history.path[0] in (PENDING_MOVE, OUTCOMES)
        can_be_tried = isinstance(history.values[0], list | deque) and not is_of_a_move
        if can_be_tried and not self._matters(history.path, _rotate):
            return []
        if longest <= _SHORT_LIST:
            return [*map(str, range(longest)), "-1", ORDER]
        return ["-1", "-2", "-3"] if is_of_a_move else ["0", "1", "2", "3", "-1", "-2", ORDER]


def _heap_of(item: Reading, slots: list[str], where: _Where) -> Reading:
    """Sums alone would not show which card is in which meld, or which unit has which wound."""
    is_one_fact = item.how in ("word", "ignored") or item.is_also_a_word
    if not (slots or is_one_fact or where.is_on_a_cell or _names_a_cell(item)):
        slots = [SORTED]
    return Reading("items", {COUNT: IGNORED, **dict.fromkeys([EVERY, *slots], item)})


def _names_a_cell(reading: Reading) -> bool:
    is_placed = reading.how == "cell" or bool(reading.at)
    return is_placed or any(map(_names_a_cell, reading.parts.values()))


def _is_data(reading: Reading) -> bool:
    """Is it a word, a number, or a record of those?"""
    if reading.how == "fields":
        return not reading.at and all(map(_is_data, reading.parts.values()))
    return reading.how in ("word", "number", "constant")


def _constant(value: Any) -> Reading:
    """A count that random play never raises, as a hard-won score, still gets its input."""
    if is_number(value) and not value:
        return NUMBER
    size = len(word(value))
    is_quick_to_check = size <= _LONG_WORD and are_equal(value, clone(value, {}))
    return (
        Reading("constant", usual=digest(value))
        if is_quick_to_check or size <= _SHORT_WORD
        else IGNORED
    )


def _are_labels(history: History, span: float) -> bool:
    """Do the numbers jump about, as those of cards or dice do, and not rise and fall?"""
    steps = [
        abs(float(b) - float(a)) for a, b in history.changes() if is_number(a) and is_number(b)
    ]
    count = len(history.games_by_word)
    return 8 < count <= _MOST_KINDS and bool(steps) and statistics.median(steps) > span / 5


def _only_grows(history: History) -> bool:
    if max(history.lengths) < _SHORTEST_LOG:
        return False
    latest: dict[Any, Seen] = {}
    growth = moves = 0
    for seen in (each for each in history.some if sort_of(each.value) == history.sort):
        before = latest.get((seen.game, seen.trail), seen)
        latest[seen.game, seen.trail] = seen
        if len(seen.value) < len(before.value):
            return False
        growth, moves = (
            growth + len(seen.value) - len(before.value),
            moves + seen.sample - before.sample,
        )
    return growth >= _ENTRIES_A_MOVE * moves / 4 and growth > 0


def _empty(container: Any) -> None:
    container.clear()


def _rotate(sequence: Any) -> None:
    if sequence:
        sequence.insert(0, sequence.pop())


def depths_of(named: Mapping[str, Any], shared: Mapping[int, object]) -> dict[int, int]:
    """The fewest steps from the game to each object that can change, by its id."""
    depths, layer = dict[int, int](), list(named.values())
    for depth in range(1, _DEEPEST):
        own = [v for v in layer if sort_of(v) != ATOM and id(v) not in shared and not is_fixed(v)]
        new = {id(value): value for value in own if id(value) not in depths}
        depths |= dict.fromkeys(new, depth)
        layer = [
            each
            for value in new.values()
            if not hasattr(value, "dtype")
            for each in (items(value) if sort_of(value) == SET else fields(value).values())
        ]
    return depths
