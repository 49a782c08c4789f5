"""Dots and Boxes with 4x4 boxes. Closing a box scores it and gives another turn.

An action is a line: the 20 horizontal ones row by row, then the 20 vertical ones. The observation
is no grid, but a list: the lines, then who owns each box.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment
from paxzero.kit import View

SIDES = np.array(
    [
        [4 * row + column, 4 * row + column + 4, 20 + 5 * row + column, 21 + 5 * row + column]
        for row in range(4)
        for column in range(4)
    ]
)
# The two dots of each line, as (x, y)
ENDS = [((x, y), (x + 1, y)) for y in range(5) for x in range(4)]
ENDS += [((x, y), (x, y + 1)) for y in range(4) for x in range(5)]


class DotsAndBoxes(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.lines = jnp.zeros(40, bool)
        self.boxes = jnp.zeros(16, jnp.int8)
        self.turn = jnp.int8(1)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["DotsAndBoxes", jax.Array]:
        mover = self.turn
        self.lines = self.lines.at[action].set(True)
        closed = self.lines[SIDES].all(axis=1) & (self.boxes == 0)
        self.boxes = jnp.where(closed, mover, self.boxes)
        self.turn = jnp.where(closed.any(), mover, -mover)
        return self, self.lines.all() * jnp.sign(self.boxes.sum() * mover).astype(jnp.float32)

    def current_player(self) -> jax.Array:
        return (self.turn == -1).astype(jnp.int32)

    def is_terminated(self) -> jax.Array:
        return self.lines.all()

    def observation(self) -> jax.Array:
        return jnp.concatenate([self.lines, self.boxes])

    def canonical_observation(self) -> jax.Array:
        return jnp.concatenate([self.lines, self.boxes * self.turn])

    def num_actions(self) -> int:
        return 40

    def max_num_steps(self) -> int:
        return 40

    def invalid_actions(self) -> jax.Array:
        return self.lines

    def aim(self) -> str:
        return "Draw a line. Closing a box scores it and gives another turn. Close the most."

    def format_action(self, action: int) -> str:
        return "-".join(f"{'abcde'[x]}{y + 1}" for x, y in ENDS[action])

    def commentary(self, last_action: int | None) -> str:
        red, blue = (np.sum(np.asarray(self.boxes) == side) for side in (1, -1))
        return f"Red has closed {red}, and Blue {blue}."

    def board_view(self, last_action: int | None) -> View:
        owners = [{1: 0, -1: 1}.get(box) for box in np.asarray(self.boxes).tolist()]
        drawn = np.flatnonzero(self.lines).tolist()
        return {
            "style": "paper",
            "sides": ("Red", "Blue"),
            "cells": [
                {"x": i % 4 + 0.5, "y": i // 4 + 0.5, "territory": owner}
                for i, owner in enumerate(owners)
            ],
            "lines": [{"points": ends} for ends in ENDS],
            "edges": [{"points": ENDS[i], "is_last": i == last_action} for i in drawn]
            + [{"points": [(x, y), (x, y)]} for x in range(5) for y in range(5)],
            "labels": [{"x": i, "y": -0.4, "text": name} for i, name in enumerate("abcde")]
            + [{"x": -0.4, "y": i, "text": str(i + 1)} for i in range(5)],
            "targets": [
                {"action": i, "x": (x + x2) / 2, "y": (y + y2) / 2, "width": 0.5, "height": 0.5}
                for i, ((x, y), (x2, y2)) in enumerate(ENDS)
            ],
        }
