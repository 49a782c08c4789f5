"""Which stored positions each learning step takes.

A position is learned from only about twice. Independent draws would then miss one in seven. So once
the buffer is full, it is sampled without replacement, one *lap* after another.
"""

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend import hashing

_LEAST_SURPRISE = 0.03  # so that what the network knows already is not forgotten
_GOLDEN_SHARE = (math.sqrt(5) - 1) / 2  # steps of this share of a circle spread most evenly
_GOLDEN_BITS = np.uint32(_GOLDEN_SHARE * 2**32)


def choose_positions(
    surprise_at: Callable[[jax.Array, jax.Array], jax.Array],
    shape: tuple[int, ...],
    num_written: jax.Array,
    step: jax.Array,
    size: int,
    num_candidates: int,
) -> tuple[jax.Array, jax.Array]:
    """Rows and games, uint32[size], in a ring of this `shape`, (R, B).

    A step looks at `size * num_candidates` positions, and takes each with a chance in proportion
    to its surprise, up to 1. That is priority sampling (Duffield, Lund and Thorup, 2007).
    """
    num_rows, num_games = shape
    count = size * num_candidates
    numbers = jnp.uint32(step) * np.uint32(count) + jnp.arange(count, dtype=jnp.uint32)
    # Laps need a fixed length. While the ring grows, they would repeat the same positions.
    rows, games, luck = jnp.where(
        num_written >= num_rows,
        _in_laps(numbers, num_rows, num_games),
        _independently(numbers, jnp.uint32(num_written), num_games),
    )
    # Neighbouring games may be alike, such as an opponent's, so a small batch skips about.
    games = games * np.uint32(_stride(num_games)) % num_games
    if num_candidates == 1:
        return rows, games
    priority = (surprise_at(rows, games) + _LEAST_SURPRISE) / hashing.uniform(luck)
    _, taken = jax.lax.top_k(priority, size)
    return rows[taken], games[taken]


def _in_laps(numbers: jax.Array, num_rows: int, num_games: int) -> jax.Array:
    """uint32[3, N]: each draw's row, game and random bits. `numbers` count a run's draws."""
    draw_of_its_game, games = jnp.divmod(numbers, np.uint32(num_games))
    lap, place = jnp.divmod(draw_of_its_game, np.uint32(num_rows))
    first_row = hashing.scramble(games) % num_rows
    rows = (place * np.uint32(_stride(num_rows)) % num_rows + first_row) % num_rows
    # A position's luck evens out from lap to lap.
    luck = hashing.scramble(rows * num_games + games + 1) + lap * _GOLDEN_BITS
    return jnp.stack([rows, games, luck])


def _independently(numbers: jax.Array, num_rows: jax.Array, num_games: int) -> jax.Array:
    """The same three arrays as `_in_laps` gives, with each row and its bits drawn at random."""
    for_rows, luck = hashing.bits_for_each(hashing.scramble(numbers), 2).T
    return jnp.stack([for_rows % num_rows, numbers % num_games, luck])


def _stride(count: int) -> int:
    """One that reaches all of `count` places, and whose product with a place fits in uint32."""
    largest = min(round(_GOLDEN_SHARE * count), 2**32 // count)
    return next(stride for stride in range(largest, 0, -1) if math.gcd(stride, count) == 1)
