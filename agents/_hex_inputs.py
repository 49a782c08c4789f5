"""What Hex's network is told about connections. All of it follows from the rules.

A cell is linked to an edge if it lies on it, or touches a linked stone, or touches two empty cells
that do either: the other side can take only one of them. Links that need the same empty cell are
all counted, so a link is a hint and no proof.
"""

import jax
import jax.numpy as jnp
import numpy as np

from games._bitboard import Cells, union
from games.hex import DIRECTIONS

NUM_INPUT_PLANES, NUM_PLANES = 3, 18


def describe(boards: jax.Array) -> tuple[jax.Array, jax.Array]:
    """For boards [B, size, size] with 1 for the player to move, who joins top to bottom.

    First float32[B, 3, cells], with a sign: the stones, and those linked to the near and the far
    edge. Then float32[B, 18, cells]: the planes of `_one_side`, for the mover and for the other.
    """
    lines = np.indices(boards.shape[1:])
    near, far = (Cells.fixed(lines == line) for line in (0, boards.shape[1] - 1))
    own, other = (
        jax.vmap(jax.vmap(Cells.of))(jnp.stack([boards == side, boards == -side]))
        for side in (1, -1)
    )
    sets = jax.vmap(jax.vmap(_one_side, (0, 0, None, None)))(own, other, near, far)
    # Without the barrier, XLA would work each word out again for each of its cells.
    sets = jax.lax.optimization_barrier(sets)
    linked, planes = (jax.tree.map(_side_by_side, *cells) for cells in sets)
    linked, planes = (
        jax.vmap(jax.vmap(Cells.to_mask))(cells).astype(jnp.float32) for cells in (linked, planes)
    )
    stones = boards.reshape(len(boards), 1, -1)
    return jnp.concatenate([stones, linked[:, :2] - linked[:, 2:]], 1, jnp.float32), planes


def _side_by_side(*words: jax.Array) -> jax.Array:
    """[B, 2 S] from S words [2, B]."""
    return jnp.stack(words, axis=1).reshape(2 * len(words), -1).T


def _one_side(own: Cells, other: Cells, near: Cells, far: Cells) -> tuple[list[Cells], list[Cells]]:
    """The stones linked to each edge, and the nine planes."""
    empty = ~(own | other)
    (to_near, soon_near), (to_far, soon_far) = (_links(own, empty, edge) for edge in (near, far))
    on_empty_cells = [
        *(to_near, to_far, soon_near, soon_far),
        to_near & to_far,
        (to_near & soon_far) | (soon_near & to_far),
        *(_in_a_bridge(own, twin, near | far) for twin in (empty, other)),
    ]
    planes = [*(cells & empty for cells in on_empty_cells), to_near & to_far & own]
    return [to_near & own, to_far & own], planes


def _links(own: Cells, empty: Cells, edge: Cells) -> tuple[Cells, Cells]:
    """The cells linked to `edge`, and those that would be if the empty ones of them held stones."""

    def linked_to(stones: Cells) -> Cells:
        touching = stones.neighbours(DIRECTIONS) | edge
        once = twice = stones ^ stones
        for direction in DIRECTIONS:
            moved = (touching & empty).moved(direction)
            once, twice = once | moved, twice | (once & moved)
        return stones | touching | twice

    def spread(stones: Cells, _: None) -> tuple[Cells, Cells]:
        def grow(state: tuple[Cells, jax.Array]) -> tuple[Cells, jax.Array]:
            linked = linked_to(stones | (state[0] & own))
            return linked, ((linked - state[0]) & own).any()

        linked, _ = jax.lax.while_loop(lambda state: state[1], grow, (stones, jnp.bool_(True)))
        return linked & (own | empty), linked

    _, both = jax.lax.scan(spread, own ^ own, length=2)
    return both.pick(jnp.int32(0)), both.pick(jnp.int32(1))


def _in_a_bridge(own: Cells, twin: Cells, edges: Cells) -> Cells:
    """The cells that, like a `twin` beside them, touch the same two stones or stone and edge."""
    board = own | ~own
    ends = [own.moved(way) | (edges - board.moved(way)) for way in DIRECTIONS]
    return union(ends[i - 2] & twin.moved(DIRECTIONS[i - 1]) & ends[i] for i in range(6))
