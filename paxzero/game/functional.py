"""Pure functions over games and agents, which `utils.py` makes public."""

from typing import TypeVar

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment

Tree = TypeVar("Tree")


@pax.pure
def batched_policy(
    agent: pax.Module, states: jax.Array
) -> tuple[pax.Module, tuple[jax.Array, jax.Array]]:
    """The agent after the call, with its logits [B, A] and values [B] for states [B, ...]."""
    return agent, agent(states, batched=True)


def replicate(value: Tree, repeat: int) -> Tree:
    """A pytree whose leaves have a new leading axis of length `repeat`."""
    return jax.tree.map(lambda leaf: jnp.broadcast_to(leaf, (repeat, *jnp.shape(leaf))), value)


@pax.pure
def reset_env(env: Enviroment) -> Enviroment:
    """A copy of the game, back at its start."""
    env.reset()
    return env


@jax.jit
def env_step(env: Enviroment, action: jax.Array | int) -> tuple[Enviroment, jax.Array]:
    """The game after `action`, and the reward of the player who took it."""
    return env.step(jnp.asarray(action))


def select_tree(pred: jax.Array | bool, a: Tree, b: Tree) -> Tree:
    """Pytree `a` if the boolean scalar `pred` holds, else `b`."""
    return jax.tree.map(lambda x, y: jnp.where(pred, x, y), a, b)
