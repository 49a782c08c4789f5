"""Brings a board that is kept as the mover sees it back to one side.

A move changes little. So where a board seems to change all over as the turn passes, it has been
turned or its sides' signs have been swapped, and the way that undoes most of the change is right.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from paxzero.picture.position import Cell, Layers

_MOST_PAIRS = 200


class Reflection(NamedTuple):
    """One of the eight symmetries of a square, for cells between `low` and `high`."""

    flips_rows: bool = False
    flips_columns: bool = False
    transposes: bool = False

    def of(self, cell: Cell, low: Cell, high: Cell) -> Cell:
        row = low[0] + high[0] - cell[0] if self.flips_rows else cell[0]
        column = low[1] + high[1] - cell[1] if self.flips_columns else cell[1]
        return (column, row) if self.transposes else (row, column)


REFLECTIONS = [
    Reflection(rows, columns, transposes)
    for transposes, columns, rows in itertools.product((False, True), repeat=3)
]


class Turning(NamedTuple):
    """From one seat's view to the first's. What is not listed stays as it is."""

    cells: dict[Cell, Cell]
    values: dict[str, dict[Any, Any]]  # by layer

    def applied_to(self, layers: Layers) -> Layers:
        if not self.cells:
            return layers
        return {
            name: {
                self.cells.get(cell, cell): table.get(value, value) for cell, value in layer.items()
            }
            for name, layer in layers.items()
            for table in [self.values.get(name, {})]
        }


UNTURNED = Turning({}, {})


def find_turnings(
    games: Sequence[Sequence[tuple[int, Layers]]], cells: Sequence[Cell], num_players: int
) -> list[Turning]:
    """For each seat. The `games` have each unfinished position's player and layers."""
    turnings = [UNTURNED]
    neighbours = [pair for game in games for pair in itertools.pairwise(game)]
    neighbours += [(after, before) for before, after in neighbours]
    for seat in range(1, num_players):
        pairs = [(own, known) for (mover, own), known in neighbours if mover == seat > known[0]]
        pairs = pairs[:: 1 + len(pairs) // _MOST_PAIRS]
        aligned = [(own, turnings[other].applied_to(layers)) for own, (other, layers) in pairs]
        turnings.append(_best_turning(aligned, cells))
    return turnings


def bounds(cells: Sequence[Cell]) -> tuple[Cell, Cell]:
    """The lowest row and column, and the highest."""
    rows, columns = zip(*cells, strict=True)
    return (min(rows), min(columns)), (max(rows), max(columns))


def count_changes(before: Layers, after: Layers) -> int:
    return len(changed_cells(before, after))


def changed_cells(before: Layers, after: Layers) -> set[Cell]:
    return {cell for name in before for cell, _ in before[name].items() ^ after[name].items()}


def _best_turning(pairs: list[tuple[Layers, Layers]], cells: Sequence[Cell]) -> Turning:
    """Each pair has a position in the seat's view, and its neighbour in the first seat's."""
    best, fewest = UNTURNED, sum(itertools.starmap(count_changes, pairs)) / 2
    low, high = bounds(cells)
    for reflection in REFLECTIONS if pairs else ():
        moved = {cell: reflection.of(cell, low, high) for cell in cells}
        if set(moved.values()) == set(cells):
            turning = Turning(moved, {name: _partners(pairs, name, moved) for name in pairs[0][0]})
            changes = sum(count_changes(turning.applied_to(own), other) for own, other in pairs)
            best, fewest = (turning, changes) if changes < fewest else (best, fewest)
    return best


def _partners(pairs: list[tuple[Layers, Layers]], name: str, moved: dict[Cell, Cell]) -> dict:
    """What each value mostly is in the other view. Signs that swap do so for rare values too."""
    seen = Counter(
        (value, other[name].get(moved.get(cell, cell)))
        for own, other in pairs
        for cell, value in own[name].items()
    )
    totals = Counter(value for value, _ in seen.elements())
    table: dict[Any, Any] = {}
    for (value, partner), count in seen.most_common():
        if 2 * count > totals[value] and partner is not None and partner not in table.values():
            table[value] = partner
    if table.get(1) == -1 and all(type(v) in (int, float) and p == -v for v, p in table.items()):
        return {value: -value for value in range(-99, 100)}
    return table
