"""Backgammon's board as text and as a picture. White began, and has their home at the lower right.

`board` is int8[26] as the player to move sees it, and points have that player's numbers.
"""

from typing import Any

import numpy as np

from paxzero.kit import View

_BAR, _CHECKERS = 25, 15
_EDGE = 4.5  # from the middle of the board, in checkers
_MOST_DRAWN = 5  # on one point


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


def as_view(board: np.ndarray, player: int, dice: list[int], legal: np.ndarray) -> View:
    """`dice` are those still to play, and `legal` is bool[25, 6], by point and die."""
    cells = [
        {"x": 7.6 + 1.1 * i, "y": 0, "die": die, "piece": player} for i, die in enumerate(dice)
    ]
    for owner, side in ((player, board.clip(0)), (1 - player, (-board[::-1]).clip(0))):
        for point, count in enumerate([_CHECKERS - int(side.sum()), *side[1:].tolist()]):
            cells += _stack(*_column(point, owner), owner, count)
    columns = [_column(point, player) for point in range(_BAR + 1)]
    places = [{"x": x, "y": edge * (_EDGE - 2), "width": 1, "height": 4} for x, edge in columns]
    names = ["off", *map(str, range(1, _BAR)), "bar"]
    triangles = [
        {"points": [(x - 0.5, edge * _EDGE), (x, edge * 0.7), (x + 0.5, edge * _EDGE)]}
        | {"is_dark": point % 2 == 0}
        for point in range(1, _BAR)
        for x, edge in [_column(point, 0)]
    ]
    return {
        "style": "points",
        "sides": ("White", "Black"),
        "box": [-0.7, -_EDGE - 0.8, 14.6, 2 * _EDGE + 1.6],
        "areas": triangles,
        "cells": cells,
        "targets": [
            {"action": 6 * point + die, "clicks": [places[point + 1], places[max(point - die, 0)]]}
            for point, die in np.argwhere(legal).tolist()
        ],
        "lines": [{"points": [(x, -_EDGE), (x, _EDGE)]} for x in (5.5, 6.5, 12.6)],
        "labels": [
            {"x": x, "y": edge * (_EDGE + 0.4), "text": name}
            for (x, edge), name in zip(columns, names, strict=True)
        ],
        "seat_on_top": 1,
        "is_long": True,
    }


def _column(point: int, owner: int) -> tuple[float, int]:
    """Its x, and 1 if it stands on the lower edge or -1 on the upper. Point 0 is off the board."""
    if point in (0, _BAR):
        return 6 if point else 13.2, 1 if bool(point) == bool(owner) else -1
    point = _BAR - point if owner else point
    column = 12 - point if point <= 12 else point - 13
    return column + (column >= 6), 1 if point <= 12 else -1


def _stack(x: float, edge: int, owner: int, count: int) -> list[dict[str, Any]]:
    """Where not all the checkers fit, the last one has their number."""
    heights = (_EDGE - 0.47 - 0.78 * i for i in range(min(count, _MOST_DRAWN)))
    checkers: list[dict[str, Any]] = [{"x": x, "y": edge * y, "piece": owner} for y in heights]
    if count > _MOST_DRAWN:
        checkers[-1]["text"] = str(count)
    return checkers
