"""Othello. An action is a cell, row by row, or 64 to pass when there is no other move."""

import jax
import jax.numpy as jnp
import numpy as np
import pax

from games.env import Enviroment

PASS = 64
DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def shift(cells: jax.Array, down: int, right: int) -> jax.Array:
    """Every cell of bool[8, 8] one step further."""
    return jnp.pad(cells, 1)[1 - down : 9 - down, 1 - right : 9 - right]


def run_from(start: jax.Array, discs: jax.Array, down: int, right: int) -> jax.Array:
    """The unbroken lines of `discs` that begin one step from `start`."""
    run = shift(start, down, right) & discs
    for _ in range(5):
        run |= shift(run, down, right) & discs
    return run


def moves(board: jax.Array, turn: jax.Array) -> jax.Array:
    ends = [shift(run_from(board == turn, board == -turn, *way), *way) for way in DIRECTIONS]
    return jnp.stack(ends).any(axis=0) & (board == 0)


class Othello(Enviroment):
    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.board = jnp.array(np.pad([[-1, 1], [1, -1]], 3), jnp.int8)
        self.turn = jnp.int8(1)
        self.legal = moves(self.board, self.turn)
        self.over = jnp.bool_(False)

    @pax.pure
    def step(self, action: jax.Array) -> tuple["Othello", jax.Array]:
        mover = self.turn
        taken = disc = (jnp.arange(64) == action).reshape(8, 8)
        for way in DIRECTIONS:
            run = run_from(disc, self.board == -mover, *way)
            taken |= run & (shift(run, *way) & (self.board == mover)).any()
        self.board = jnp.where(taken, mover, self.board)
        self.turn = -mover
        self.legal = moves(self.board, self.turn)
        self.over = ~self.legal.any() & ~moves(self.board, mover).any()
        return self, self.over * jnp.sign(self.board.sum() * mover).astype(jnp.float32)

    def is_terminated(self) -> jax.Array:
        return self.over

    def observation(self) -> jax.Array:
        return self.board

    def canonical_observation(self) -> jax.Array:
        return self.board * self.turn

    def num_actions(self) -> int:
        return PASS + 1

    def max_num_steps(self) -> int:
        return 120

    def invalid_actions(self) -> jax.Array:
        return jnp.append(~self.legal.reshape(-1), self.legal.any())

    def aim(self) -> str:
        return "Enclose the other side's discs to turn them, and end with more discs."

    def format_action(self, action: int) -> str:
        return "pass" if action == PASS else f"{'abcdefgh'[action % 8]}{action // 8 + 1}"

    def commentary(self, last_action: int | None) -> str:
        black, white = (np.sum(np.asarray(self.board) == side) for side in (1, -1))
        return f"Black has {black} discs, and White {white}."
