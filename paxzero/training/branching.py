"""Most self-play games begin inside the game before, where it was still open, with another move.

Games from the start spend many moves on the few first positions, and on results that are long
since clear. A branch goes where the network has most to learn.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paxzero.base.settings import TrainSettings
from paxzero.game.move_lists import MoveList
from paxzero.game.positions import Positions, select_positions

_LEAN_TO_EARLY_MOVES = 4  # or branches of branches would all end up in the endgame
_LEAST_WEIGHT = 0.01  # of a game that is worth branching from


class Fork(NamedTuple):
    """For each of B games in progress, the position from which the next one may branch."""

    positions: Positions
    weight: jax.Array  # float32[B]: the total of the positions among which it was drawn
    is_here: jax.Array  # bool[B]: the game has just begun at the fork, and is to turn off now


def no_fork(start: Positions) -> Fork:
    """For games that have made no move."""
    count = len(start.num_moves)
    return Fork(start, jnp.zeros(count, jnp.float32), jnp.zeros(count, bool))


def consider(
    settings: TrainSettings,
    fork: Fork,
    positions: Positions,
    moves: MoveList,
    value: jax.Array,
    luck: jax.Array,
) -> Fork:
    """Offer a searched position of each game. The more even its `value`, the likelier it stays.

    `luck` is uniform float32[B]. Each position ends up as the fork in proportion to its weight.
    """
    has_a_choice = (moves.is_legal.sum(-1) > 1) & ~moves.is_chance
    progress = positions.num_moves / (settings.long_game or positions.env.max_num_steps())
    weight = jnp.exp(-_LEAN_TO_EARLY_MOVES * progress) * (1 - value**2).clip(0)
    weight = jnp.where(has_a_choice & ~fork.is_here, weight, 0)
    total = fork.weight + weight
    kept = select_positions(luck * total < weight, positions, fork.positions)
    return Fork(kept, total, jnp.zeros_like(fork.is_here))


def after_games(fork: Fork, ended: jax.Array, wanted: jax.Array) -> Fork:
    """Of the games that have `ended`, those that are `wanted` go back, if they have a fork."""
    goes_back = wanted & (fork.weight > _LEAST_WEIGHT)
    return fork._replace(
        weight=jnp.where(ended, 0, fork.weight), is_here=jnp.where(ended, goes_back, fork.is_here)
    )
