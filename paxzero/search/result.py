"""What a search returns."""

from typing import NamedTuple

import jax


class SearchResult(NamedTuple):
    """For B positions with A actions. Values are for the player to move."""

    action: jax.Array  # int32[B], legal unless the game is over
    policy: jax.Array  # float32[B, A], the search's improvement on the network's policy
    value: jax.Array  # float32[B]
    visits: jax.Array  # int32[B, A]
    lower: jax.Array  # float32[B]: the proven bounds on the value
    upper: jax.Array
