"""Inputs for a game that is won with a chain between two edges: what is linked to each edge.

A cell is linked to an edge if it lies on it, or touches a linked stone, or touches two empty cells
that do either: the other side can take only one of them. Links that need the same empty cell are
all counted, so a link is a hint and no proof.
"""

import jax
import jax.numpy as jnp
import numpy as np

from agents._cell_sets import at_least, for_both_sides
from paxzero.kit.bitboards import Cells
from paxzero.kit.grids import Directions
from paxzero.study.structure import Connection


def link_planes(boards: jax.Array, rule: Connection) -> jax.Array:
    """float32[12, cells, B] for boards [B, rows, columns] with 1 for the player to move.

    For each side: the cells linked to either of its edges, those one move from that, those linked
    to both, and those that are linked to one and one move from the other.
    """
    places = np.indices(boards.shape[1:])
    # Seats whose aims are alike have been relabelled to run the same way, and then the other
    # player's chain runs across it.
    axes = [rule.axes[0], 1 - rule.axes[0]]
    edges = [np.stack([places[a] == end % boards.shape[1 + a] for a in axes]) for end in (0, -1)]

    def one_side(own: Cells, other: Cells, near: Cells, far: Cells) -> list[list[Cells]]:
        empty = ~(own | other)
        (to_near, soon_near), (to_far, soon_far) = (
            links(own, empty, edge, rule.neighbours) for edge in (near, far)
        )
        almost = (to_near & soon_far) | (soon_near & to_far)
        return [
            [c - other for c in (to_near, to_far, soon_near, soon_far, to_near & to_far, almost)]
        ]

    (planes,) = for_both_sides(one_side, boards, *map(Cells.fixed, edges))
    return planes.transpose(1, 2, 0)


def links(own: Cells, empty: Cells, edge: Cells, neighbours: Directions) -> tuple[Cells, Cells]:
    """The cells linked to `edge`, and those that would be if the empty ones of them held stones."""

    def linked_to(stones: Cells) -> Cells:
        touching = stones.neighbours(neighbours) | edge
        _, twice = at_least(2, ((touching & empty).moved(way) for way in neighbours))
        return stones | touching | twice

    def spread(stones: Cells, _: None) -> tuple[Cells, Cells]:
        def grow(state: tuple[Cells, jax.Array]) -> tuple[Cells, jax.Array]:
            linked = linked_to(stones | (state[0] & own))
            return linked, ((linked - state[0]) & own).any()

        linked, _ = jax.lax.while_loop(lambda state: state[1], grow, (stones, jnp.bool_(True)))
        return linked & (own | empty), linked

    _, both = jax.lax.scan(spread, own ^ own, length=2)
    return both.pick(jnp.int32(0)), both.pick(jnp.int32(1))
