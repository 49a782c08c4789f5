"""What a search returns."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paxzero.search.tree import Root

_WEIGHT_OF_THE_POLICY = 0.3


class SearchResult(NamedTuple):
    """For B positions with A actions. Values are for the player to move."""

    action: jax.Array  # int32[B], legal unless the game is over
    policy: jax.Array  # float32[B, A], the search's improvement on the network's policy
    value: jax.Array  # float32[B]
    visits: jax.Array  # int32[B, A]
    lower: jax.Array  # float32[B]: the proven bounds on the value
    upper: jax.Array
    surprise: jax.Array  # float32[B]: how far the search has moved from the network's opinion


def measure_surprise(root: Root, policy: jax.Array, value: jax.Array) -> jax.Array:
    """float32[B]: the change in value, plus some of the KL divergence of the `policy` [A, B]."""
    divergence = (policy * (jnp.log(policy + 1e-9) - jnp.log(root.priors + 1e-9))).sum(0)
    return jnp.abs(value - root.network_value) + _WEIGHT_OF_THE_POLICY * divergence
