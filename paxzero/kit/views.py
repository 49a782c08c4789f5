"""The picture of a position as plain data, and helpers to build one. Nothing here needs NumPy."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

View = dict[str, Any]
"""Shapes in units of one cell, with y going down. Each x and y is a centre. Any key may be missing.

style        the look: stones, discs, squares, marks, hexagons, rack, pits, tiles, points or paper
sides        what to call each player. A side that is named after a colour is drawn in it.
box          [left, top, width, height] of the board; by default, a margin round its shapes
cells        {x, y}, and perhaps a `width` and `height`, a `name` and what is on it (see below).
             The ground may have a `level`, a `shade` from 0 to 1, or a player's `territory`. A cell
             may be `is_dark`, `is_last` or `is_marked`. One that `is_gap` is not drawn.
areas        {points}, and perhaps a `player` or `is_dark`: polygons under the cells
lines        {points}, and perhaps a `player`: thin lines under the cells
edges        {points}, and perhaps a `player` or `is_last`: thick lines over the cells, as for walls
labels       {x, y, text}
panels       {label, items}, and perhaps the `player` whose it is. An item is a text, or a dict of
             what is on it, and perhaps its `count` and the `name` by which it is clicked.
targets      {action, clicks}. A click is a place {x, y}, perhaps with a `width` and `height`, or a
             text: the item of that name, or else a button. In place of `clicks` a target may be a
             place itself, with perhaps another that is clicked first as `from`.
seat_on_top  the player for whom the board is turned round
is_long      may a narrow screen stand the board on end?

On a cell or an item: a player's `piece`, or one of some `colour`; a `symbol` in the piece's shape,
such as ♞; a `text` or a number of `seeds`; the face of a `die`; the title of a `card`; `is_dim`.
"""
Grid = Any
"""Numbers by row and column, in lists or in an array."""

_LINE_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def draw_cells(labels: list[str], num_columns: int, marked: int | None) -> list[str]:
    """A line of text for each row of cells, with brackets round the marked one."""
    cells = [f"[{label}]" if i == marked else f" {label} " for i, label in enumerate(labels)]
    return ["".join(cells[i : i + num_columns]) for i in range(0, len(cells), num_columns)]


def grid_view(
    style: str,
    sides: Sequence[str],
    stones: Grid,
    last_cell: int | None,
    names: tuple[Sequence[object], Sequence[object]] = ((), ()),
    slant: float = 0,
) -> View:
    """For `stones` [rows, columns] with 1 and -1, or 1, 2, 3..., and the `names` of both.

    Each cell is the target of the action with its number. `slant` shifts each row to the right.
    """
    grid = _as_lists(stones)
    height = (1 - slant**2) ** 0.5  # of a row, so that all neighbours are 1 apart

    def place(row: float, column: float) -> dict[str, float]:
        return {"x": column + slant * row, "y": height * row}

    indexes = list(itertools.product(range(len(grid)), range(len(grid[0]))))
    places = [place(row, column) for row, column in indexes]
    labels = [{**place(i, -1), "text": str(name)} for i, name in enumerate(names[0])]
    labels += [{**place(-1, i), "text": str(name)} for i, name in enumerate(names[1])]
    left, top = (1.35 if side else 0.7 for side in names)
    view = {
        "style": style,
        "sides": sides,
        "box": [-left, -top, places[-1]["x"] + left + 0.7 + slant / 2, places[-1]["y"] + top + 0.7],
        "cells": [
            {**place(row, column), "piece": _owner(grid[row][column]), "is_last": i == last_cell}
            for i, (row, column) in enumerate(indexes)
        ],
        "targets": [
            {"action": i, **at, "width": 1, "height": height} for i, at in enumerate(places)
        ],
        "lines": [],
        "labels": labels,
    }
    if all(map(len, names)) and all(str(name).isalpha() for name in names[1]):
        view = fill_cells(view, name=[f"{names[1][c]}{names[0][r]}" for r, c in indexes])
    is_dark = [(len(grid) - row + column) % 2 == 1 for row, column in indexes]
    return fill_cells(view, is_dark=is_dark) if style == "squares" else view


def fill_cells(view: View, **columns: Iterable[Any]) -> View:
    """The view with further keys on its cells, each given as one value for each cell."""
    rows = zip(view["cells"], *map(_as_lists, columns.values()), strict=True)
    return view | {"cells": [cell | dict(zip(columns, row, strict=True)) for cell, *row in rows]}


def move_target(view: View, action: Any, *clicks: int | str) -> dict[str, Any]:
    """A target that is clicked in this order. A number is a cell of `view`, and a text a choice."""

    def place(cell: dict[str, Any]) -> dict[str, float]:
        return {key: cell[key] for key in ("x", "y", "width", "height") if key in cell}

    found = [click if isinstance(click, str) else place(view["cells"][click]) for click in clicks]
    return {"action": action, "clicks": found}


def mark_lines(view: View, stones: Grid, length: int) -> View:
    """The view of a grid, with the cells marked on which `length` like `stones` are in a row."""
    grid = _as_lists(stones)
    held = {(r, c): stone for r, row in enumerate(grid) for c, stone in enumerate(row) if stone}
    lines = whole_lines(held, length)
    return mark_cells(view, [row * len(grid[0]) + column for line in lines for row, column in line])


def whole_lines(held: dict[tuple[int, int], Any], length: int) -> list[list[tuple[int, int]]]:
    """The straight runs of cells that hold the same, from what is `held` by row and column."""
    runs = (
        [(row + i * down, column + i * right) for i in range(length)]
        for (row, column), (down, right) in itertools.product(held, _LINE_DIRECTIONS)
    )
    return [run for run in runs if all(held.get(cell) == held[run[0]] for cell in run)]


def mark_cells(view: View, cells: Iterable[Any]) -> View:
    """The view with the cells of these numbers marked. They may be in rows."""
    rows = (row if isinstance(row, list | tuple) else [row] for row in _as_lists(cells))
    marked = set(itertools.chain.from_iterable(rows))
    return fill_cells(view, is_marked=[i in marked for i in range(len(view["cells"]))])


def _as_lists(values: Any) -> list[Any]:
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _owner(stone: float) -> int | None:
    return None if stone == 0 else 1 if stone < 0 else int(stone) - 1
