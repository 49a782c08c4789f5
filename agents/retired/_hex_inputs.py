"""What Hex's network is told about connections. `_link_planes` says what a link is."""

import jax
import jax.numpy as jnp
import numpy as np

from agents._cell_sets import for_both_sides
from agents._link_planes import links
from paxzero.kit import SIX_NEIGHBOURS
from paxzero.kit.bitboards import Cells, union

NUM_INPUT_PLANES, NUM_PLANES = 3, 18


def describe(boards: jax.Array) -> tuple[jax.Array, jax.Array]:
    """For boards [B, size, size] with 1 for the player to move, who joins top to bottom.

    First float32[B, 3, cells], with a sign: the stones, and those linked to the near and the far
    edge. Then float32[B, 18, cells]: the planes of `_one_side`, for the mover and for the other.
    """
    lines = np.indices(boards.shape[1:])
    near, far = (Cells.fixed(lines == line) for line in (0, boards.shape[1] - 1))
    linked, planes = for_both_sides(_one_side, boards, near, far)
    stones = boards.reshape(len(boards), 1, -1)
    return jnp.concatenate([stones, linked[:, :2] - linked[:, 2:]], 1, jnp.float32), planes


def _one_side(own: Cells, other: Cells, near: Cells, far: Cells) -> tuple[list[Cells], list[Cells]]:
    """The stones linked to each edge, and the nine planes."""
    empty = ~(own | other)
    (to_near, soon_near), (to_far, soon_far) = (
        links(own, empty, edge, SIX_NEIGHBOURS) for edge in (near, far)
    )
    on_empty_cells = [
        *(to_near, to_far, soon_near, soon_far),
        to_near & to_far,
        (to_near & soon_far) | (soon_near & to_far),
        *(_in_a_bridge(own, twin, near | far) for twin in (empty, other)),
    ]
    planes = [*(cells & empty for cells in on_empty_cells), to_near & to_far & own]
    return [to_near & own, to_far & own], planes


def _in_a_bridge(own: Cells, twin: Cells, edges: Cells) -> Cells:
    """The cells that, like a `twin` beside them, touch the same two stones or stone and edge.

    In a corner, either side's edge counts.
    """
    board = own | ~own
    ends = [own.moved(way) | (edges - board.moved(way)) for way in SIX_NEIGHBOURS]
    return union(ends[i - 2] & twin.moved(SIX_NEIGHBOURS[i - 1]) & ends[i] for i in range(6))
