"""Keeps the moves of the latest self-play games, so that they can be played again on the host."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.game.compiled_game import Enviroment, num_outcomes

_MOST_MOVES = 1024  # of a game. Later ones are not kept.


class GameLines(NamedTuple):
    """int[B, T] each: a game's moves from the start, filled up with -1."""

    current: jax.Array
    previous: jax.Array

    def with_move(self, ply: jax.Array, move: jax.Array) -> "GameLines":
        """After int32[B] `move`, which has `ply` moves before it.

        Where a move has that place already, a new game has begun, at the start or as a branch.
        """
        places, ply = jnp.arange(self.current.shape[1]), ply[:, None]
        has_restarted = ((places == ply) & (self.current >= 0)).any(1, keepdims=True)
        from_here = jnp.where(places == ply, move[:, None], -1).astype(self.current.dtype)
        return GameLines(
            jnp.where(places < ply, self.current, from_here),
            jnp.where(has_restarted, self.current, self.previous),
        )


def no_lines(env: Enviroment, count: int) -> GameLines:
    """For games that have made no move."""
    dtype = np.min_scalar_type(-env.num_actions() - num_outcomes(env))
    empty = jnp.full((count, min(env.max_num_steps(), _MOST_MOVES)), -1, dtype)
    return GameLines(empty, empty)
