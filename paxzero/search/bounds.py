"""Proven results, as a lower and an upper bound on every move's exact value.

A move that nothing is known about has bounds (-1, 1). Bounds shrink towards zero by a hair
for each move they are backed up, so a quick win outranks a slow one and a slow loss a quick
one. Arrays hold a node's moves on their first axis: [A, B].
"""

import math

import jax
import jax.numpy as jnp

ILLEGAL = -2.0  # both bounds of an illegal move: below every real value
_DISCOUNT = 1 - 2**-17
_TOLERANCE = 2**-7  # bounds this close differ only in how long the game lasts


def through_move(
    lower: jax.Array, upper: jax.Array, reward: jax.Array, sign: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """A move's bounds for its mover, from those of the position it leads to. All [B]."""
    lower, upper = jnp.where(sign > 0, lower, -upper), jnp.where(sign > 0, upper, -lower)
    return (
        jnp.clip(reward + _DISCOUNT * lower, -1, 1),
        jnp.clip(reward + _DISCOUNT * upper, -1, 1),
    )


def discounted(value: jax.Array) -> jax.Array:
    """`value` discounted by one move, so that quicker wins rank higher."""
    return _DISCOUNT * value


def may_exceed(upper: jax.Array, lower: jax.Array) -> jax.Array:
    """Could the result be better than `lower`, and not merely sooner?"""
    return upper > lower + _TOLERANCE


def contenders(lower: jax.Array, upper: jax.Array) -> jax.Array:
    """bool[A, B]: the moves that no proof rules out as the one to play."""
    floor, ceiling = lower.max(0), upper.max(0)
    decided = ~may_exceed(ceiling, floor)
    # In a lost position rank moves by upper bound (longest defence), otherwise by lower bound.
    merit = jnp.where(decided & (ceiling < 0), upper, lower)
    surest = (merit == merit.max(0)) & (decided | may_exceed(floor, jnp.float32(-1)))
    return surest | may_exceed(upper, floor)


def undiscounted(value: jax.Array) -> jax.Array:
    """A decided node's value, with wins and losses at exactly 1 and -1."""
    return jnp.where(jnp.abs(value) > 1 - _TOLERANCE, jnp.sign(value), value)


def moves_to_end(lower: float, upper: float) -> int | None:
    """Within how many moves, of both players, a node is proven won or lost. None if neither."""
    certain = max(lower, -upper)
    if certain <= 1 - _TOLERANCE:
        return None
    return 1 + round(math.log(certain) / math.log(_DISCOUNT))
