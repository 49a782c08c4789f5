"""Dots and Boxes with 4x4 boxes. Closing a box scores it and gives another turn.

An action is a line: the 20 horizontal ones row by row, then the 20 vertical ones. The observation
is no grid, but a list: the lines, then who owns each box.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment

SIDES = np.array(
    [
        [4 * row + column, 4 * row + column + 4, 20 + 5 * row + column, 21 + 5 * row + column]
        for row in range(4)
        for column in range(4)
    ]
)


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
