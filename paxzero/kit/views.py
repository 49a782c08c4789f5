"""Boards as text, and as the browser draws them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

View = dict[str, Any]
"""Plain shapes, in units of one cell, from the top left.

style    the look: stones, discs, marks, hexagons, rack or pits
sides    what to call the player who began, and the other
box      [x, y, width, height] of all that is drawn
cells    {x, y}, and perhaps a player's `piece`, `is_last`, or a number of `seeds`
targets  {action, x, y, width, height}, around their centres: where a click makes a move
lines    {points}, and perhaps the `player` whose edge it is
labels   {x, y, text}
"""


def draw_cells(labels: list[str], num_columns: int, marked: int | None) -> list[str]:
    """A line of text for each row of cells, with brackets round the marked one."""
    cells = [f"[{label}]" if i == marked else f" {label} " for i, label in enumerate(labels)]
    return ["".join(cells[i : i + num_columns]) for i in range(0, len(cells), num_columns)]


def grid_view(
    style: str,
    sides: tuple[str, str],
    stones: np.ndarray,
    last_cell: int | None,
    names: tuple[Sequence[object], Sequence[object]] = ((), ()),
    slant: float = 0,
) -> View:
    """For `stones` [rows, columns] with 1 and -1, and the `names` of the rows and the columns.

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
            {**at, "piece": (None, 0, 1)[int(stone)], "is_last": cell == last_cell}
            for cell, (at, stone) in enumerate(zip(places, stones.flat, strict=True))
        ],
        "targets": [
            {"action": i, **at, "width": 1, "height": height} for i, at in enumerate(places)
        ],
        "lines": [],
        "labels": labels,
    }
