"""A base class that keeps the turn and the end, and deals with illegal actions."""

from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.functional import select_tree
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax


class TwoPlayerGame(Enviroment):
    """A subclass writes `make_move` in place of `step`.

    An illegal action ends the game and pays -1. A step after the end changes nothing.
    """

    player: jax.Array  # int8: 0 if the one who began is to move, else 1
    terminated: jax.Array

    def reset(self) -> None:
        self.player = jax.device_put(np.int8(0))
        self.terminated = jax.device_put(np.False_)

    def make_move(self, action: jax.Array) -> jax.Array:
        """Make a legal move in place, update `player` and `terminated`, and give the reward."""
        raise NotImplementedError

    @pax.pure
    def step(self, action: jax.Array) -> tuple[Self, jax.Array]:
        playing, before = ~self.terminated, self.copy()
        in_range = jnp.clip(jnp.asarray(action).astype(jnp.int32), 0, self.num_actions() - 1)
        legal = playing & (in_range == action) & ~self.invalid_actions()[in_range]
        reward = self.make_move(in_range).astype(jnp.float32)
        after = select_tree(legal, self, before.replace(terminated=jnp.bool_(True)))
        return after, jnp.where(legal, reward, jnp.where(playing, -1, 0))

    def is_terminated(self) -> jax.Array:
        return self.terminated

    def current_player(self) -> jax.Array:
        return self.player.astype(jnp.int32)

    def mover_sign(self) -> jax.Array:
        """int8: 1 if the one who began is to move, else -1."""
        return 1 - 2 * self.player
