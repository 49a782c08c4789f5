"""A base class for two players without chance, which deals with illegal actions."""

from typing import Self

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.functional import select_tree
from paxzero.kit.turn_game import TurnGame


class TwoPlayerGame(TurnGame):
    """An illegal action ends the game and pays -1. A step after the end changes nothing."""

    @pax.pure
    def step(self, action: jax.Array) -> tuple[Self, jax.Array]:
        playing, before = ~self.terminated, self.copy()
        in_range = jnp.clip(jnp.asarray(action).astype(jnp.int32), 0, self.num_actions() - 1)
        legal = playing & (in_range == action) & ~self.invalid_actions()[in_range]
        reward = self.make_move(in_range).astype(jnp.float32)
        after = select_tree(legal, self, before.replace(terminated=jnp.bool_(True)))
        return after, jnp.where(legal, reward, jnp.where(playing, -1, 0))

    def mover_sign(self) -> jax.Array:
        """int8: 1 if the one who began is to move, else -1."""
        return 1 - 2 * self.player
