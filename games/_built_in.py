"""What all built-in games have in common: turns, the end, and the price of an illegal action."""

import inspect
from pathlib import Path
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.functional import select_tree
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax

# The test suite runs the checker on these, so training need not. A subclass or a copy is checked.
_CHECKED = (
    *("connect_four", "connect_two", "go", "gomoku", "hex", "kalah", "othello"),
    *("pgx_adapter", "tic_tac_toe"),
)

# For runs of a few minutes on boards up to 9x9: a cheap network, and many shallow searches
FOR_A_SMALL_BOARD = {
    "agent": "agents.mlp.ResidualMLP",
    "num_games": 256,
    "rounds_per_iteration": 16,
    "num_simulations": 8,
    "num_considered_actions": 8,
    "value_scale": 12,
    "opening_moves": 6,
    "exploration": 0.05,
    "td_lambda": 0.95,
    "replay_size": 65536,
    "batch_size": 512,
    "sample_reuse": 1.5,
}


class BuiltInGame(Enviroment):
    """An illegal action ends the game and pays -1. A step after the end changes nothing."""

    player: jax.Array  # int8: 0 if the one who began is to move, else 1
    terminated: jax.Array

    def reset(self) -> None:
        self.player = jax.device_put(np.int8(0))
        self.terminated = jax.device_put(np.False_)

    def _play(self, action: jax.Array) -> jax.Array:
        """Make a legal move in place, update `player` and `terminated`, and give the reward."""
        raise NotImplementedError

    @pax.pure
    def step(self, action: jax.Array) -> tuple[Self, jax.Array]:
        playing, before = ~self.terminated, self.copy()
        in_range = jnp.clip(jnp.asarray(action).astype(jnp.int32), 0, self.num_actions() - 1)
        legal = playing & (in_range == action) & ~self.invalid_actions()[in_range]
        reward = self._play(in_range).astype(jnp.float32)
        after = select_tree(legal, self, before.replace(terminated=jnp.bool_(True)))
        return after, jnp.where(legal, reward, jnp.where(playing, -1, 0))

    def is_terminated(self) -> jax.Array:
        return self.terminated

    def current_player(self) -> jax.Array:
        return self.player.astype(jnp.int32)

    def default_settings(self) -> dict[str, Any]:
        file = getattr(inspect.getmodule(type(self)), "__file__", None)
        is_checked = file in [str(Path(__file__).with_stem(name)) for name in _CHECKED]
        return {"skip_check": is_checked, **self._settings()}

    def _settings(self) -> dict[str, Any]:
        """Those that suit this game."""
        return {}

    def _sign(self) -> jax.Array:
        """int8: 1 if the one who began is to move, else -1."""
        return 1 - 2 * self.player
