"""The rules shared by games that are won with a line of stones on a grid."""

import functools
import itertools
from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.errors import check_range
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax

MAX_SIDE = 32


@functools.cache
def winning_lines(num_rows: int, num_cols: int, length: int) -> np.ndarray:
    """float32[cells, lines]: 1 where a cell, in row-major order, lies on a line."""
    lines = []
    steps = np.arange(length)
    for (down, right), row, col in itertools.product(
        [(0, 1), (1, 0), (1, 1), (1, -1)], range(num_rows), range(num_cols)
    ):
        rows, cols = row + down * steps, col + right * steps
        if rows[-1] < num_rows and 0 <= cols[-1] < num_cols:
            lines.append(rows * num_cols + cols)
    incidence = np.zeros((num_rows * num_cols, len(lines)), np.float32)
    for index, cells in enumerate(lines):
        incidence[cells, index] = 1
    return incidence


class InARowGame(Enviroment):
    """Players take turns to put a stone on an empty cell; `line_length` in a row win.

    An action is a cell, in row-major order from the top left. An illegal one loses.
    """

    board: jax.Array  # int8[rows, columns]: 1 for the first player, -1 for the second
    turn: jax.Array  # int8: the stone of the player to move
    terminated: jax.Array

    def __init__(self, num_rows: int, num_cols: int, line_length: int) -> None:
        super().__init__()
        check_range("num_rows", num_rows, 1, MAX_SIDE)
        check_range("num_cols", num_cols, 1, MAX_SIDE)
        self.num_rows = num_rows
        self.num_cols = num_cols
        self.line_length = line_length
        self.reset()

    def reset(self) -> None:
        self.board = jax.device_put(np.zeros((self.num_rows, self.num_cols), np.int8))
        self.turn = jax.device_put(np.int8(1))
        self.terminated = jax.device_put(np.False_)

    def target_cell(self, action: jax.Array) -> jax.Array:
        """bool[rows, columns]: where `action` puts its stone; nowhere if it is illegal."""
        cells = np.arange(self.board.size).reshape(self.board.shape)
        return (action == cells) & (self.board == 0)

    @pax.pure
    def step(self, action: jax.Array) -> tuple[Self, jax.Array]:
        playing = ~self.terminated
        target = self.target_cell(action) & playing
        legal = target.any()
        self.board = jnp.where(target, self.turn, self.board)
        stones = (self.board == self.turn).reshape(-1).astype(jnp.float32)
        lines = winning_lines(self.num_rows, self.num_cols, self.line_length)
        won = (stones @ lines == self.line_length).any()
        self.terminated = won | ~legal | (self.board != 0).all()
        self.turn = jnp.where(playing, -self.turn, self.turn)
        return self, jnp.where(legal, won, -playing.astype(jnp.float32))

    def is_terminated(self) -> jax.Array:
        return self.terminated

    def current_player(self) -> jax.Array:
        return (self.turn < 0).astype(jnp.int32)

    def observation(self) -> jax.Array:
        return self.board

    def canonical_observation(self) -> jax.Array:
        return self.observation() * self.turn

    def num_actions(self) -> int:
        return self.num_rows * self.num_cols

    def max_num_steps(self) -> int:
        return self.num_rows * self.num_cols

    def invalid_actions(self) -> jax.Array:
        return self.board.reshape(-1) != 0

    def render(self, last_action: int | None = None) -> str:
        """Empty cells show the number that takes them, and the last move is in brackets."""
        labels = [str(cell) for cell in range(self.board.size)]
        return self._draw(labels, last_action)

    def _draw(self, empty_labels: list[str], marked_cell: int | None) -> str:
        width = len(str(self.num_actions() - 1))
        cells = []
        for cell, stone in enumerate(np.asarray(self.board).flat):
            label = {1: "X", -1: "O", 0: empty_labels[cell]}[stone].rjust(width)
            cells.append(f"[{label}]" if cell == marked_cell else f" {label} ")
        return "\n".join("".join(row).rstrip() for row in np.reshape(cells, self.board.shape))
