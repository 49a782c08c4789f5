"""Connect Four. An action is a column."""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment

ROWS, COLUMNS = 6, 7
LINES = np.array(
    [
        [(row + down * i) * COLUMNS + column + right * i for i in range(4)]
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(ROWS)
        for column in range(COLUMNS)
        if row + 3 * down < ROWS and 0 <= column + 3 * right < COLUMNS
    ]
)


class ConnectFour(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.board = jnp.zeros((ROWS, COLUMNS), jnp.int8)
        self.turn = jnp.int8(1)
        self.over = jnp.bool_(False)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["ConnectFour", jax.Array]:
        row = (self.board[:, action] == 0).sum() - 1
        self.board = self.board.at[row, action].set(self.turn)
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
        return COLUMNS

    def max_num_steps(self) -> int:
        return ROWS * COLUMNS

    def invalid_actions(self) -> jax.Array:
        return self.board[0] != 0

    def aim(self) -> str:
        return "Be first to get four in a row."
