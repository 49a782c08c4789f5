"""Corrects a policy target by the next move's search, which looked further along the move played.

Self-play's search gives a move one or two visits. The move that is played then gets a whole search
of its own, which costs nothing more.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paxzero.game.positions import Transition
from paxzero.search.result import SearchResult
from paxzero.training import policies


class Played(NamedTuple):
    """One move in each of B games, or [T, B] of them."""

    action: jax.Array  # int32
    expected: jax.Array  # float32: the search's value of the move, less its reward
    sign: jax.Array  # float32: -1 if the turn passed, 1 if it did not, 0 if the game ended


def note(result: SearchResult, action: jax.Array, step: Transition, ended: jax.Array) -> Played:
    """The `action` that was played after a Gumbel search, and the `step` that it led to."""
    value = jnp.take_along_axis(result.move_values, action[:, None], 1, mode="clip")[:, 0]
    return Played(action, value - step.reward, jnp.where(ended, 0, step.sign))


def corrected(
    policy: policies.Stored, played: Played, search_value: jax.Array, scale: float
) -> policies.Stored:
    """A round's policies [T, B, ...]. A move's logit shifts by `scale` times its change in value.

    The round's last moves stay as they are, since their next search is still to come.
    """
    change = played.sign * jnp.roll(search_value, -1, axis=0) - played.expected
    return policies.shifted(policy, played.action, scale * change.at[-1].set(0))
