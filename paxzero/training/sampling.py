"""Which stored positions each learning step takes.

A position is learned from only about twice. Random draws would then miss one in seven, and take as
many four times or more. So the steps go round the buffer in laps, in a scattered order.
"""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base import hashing

_LEAST_SURPRISE = 0.03  # so that what the network knows already is not forgotten
# A prime, so as a stride it reaches every row. It is near 2**32 / the golden ratio, so its
# multiples also spread evenly over uint32.
_GOLDEN_PRIME = np.uint32(2654435761)


def choose_positions(
    surprise: jax.Array, num_written: jax.Array, step: jax.Array, size: int, num_candidates: int
) -> tuple[jax.Array, jax.Array]:
    """Rows and games, uint32[size], in a ring whose positions have this float32[R, B] `surprise`.

    A step passes `size * num_candidates` positions, and takes each with a chance in proportion to
    its surprise, up to 1. That is priority sampling (Duffield, Lund and Thorup, 2007).
    """
    (num_rows, num_games), count = surprise.shape, size * num_candidates
    filled = jnp.minimum(num_written, num_rows).astype(jnp.uint32)
    passed = jnp.uint32(step) * np.uint32(count) + jnp.arange(count, dtype=jnp.uint32)
    turn, games = jnp.divmod(passed, np.uint32(num_games))
    lap, place = jnp.divmod(turn, filled)
    rows = (place * (_GOLDEN_PRIME % filled) + hashing.scramble(games) % filled) % filled
    if num_candidates == 1:
        return rows, games
    # A position's luck evens out from lap to lap.
    luck = hashing.uniform(hashing.scramble(rows * num_games + games + 1) + lap * _GOLDEN_PRIME)
    _, taken = jax.lax.top_k((surprise[rows, games] + _LEAST_SURPRISE) / luck, size)
    return rows[taken], games[taken]
