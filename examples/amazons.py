"""Amazons on 6x6, with two amazons a side. The player who cannot move loses.

A turn is three actions, each a cell: pick an amazon, move it like a queen, and shoot an arrow.
"""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment
from paxzero.kit import View, grid_view

SIZE = 6
CELLS = SIZE * SIZE
ARROW = 2
PICK, MOVE, SHOOT = range(3)


def queen_paths() -> np.ndarray:
    """bool[from, to, cell]: the cells that a queen's move enters. None if there is no such move."""
    paths = np.zeros((CELLS, CELLS, CELLS), bool)
    for cell, down, right in itertools.product(range(CELLS), (-1, 0, 1), (-1, 0, 1)):
        row, column, entered = cell // SIZE + down, cell % SIZE + right, []
        while (down or right) and 0 <= row < SIZE and 0 <= column < SIZE:
            entered.append(row * SIZE + column)
            paths[cell, entered[-1], entered] = True
            row, column = row + down, column + right
    return paths


PATHS = queen_paths()
IN_LINE, BESIDE = PATHS.any(2), PATHS.sum(2) == 1


class Amazons(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        board = np.zeros((SIZE, SIZE), np.int8)
        board[-1, [1, -2]], board[0, [1, -2]] = 1, -1
        self.board = jnp.array(board.reshape(-1))
        self.turn = jnp.int8(1)
        self.phase = jnp.int32(PICK)
        self.picked = jnp.int32(0)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["Amazons", jax.Array]:
        moved = self.board.at[self.picked].set(0).at[action].set(self.turn)
        self.board = jnp.where(self.phase == MOVE, moved, self.board)
        self.board = jnp.where(self.phase == SHOOT, self.board.at[action].set(ARROW), self.board)
        self.picked = jnp.where(self.phase == SHOOT, 0, action).astype(jnp.int32)
        self.turn = jnp.where(self.phase == SHOOT, -self.turn, self.turn)
        self.phase = (self.phase + 1) % 3
        return self, self.is_terminated().astype(jnp.float32)

    def movable(self) -> jax.Array:
        return (self.board == self.turn) & ((self.board == 0) & BESIDE).any(1)

    def current_player(self) -> jax.Array:
        return (self.turn == -1).astype(jnp.int32)

    def is_terminated(self) -> jax.Array:
        return (self.phase == PICK) & ~self.movable().any()

    def seen_by(self, side: jax.Array | int) -> jax.Array:
        """The picked amazon is a 3 when it is to move, and a 4 when it is to shoot."""
        board = jnp.where(self.board == ARROW, ARROW, self.board * side)
        is_picked = (jnp.arange(CELLS) == self.picked) & (self.phase != PICK)
        return jnp.where(is_picked, 2 + self.phase, board).astype(jnp.int8).reshape(SIZE, SIZE)

    def observation(self) -> jax.Array:
        return self.seen_by(1)

    def canonical_observation(self) -> jax.Array:
        return self.seen_by(self.turn)

    def num_actions(self) -> int:
        return CELLS

    def max_num_steps(self) -> int:
        return 3 * (CELLS - 4)

    def invalid_actions(self) -> jax.Array:
        is_blocked = (jnp.asarray(PATHS)[self.picked] & (self.board != 0)).any(1)
        reach = jnp.asarray(IN_LINE)[self.picked] & ~is_blocked
        return ~jnp.where(self.phase == PICK, self.movable(), reach)

    def aim(self) -> str:
        return "Move an amazon like a queen, then shoot an arrow from it. Make the last move."

    def commentary(self, last_action: int | None) -> str:
        steps = "Pick an amazon.", "Move the amazon.", "Shoot an arrow."
        return "" if self.is_terminated() else steps[int(self.phase)]

    def board_view(self, last_action: int | None) -> View:
        board, names = np.asarray(self.board).reshape(SIZE, SIZE), (range(SIZE, 0, -1), "abcdef")
        view = grid_view(
            "squares", ("White", "Black"), board * (board != ARROW), last_action, names
        )
        for cell, content in zip(view["cells"], board.flat, strict=True):
            cell["symbol"] = {1: "♛", -1: "♛", ARROW: "✕"}.get(int(content))
        return view
