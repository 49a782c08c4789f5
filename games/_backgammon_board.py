"""Backgammon's board as text and as a picture. White began, and has their home at the lower right.

`board` is int8[26] as the player to move sees it, and points have that player's numbers.
"""

from typing import Any

import numpy as np

from paxzero.kit import View

_BAR, _CHECKERS = 25, 15


def as_text(board: np.ndarray, player: int) -> str:
    """X is White."""
    marks, lines = "XO" if player == 0 else "OX", list[str]()
    for points in (range(13, 25), range(12, 0, -1))[:: -1 if player else 1]:
        counts = [
            f"{abs(n)}{marks[int(n < 0)]}" if n else "." for n in board[list(points)].tolist()
        ]
        rows = ["".join(f"{text:>4}" for text in row) for row in (points, counts)]
        lines += ["", *rows[::-1]] if lines else rows
    for mark, side in zip(marks, (board, -board[::-1]), strict=True):
        lines.append(f"{mark}: {side[_BAR]} on the bar, {_CHECKERS - side.clip(0).sum()} off")
    return "\n".join(lines)


def as_view(board: np.ndarray, player: int, legal: np.ndarray) -> View:
    """`legal` is bool[25, 6], by point and die."""

    def place(point: int, owner: int) -> dict[str, Any]:
        """0 is off the board."""
        if point in (0, _BAR):
            return {"x": 6 if point else 13.2, "y": 3 * (bool(point) == bool(owner))}
        point = _BAR - point if owner else point
        column = 12 - point if point <= 12 else point - 13
        return {"x": column + (column >= 6), "y": 3 * (point <= 12)}

    cells = [place(point, player) | {"piece": None} for point in range(1, _BAR)]
    for owner, side in ((player, board.clip(0)), (1 - player, (-board[::-1]).clip(0))):
        counts = [_CHECKERS - int(side.sum()), *side[1:].tolist()]
        cells += [
            place(point, owner)
            | ({"piece": owner, "text": str(count)} if count else {"piece": None})
            for point, count in enumerate(counts)
            if count or point in (0, _BAR)
        ]
    names = ["off", *map(str, range(1, _BAR)), "bar"]
    labels = [place(point, player) | {"text": name} for point, name in enumerate(names)]
    return {
        "style": "points",
        "sides": ("White", "Black"),
        "box": [-0.7, -1.2, 14.6, 5.4],
        "cells": cells,
        "targets": [
            place(max(point - die, 0), player)
            | {"action": 6 * point + die, "from": place(point + 1, player), "width": 1, "height": 1}
            for point, die in np.argwhere(legal).tolist()
        ],
        "lines": [{"points": [(x, -0.5), (x, 3.5)]} for x in (5.5, 6.5, 12.6)],
        "labels": [label | {"y": 3.8 if label["y"] else -0.8} for label in labels],
    }
