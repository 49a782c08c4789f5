"""Hex on 7x7: the first player joins top to bottom, the second left to right. No swap."""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment
from paxzero.kit import View, grid_view, mark_cells

SIZE = 7
CELLS = SIZE * SIZE
# Each cell's six neighbours. Beyond the edge, a cell stands for itself.
NEIGHBOURS = np.array(
    [
        [
            (row + down) * SIZE + column + right
            if 0 <= row + down < SIZE and 0 <= column + right < SIZE
            else row * SIZE + column
            for down, right in ((-1, 0), (-1, 1), (0, 1), (1, 0), (1, -1), (0, -1))
        ]
        for row in range(SIZE)
        for column in range(SIZE)
    ]
)


class Hex(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.board = jnp.zeros((SIZE, SIZE), jnp.int8)
        self.chain = jnp.arange(CELLS)  # stones that are joined share a number
        self.turn = jnp.int8(1)
        self.over = jnp.bool_(False)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["Hex", jax.Array]:
        self.board = self.board.at[action // SIZE, action % SIZE].set(self.turn)
        around = jnp.asarray(NEIGHBOURS)[action]
        touched = jnp.where(self.board.reshape(-1)[around] == self.turn, self.chain[around], action)
        self.chain = jnp.where((self.chain == touched[:, None]).any(axis=0), action, self.chain)
        joined = (self.chain == action).reshape(SIZE, SIZE)
        joined = jnp.where(self.turn == 1, joined, joined.T)
        self.over = joined[0].any() & joined[-1].any()
        self.turn = -self.turn
        return self, self.over.astype(jnp.float32)

    def is_terminated(self) -> jax.Array:
        return self.over

    def observation(self) -> jax.Array:
        return self.board

    def canonical_observation(self) -> jax.Array:
        return self.board * self.turn

    def num_actions(self) -> int:
        return CELLS

    def max_num_steps(self) -> int:
        return CELLS

    def invalid_actions(self) -> jax.Array:
        return self.board.reshape(-1) != 0

    def aim(self) -> str:
        return "Red joins the top to the bottom, and Blue the left to the right."

    def board_view(self, last_action: int | None) -> View:
        board, chain = np.asarray(self.board), np.asarray(self.chain)
        names = range(1, SIZE + 1), "abcdefg"
        view = grid_view("hexagons", ("Red", "Blue"), board, last_action, names, slant=0.5)
        near, far = -0.62, SIZE - 0.38
        corners = [(near, near), (near, far), (far, far), (far, near), (near, near)]
        points = [(column + row / 2, row * 0.75**0.5) for row, column in corners]
        view["lines"] = [{"points": points[i : i + 2], "player": i % 2} for i in range(4)]
        return mark_cells(view, np.flatnonzero(chain == last_action)) if self.over else view
