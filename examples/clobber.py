"""Clobber on 6x6: take a neighbouring stone of the other colour. Whoever cannot move loses.

Action 36 * from + to moves a stone, so nearly all of the 1,296 actions are never legal. The
observation has its planes first: the mover's stones, then the other's.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment

SIZE = 6
CELLS = SIZE * SIZE
ROW, COLUMN = np.divmod(np.arange(CELLS), SIZE)
ADJACENT = abs(ROW[:, None] - ROW) + abs(COLUMN[:, None] - COLUMN) == 1


class Clobber(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.board = jnp.array(1 - 2 * ((ROW + COLUMN) % 2), jnp.int8)
        self.turn = jnp.int8(1)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["Clobber", jax.Array]:
        self.board = self.board.at[action // CELLS].set(0).at[action % CELLS].set(self.turn)
        self.turn = -self.turn
        return self, self.is_terminated().astype(jnp.float32)

    def is_terminated(self) -> jax.Array:
        return self.invalid_actions().all()

    def observation(self) -> jax.Array:
        return jnp.stack([self.board == 1, self.board == -1]).reshape(2, SIZE, SIZE)

    def canonical_observation(self) -> jax.Array:
        return jnp.where(self.turn == 1, self.observation(), self.observation()[::-1])

    def num_actions(self) -> int:
        return CELLS * CELLS

    def max_num_steps(self) -> int:
        return CELLS

    def invalid_actions(self) -> jax.Array:
        mine, theirs = self.board == self.turn, self.board == -self.turn
        return ~(mine[:, None] & theirs & ADJACENT).reshape(-1)

    def aim(self) -> str:
        return "Take a neighbouring stone of the other colour, and make the last move."
