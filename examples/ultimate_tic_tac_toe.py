"""Ultimate Tic-Tac-Toe. An action is a cell of the 9x9 board, row by row.

A move's place in its small board names the small board of the reply. If that one is won or full,
any open one will do. Three small boards in a row win.
"""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment
from paxzero.kit import View, grid_view

SMALL_BOARD = (np.arange(9)[:, None] // 3 * 3 + np.arange(9) // 3).reshape(-1)  # of each cell
PLACE = (np.arange(9)[:, None] % 3 * 3 + np.arange(9) % 3).reshape(-1)


def has_line(marks: jax.Array) -> jax.Array:
    """Are three of bool[9] in a row?"""
    lines = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
    return marks[np.array(lines)].all(axis=1).any()


class UltimateTicTacToe(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.board = jnp.zeros((9, 9), jnp.int8)
        self.owner = jnp.zeros(9, jnp.int8)
        self.closed = jnp.zeros(9, bool)
        self.allowed = jnp.ones(9, bool)
        self.turn = jnp.int8(1)
        self.over = jnp.bool_(False)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["UltimateTicTacToe", jax.Array]:
        row, column = action // 9, action % 9
        small, place = jnp.asarray(SMALL_BOARD)[action], jnp.asarray(PLACE)[action]
        self.board = self.board.at[row, column].set(self.turn)
        marks = jax.lax.dynamic_slice(self.board, (row // 3 * 3, column // 3 * 3), (3, 3))
        taken = has_line(marks.reshape(-1) == self.turn)
        self.owner = self.owner.at[small].set(taken * self.turn)
        self.closed = self.closed.at[small].set(taken | (marks != 0).all())
        self.allowed = jnp.where(self.closed[place], ~self.closed, jnp.arange(9) == place)
        won = has_line(self.owner == self.turn)
        self.over = won | self.closed.all()
        self.turn = -self.turn
        return self, won.astype(jnp.float32)

    def is_terminated(self) -> jax.Array:
        return self.over

    def observation(self) -> jax.Array:
        return self.board

    def canonical_observation(self) -> jax.Array:
        return self.board * self.turn

    def num_actions(self) -> int:
        return 81

    def max_num_steps(self) -> int:
        return 81

    def invalid_actions(self) -> jax.Array:
        return (self.board.reshape(-1) != 0) | ~self.allowed[SMALL_BOARD]

    def aim(self) -> str:
        return "Win three small boards in a row. Your move's place picks the board of the reply."

    def board_view(self, last_action: int | None) -> View:
        """A small board that is won has its winner's colour, and those in play are lit."""
        names = range(9, 0, -1), "abcdefghi"
        view = grid_view("marks", ("X", "O"), np.asarray(self.board), last_action, names)
        owners, allowed = np.asarray(self.owner).tolist(), np.asarray(self.allowed & ~self.over)
        for cell, small in zip(view["cells"], SMALL_BOARD, strict=True):
            cell |= {"territory": {1: 0, -1: 1}.get(owners[small]), "shade": int(allowed[small])}
        across = [[(-0.5, at), (8.5, at)] for at in (2.5, 5.5)]
        down = [[(at, -0.5), (at, 8.5)] for at in (2.5, 5.5)]
        return view | {"edges": [{"points": points} for points in across + down]}
