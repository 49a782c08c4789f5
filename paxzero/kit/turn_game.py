"""A base class that keeps the turn and the end, for any number of players."""

from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment


class TurnGame(Enviroment):
    """A subclass writes `make_move` in place of `step`."""

    player: jax.Array  # int8: who is to move, from 0 for the one who began
    terminated: jax.Array

    def reset(self) -> None:
        self.player = jax.device_put(np.int8(0))
        self.terminated = jax.device_put(np.False_)

    def make_move(self, action: jax.Array) -> jax.Array:
        """Make a legal move in place, update `player` and `terminated`, and give the reward."""
        raise NotImplementedError

    @pax.pure
    def step(self, action: jax.Array) -> tuple[Self, jax.Array]:
        reward = self.make_move(jnp.asarray(action).astype(jnp.int32))
        return self, reward.astype(jnp.float32)

    def is_terminated(self) -> jax.Array:
        return self.terminated

    def current_player(self) -> jax.Array:
        return self.player.astype(jnp.int32)
