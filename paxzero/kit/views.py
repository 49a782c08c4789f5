"""Boards as text, and as the browser draws them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paxzero.kit.grids import lines

View = dict[str, Any]
"""Plain shapes, in units of one cell, from the top left.

style    the look: stones, discs, marks, hexagons, rack, pits, tiles or points
sides    what to call each player
box      [x, y, width, height] of all that is drawn
cells    {x, y}, and perhaps a player's `piece`, a `text` or a number of `seeds`; `is_last`,
         `is_marked`, the player whose `territory` it is, or a `shade` from 0 to 1.
         One that `is_gap` is not drawn.
targets  {action, x, y, width, height}, around their centres: where a click makes a move. With
         `from`, {x, y}, that place is clicked first.
lines    {points}, and perhaps the `player` whose edge it is
labels   {x, y, text}
"""


def draw_cells(labels: list[str], num_columns: int, marked: int | None) -> list[str]:
    """A line of text for each row of cells, with brackets round the marked one."""
    cells = [f"[{label}]" if i == marked else f" {label} " for i, label in enumerate(labels)]
    return ["".join(cells[i : i + num_columns]) for i in range(0, len(cells), num_columns)]


def grid_view(
    style: str,
    sides: Sequence[str],
    stones: np.ndarray,
    last_cell: int | None,
    names: tuple[Sequence[object], Sequence[object]] = ((), ()),
    slant: float = 0,
) -> View:
    """For `stones` [rows, columns] with 1 and -1, or 1, 2, 3..., and the `names` of both.

    Each cell is the target of the action with its number. `slant` shifts each row to the right.
    """
    rows, columns = stones.shape
    height = (1 - slant**2) ** 0.5  # of a row, so that all neighbours are 1 apart

    def place(row: float, column: float) -> dict[str, float]:
        return {"x": column + slant * row, "y": height * row}

    places = [place(row, column) for row in range(rows) for column in range(columns)]
    labels = [{**place(i, -1), "text": str(name)} for i, name in enumerate(names[0])]
    labels += [{**place(-1, i), "text": str(name)} for i, name in enumerate(names[1])]
    left, top = (1.35 if side else 0.7 for side in names)
    return {
        "style": style,
        "sides": sides,
        "box": [-left, -top, places[-1]["x"] + left + 0.7 + slant / 2, places[-1]["y"] + top + 0.7],
        "cells": [
            {**at, "piece": _owner(int(stone)), "is_last": cell == last_cell}
            for cell, (at, stone) in enumerate(zip(places, stones.flat, strict=True))
        ],
        "targets": [
            {"action": i, **at, "width": 1, "height": height} for i, at in enumerate(places)
        ],
        "lines": [],
        "labels": labels,
    }


def mark_lines(view: View, stones: np.ndarray, length: int) -> View:
    """The view of a grid, with the cells marked on which `length` like `stones` are in a row."""
    runs = lines(stones.shape, length)
    held = stones.reshape(-1)[runs]
    return mark_cells(view, runs[(held == held[:, :1]).all(1) & (held[:, 0] != 0)])


def mark_cells(view: View, cells: np.ndarray) -> View:
    """The view with the cells of these numbers marked."""
    marked = set(np.ravel(cells).tolist())
    return view | {"cells": [c | {"is_marked": i in marked} for i, c in enumerate(view["cells"])]}


def _owner(stone: int) -> int | None:
    return None if stone == 0 else 1 if stone < 0 else stone - 1
