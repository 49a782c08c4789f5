"""Planes for a network, worked out on bitboards."""

from collections.abc import Callable, Iterable, Sequence

import jax
import jax.numpy as jnp

from paxzero.kit.bitboards import Cells


def for_both_sides(
    one_side: Callable[..., Sequence[list[Cells]]], boards: jax.Array, *by_side: Cells
) -> list[jax.Array]:
    """float32[B, 2 S, cells] for each list of S sets that `one_side(own, other, ...)` gives.

    The boards are [B, rows, columns]. The side shown as 1 comes first, as it does in `by_side`.
    """
    own, other = (
        jax.vmap(jax.vmap(Cells.of))(jnp.stack([boards == side, boards == -side]))
        for side in (1, -1)
    )
    sets = jax.vmap(jax.vmap(one_side, (0, 0, *[None] * len(by_side))))(own, other, *by_side)
    # Without the barrier, XLA would work each word out again for each of its cells.
    joined = [jax.tree.map(_side_by_side, *cells) for cells in jax.lax.optimization_barrier(sets)]
    return [jax.vmap(jax.vmap(Cells.to_mask))(cells).astype(jnp.float32) for cells in joined]


def _side_by_side(*words: jax.Array) -> jax.Array:
    """[B, 2 S] from S words [2, B]."""
    return jnp.stack(words, axis=1).reshape(2 * len(words), -1).T


def at_least(most: int, sets: Iterable[Cells]) -> list[Cells]:
    """The cells that are in one or more of the sets, in two or more, and so on up to `most`."""
    first, *others = sets
    counted = [first, *[first ^ first] * (most - 1)]
    for cells in others:
        raised = [cells, *(level & cells for level in counted[:-1])]
        counted = [level | more for level, more in zip(counted, raised, strict=True)]
    return counted
