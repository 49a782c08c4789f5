"""What Gomoku's network is told about each empty cell. All of it follows from the rules."""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit.grids import LINE_DIRECTIONS, line_incidence

NUM_PLANES = 14
_THEIRS = 6  # a line's code is the mover's stones on it, plus 6 for each of the other's
_OPEN_CODES = [unit * count for unit in (1, _THEIRS) for count in (1, 2, 3, 4)]
_BITS = 3  # in one direction a cell lies on at most 5 lines, so one product counts all 8 kinds
_LOWEST_BITS = sum(1 << _BITS * kind for kind in range(len(_OPEN_CODES)))


def describe(board: jax.Array) -> jax.Array:
    """float32[B, 14, cells], for boards [B, rows, columns] with 1 for the player to move.

    A line of five cells is open if one side alone has stones on it. The mover's seven planes come
    first. They count the directions in which an empty cell lies on: several open lines with one
    stone; any with two; several with two; any with three; several with three; any with four.
    The last marks the cells where the third and fourth add up to two or more, which is most often a
    double threat.
    """
    stones = board.reshape(len(board), -1).astype(jnp.float32)
    some = several = jnp.zeros(stones.shape, jnp.int32)
    for direction in LINE_DIRECTIONS:
        counts = _open_lines(stones, line_incidence(board.shape[1:], 5, [direction]))
        over_one = ((counts >> 1) | (counts >> 2)) & _LOWEST_BITS
        some, several = some + (over_one | counts & _LOWEST_BITS), several + over_one
    # Without the barrier, XLA would work all of that out again for each plane.
    some, several = jax.lax.optimization_barrier((some * (stones == 0), several * (stones == 0)))
    planes = []
    for one in (0, 4):
        wanted = ((several, 0), (some, 1), (several, 1), (some, 2), (several, 2), (some, 3))
        side = [(packed >> _BITS * (one + more)) & (2**_BITS - 1) for packed, more in wanted]
        planes += [*side, side[2] + side[3] > 1]
    return jnp.stack(planes, axis=1, dtype=np.float32)


def _open_lines(stones: jax.Array, lines: np.ndarray) -> jax.Array:
    """int32[B, cells], whose digits count the open `lines` of each kind through a cell."""
    codes = jnp.where(stones < 0, _THEIRS, stones) @ lines
    kinds = sum((codes == code) * 2.0 ** (_BITS * i) for i, code in enumerate(_OPEN_CODES))
    return jnp.matmul(kinds, lines.T, precision="highest").astype(jnp.int32)
