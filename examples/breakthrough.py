"""Breakthrough on 6x6. A pawn steps forward, captures diagonally, and wins on the far row.

Action 3 * cell + way moves the pawn on that cell to the left, straight on or to the right.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment

SIZE = 6


class Breakthrough(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        rows = np.array([1, 1, 0, 0, -1, -1])  # the first player moves down
        self.board = jnp.array(np.repeat(rows[:, None], SIZE, axis=1), jnp.int8)
        self.turn = jnp.int8(1)
        self.over = jnp.bool_(False)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["Breakthrough", jax.Array]:
        cell, way = action // 3, action % 3
        row, column = cell // SIZE, cell % SIZE
        new_row = row + self.turn
        self.board = self.board.at[row, column].set(0).at[new_row, column + way - 1].set(self.turn)
        self.turn = -self.turn
        self.over = (new_row == 0) | (new_row == SIZE - 1) | self.invalid_actions().all()
        return self, self.over.astype(jnp.float32)

    def is_terminated(self) -> jax.Array:
        return self.over

    def observation(self) -> jax.Array:
        return self.board

    def canonical_observation(self) -> jax.Array:
        return self.board * self.turn

    def num_actions(self) -> int:
        return 3 * SIZE * SIZE

    def max_num_steps(self) -> int:
        return 100

    def invalid_actions(self) -> jax.Array:
        board = self.canonical_observation()
        padded = jnp.pad(board, 1, constant_values=1)  # the edge blocks as one's own pawns do
        ahead = jnp.where(self.turn == 1, padded[2:], padded[:-2])
        free = jnp.stack([ahead[:, :-2] != 1, ahead[:, 1:-1] == 0, ahead[:, 2:] != 1], axis=-1)
        return ~(free & (board == 1)[..., None]).reshape(-1)

    def aim(self) -> str:
        return "Step forward, capture diagonally, and be first to reach the far row."
