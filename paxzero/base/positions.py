"""A batch of games as the engine sees them: with the move cap, turns and fixed dtypes."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from paxzero.base.functional import env_step, replicate, reset_env, select_tree
from paxzero.base.game import Enviroment, has_hook
from paxzero.base.networks import Context, StructuredNetwork, call_network
from paxzero.base.pax_bridge import pax

MASKED = -1e30  # the logit of an action that is not allowed


class Positions(NamedTuple):
    """B games, with A actions each."""

    env: Enviroment  # leaves [B, ...]
    num_moves: jax.Array  # int32[B], played so far


class Transition(NamedTuple):
    """What one move in each of B games led to."""

    positions: Positions
    reward: jax.Array  # float32[B], for the mover
    sign: jax.Array  # float32[B]: 1 if the mover moves again, else -1


def start_positions(env: Enviroment, count: int, in_self_play: bool = False) -> Positions:
    """`count` new games."""
    env = reset_env(env)
    if in_self_play and has_hook(env, "for_self_play"):
        env = env.for_self_play()
    # A user's `jnp.array(0)` may turn into floats or another width on the first move.
    stepped = jax.eval_shape(lambda env: jax.tree.leaves(env_step(env, jnp.int32(0))[0]), env)
    leaves, structure = jax.tree.flatten(env)
    leaves = [jnp.asarray(leaf, after.dtype) for leaf, after in zip(leaves, stepped, strict=True)]
    env = jax.tree.unflatten(structure, leaves)
    return replicate(Positions(env, jnp.zeros((), jnp.int32)), count)


def legal_actions(positions: Positions) -> jax.Array:
    """bool[B, A]. A game is over exactly when its row is all false."""

    def legal(env: Enviroment, num_moves: jax.Array) -> jax.Array:
        over = jnp.logical_or(env.is_terminated(), num_moves >= env.max_num_steps())
        return jnp.logical_not(env.invalid_actions()) & ~over

    return jax.vmap(legal)(*positions)


def risky_actions(positions: Positions) -> jax.Array | None:
    """bool[B, A], if the game names any."""
    if not has_hook(positions.env, "risky_actions"):
        return None
    return jax.vmap(lambda env: env.risky_actions())(positions.env)


def observe(positions: Positions) -> jax.Array:
    """The agent's input, [B, ...]."""
    return jax.vmap(lambda env: env.canonical_observation())(positions.env)


def has_extra_turns(env: Enviroment) -> bool:
    """Can a player move twice in a row?"""
    return has_hook(env, "current_player")


def seats(positions: Positions) -> jax.Array:
    """int8[B]: 0 or 1, the player to move."""
    if not has_extra_turns(positions.env):
        return (positions.num_moves % 2).astype(jnp.int8)
    return jax.vmap(lambda env: env.current_player())(positions.env).astype(jnp.int8)


def own_features(positions: Positions) -> tuple[jax.Array | None, jax.Array | None]:
    """The game's float32[B, cells * features] and float32[B, A, features], or None for either."""

    def features(hook: str, *shape: int) -> jax.Array | None:
        if not has_hook(positions.env, hook):
            return None
        found = jax.vmap(lambda env: jnp.asarray(getattr(env, hook)(), jnp.float32))(positions.env)
        return found.reshape(len(found), *shape, -1)

    return features("cell_features"), features("action_features", positions.env.num_actions())


def context_for(agent: pax.Module, positions: Positions, legal: jax.Array | None) -> Context | None:
    """What the agent is told beside the observation, if it takes more."""
    if not isinstance(agent, StructuredNetwork):
        return None
    # Where self-play allows fewer moves than real play, a network must not come to rely on them.
    told = None if has_hook(positions.env, "for_self_play") else legal
    return Context(told, seats(positions), *own_features(positions))


def beginner_to_move(env: Enviroment, positions: Positions) -> jax.Array:
    """bool[B]: is it the turn of the player who begins the new game `env`?"""
    if not has_extra_turns(env):
        return positions.num_moves % 2 == 0
    return jax.vmap(lambda game: game.current_player())(positions.env) == env.current_player()


def advance(positions: Positions, actions: jax.Array, wanted: Any = True) -> Transition:
    """Play int32[B] `actions`. The result means nothing where a game was already over.

    Nor does it where bool[B] `wanted` is false, which spares plain rules the work.
    """
    if positions.env.RULES_RUN_ON_THE_HOST:
        actions = jnp.where(wanted, actions, -1)

    def move(env: Enviroment, num_moves: jax.Array, action: jax.Array) -> Transition:
        after, reward = env_step(env, action)
        after = jax.tree.map(lambda new, old: new.astype(old.dtype), after, env)
        again = has_extra_turns(env) and after.current_player() == env.current_player()
        sign = jnp.where(again, 1, -1).astype(jnp.float32)
        return Transition(Positions(after, num_moves + 1), reward.astype(jnp.float32), sign)

    return jax.vmap(move)(*positions, actions)


def select_positions(pred: jax.Array, a: Positions, b: Positions) -> Positions:
    """Game by game, `a` where bool[B] `pred` holds, else `b`."""
    return jax.vmap(select_tree)(pred, a, b)


def mask_logits(logits: jax.Array, allowed: jax.Array) -> jax.Array:
    """Logits [..., A] that give the other actions no weight, and stay finite if none is allowed."""
    return jnp.where(allowed, logits.astype(jnp.float32), MASKED)


class Judge(pax.Module):
    """Takes a network's place in a search, and looks at the games and not at observations."""

    def judge(self, positions: Positions, legal: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Logits [B, A] and values [B]."""
        raise NotImplementedError


def predict(
    agent: pax.Module, positions: Positions, legal: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """The network's masked logits [B, A] and values [B], which are 0 where the game is over."""
    if isinstance(agent, Judge):
        logits, values = agent.judge(positions, legal)
    else:
        context = context_for(agent, positions, legal)
        _, (logits, values, _) = call_network(agent, observe(positions), context)
    return mask_logits(logits, legal), jnp.where(legal.any(-1), values, 0.0)
