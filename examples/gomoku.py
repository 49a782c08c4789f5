"""Gomoku on 9x9: five or more in a row win. An action is a cell, row by row."""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment

SIZE = 9
LINES = np.array(
    [
        [(row + down * i) * SIZE + column + right * i for i in range(5)]
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(SIZE)
        for column in range(SIZE)
        if row + 4 * down < SIZE and 0 <= column + 4 * right < SIZE
    ]
)


class Gomoku(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.board = jnp.zeros((SIZE, SIZE), jnp.int8)
        self.turn = jnp.int8(1)
        self.over = jnp.bool_(False)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["Gomoku", jax.Array]:
        self.board = self.board.at[action // SIZE, action % SIZE].set(self.turn)
        won = (self.board.reshape(-1)[LINES] == self.turn).all(axis=1).any()
        self.over = won | (self.board != 0).all()
        self.turn = -self.turn
        return self, won.astype(jnp.float32)

    def is_terminated(self) -> jax.Array:
        return self.over

    def observation(self) -> jax.Array:
        return self.board

    def canonical_observation(self) -> jax.Array:
        return self.board * self.turn

    def num_actions(self) -> int:
        return SIZE * SIZE

    def max_num_steps(self) -> int:
        return SIZE * SIZE

    def invalid_actions(self) -> jax.Array:
        return self.board.reshape(-1) != 0

    def aim(self) -> str:
        return "Be first to get five in a row."
