"""Corrects a policy target by the next move's search, which looked further along the move played.

Self-play's search gives a move one or two visits. The move that is played then gets a whole search
of its own, which costs nothing more.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paxzero.base.settings import TrainSettings
from paxzero.game.positions import for_player, seats
from paxzero.training.targets import Moves, Played

_LARGEST_SHIFT = 8  # of a logit, or rounding errors in the other shares would count


class Expected(NamedTuple):
    """What the search thought of the move that was played, in B games or [T, B] of them."""

    entry: jax.Array  # int32
    value: jax.Array  # float32: for the mover, less the move's reward
    goes_on: jax.Array  # bool: false if the move ended the game


def note(played: Played) -> Expected:
    """For one move in each game."""
    value = jnp.take_along_axis(played.result.move_values, played.entry[:, None], 1, mode="clip")
    reward = for_player(played.step.rewards, seats(played.before))
    return Expected(played.entry, value[:, 0] - reward, ~played.ended)


def corrected(settings: TrainSettings, moves: Moves, expected: Expected) -> Moves:
    """A round's moves, in which each played move's logit has shifted by its change in value.

    The round's last moves stay as they are, since their next search is still to come.
    """
    if not settings.hindsight:
        return moves
    later = for_player(jnp.roll(moves.search_value, -1, axis=0), moves.context.seat)
    change = (expected.goes_on * later - expected.value).at[-1].set(0)
    shift = (settings.hindsight * settings.value_scale * change).clip(
        -_LARGEST_SHIFT, _LARGEST_SHIFT
    )
    was_played = jnp.arange(moves.policy.shape[-1]) == expected.entry[..., None]
    policy = moves.policy * jnp.where(was_played, jnp.exp(shift)[..., None], 1)
    return moves._replace(policy=policy / jnp.maximum(policy.sum(-1, keepdims=True), 1e-30))
