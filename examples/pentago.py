"""Pentago: place a marble, then turn a quarter of the board. Five in a row win.

Action 8 * cell + 2 * quarter + way. Lines count after the turn, and one for each side is a draw.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment
from paxzero.kit import View, grid_view, mark_lines

LINES = np.array(
    [
        [(row + down * i) * 6 + column + right * i for i in range(5)]
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(6)
        for column in range(6)
        if row + 4 * down < 6 and 0 <= column + 4 * right < 6
    ]
)


def turned(top: int, left: int, way: int) -> np.ndarray:
    """The cell from which each cell gets its marble."""
    cells = np.arange(36).reshape(6, 6)
    cells[top : top + 3, left : left + 3] = np.rot90(cells[top : top + 3, left : left + 3], way)
    return cells.reshape(-1)


TURNS = np.array([turned(top, left, way) for top in (0, 3) for left in (0, 3) for way in (1, -1)])
TURN_NAMES = [quarter + way for quarter in ("NW", "NE", "SW", "SE") for way in "LR"]


class Pentago(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.board = jnp.zeros((6, 6), jnp.int8)
        self.turn = jnp.int8(1)
        self.over = jnp.bool_(False)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["Pentago", jax.Array]:
        cells = self.board.reshape(-1).at[action // 8].set(self.turn)
        cells = cells[jnp.asarray(TURNS)[action % 8]]
        won, lost = ((cells[LINES] == side).all(axis=1).any() for side in (self.turn, -self.turn))
        self.board = cells.reshape(6, 6)
        self.over = won | lost | (cells != 0).all()
        self.turn = -self.turn
        return self, won.astype(jnp.float32) - lost

    def is_terminated(self) -> jax.Array:
        return self.over

    def observation(self) -> jax.Array:
        return self.board

    def canonical_observation(self) -> jax.Array:
        return self.board * self.turn

    def num_actions(self) -> int:
        return 8 * 36

    def max_num_steps(self) -> int:
        return 36

    def invalid_actions(self) -> jax.Array:
        return jnp.repeat(self.board.reshape(-1) != 0, 8)

    def aim(self) -> str:
        return "Place a marble, then turn a quarter of the board. Get five in a row."

    def format_action(self, action: int) -> str:
        """Such as c4-NWL, which turns the north-west quarter to the left."""
        row, column = divmod(action // 8, 6)
        return f"{'abcdef'[column]}{6 - row}-{TURN_NAMES[action % 8]}"

    def board_view(self, last_action: int | None) -> View:
        """A click on a cell is followed by one on an arrow beside a quarter."""
        board, names = np.asarray(self.board), (range(6, 0, -1), "abcdef")
        last = None
        if last_action is not None:
            last = TURNS[last_action % 8].tolist().index(last_action // 8)
        view = mark_lines(grid_view("discs", ("Black", "White"), board, last, names), board, 5)
        arrows = [
            {"x": x + way, "y": y, "symbol": symbol}
            for y in (-1.8, 6.1)
            for x in (0.5, 3.5)
            for way, symbol in enumerate("↺↻")
        ]
        places = [{"x": cell["x"], "y": cell["y"]} for cell in view["cells"] + arrows]
        return view | {
            "box": [-1.35, -2.45, 7.05, 9.2],
            "cells": view["cells"] + arrows,
            "edges": [{"points": [(2.5, -0.5), (2.5, 5.5)]}, {"points": [(-0.5, 2.5), (5.5, 2.5)]}],
            "targets": [
                {"action": action, "clicks": [places[action // 8], places[36 + action % 8]]}
                for action in range(8 * 36)
            ],
        }
