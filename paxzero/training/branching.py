"""Most self-play games begin inside the game before, where it was still open, with another move.

Games from the start spend many moves on the few first positions, and on results that are long
since clear. A branch goes where the network has most to learn.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment
from paxzero.game.networks import StructuredNetwork
from paxzero.game.positions import Positions, legal_actions, like_values, select_positions
from paxzero.study.structure import parse_structure

_LEAN_TO_EARLY_MOVES = 4  # or branches of branches would all end up in the endgame
_LONGEST_OVER_MEAN = 3  # for the length of a game, where a study has measured the mean
_LEAST_WEIGHT = 0.01  # of a game that is worth branching from


class Fork(NamedTuple):
    """For each of B games in progress, the position from which the next one may branch."""

    positions: Positions
    reward: jax.Array  # like that of `Games`, as it stood there
    weight: jax.Array  # float32[B]: the total of the positions among which it was drawn
    is_here: jax.Array  # bool[B]: the game has just begun at the fork, and is to turn off now


def no_fork(start: Positions, reward: jax.Array) -> Fork:
    """For games that have made no move."""
    return Fork(start, reward, jnp.zeros(len(reward), jnp.float32), jnp.zeros(len(reward), bool))


def _longest_game(env: Enviroment, agent: pax.Module) -> float:
    """In moves. A game's own cap may be far beyond any that is played."""
    if not isinstance(agent, StructuredNetwork):
        return env.max_num_steps()
    usual = max(parse_structure(agent.structure_json).game_length, 1)
    return min(env.max_num_steps(), _LONGEST_OVER_MEAN * usual)


def consider(
    env: Enviroment,
    agent: pax.Module,
    fork: Fork,
    positions: Positions,
    reward: jax.Array,
    value: jax.Array,
    luck: jax.Array,
) -> Fork:
    """Offer a searched position of each game. The more even its `value`, the likelier it stays.

    `luck` is uniform float32[B]. Each position ends up as the fork in proportion to its weight.
    """
    has_a_choice = legal_actions(positions)[:, : env.num_actions()].sum(-1) > 1
    earliness = jnp.exp(-_LEAN_TO_EARLY_MOVES * positions.num_moves / _longest_game(env, agent))
    weight = jnp.where(has_a_choice & ~fork.is_here, earliness * (1 - value**2).clip(0), 0)
    total = fork.weight + weight
    is_taken = luck * total < weight
    return Fork(
        select_positions(is_taken, positions, fork.positions),
        jnp.where(like_values(is_taken, reward), reward, fork.reward),
        total,
        jnp.zeros_like(fork.is_here),
    )


def after_games(fork: Fork, ended: jax.Array, wanted: jax.Array) -> Fork:
    """Of the games that have `ended`, those that are `wanted` go back, if they have a fork."""
    goes_back = wanted & (fork.weight > _LEAST_WEIGHT)
    return fork._replace(
        weight=jnp.where(ended, 0, fork.weight), is_here=jnp.where(ended, goes_back, fork.is_here)
    )
