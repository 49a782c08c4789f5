"""Inputs for a game that is won with a line: how near each line is to being made."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit.grids import line_incidence
from paxzero.study.structure import Lines

_STAGES = 3  # lines that lack one, two or three stones are counted
_BITS = 4  # for each side and stage. float32 holds all six counts exactly.
_LOWEST_BITS = sum(1 << _BITS * kind for kind in range(2 * _STAGES))


class LineInputs(NamedTuple):
    """For B boards of N cells and L lines. A line is open to a side if the other is not on it."""

    planes: jax.Array  # float32[12, N, B]
    wins: jax.Array  # bool[2, N, B]: the empty cells that would complete a line, for each side
    lines: jax.Array  # float32[2, L, B]: for each side, how full each of its open lines is

    @property
    def threats(self) -> jax.Array:
        """float32[4, N, B]: the planes of lines that lack one stone and two, for each side."""
        planes = self.planes[np.array([0, 1, _STAGES, _STAGES + 1])]
        return jnp.minimum(planes * np.array([2, 0.6, 2, 0.6], np.float32)[:, None, None], 2)


def line_inputs(grid: tuple[int, ...], rule: Lines, own: jax.Array, other: jax.Array) -> LineInputs:
    """From each side's stones, bool[N, B].

    For each side and stage, two planes count the directions in which an empty cell lies on an
    open line, and those in which it lies on several.
    """
    length, theirs = rule.length, rule.length + 1
    stones = jnp.where(other, np.float32(theirs), own)
    kinds = [unit * (length - lacking) for unit in (1, theirs) for lacking in range(1, _STAGES + 1)]
    all_codes, some, several = [], jnp.int32(0), jnp.int32(0)
    for direction in rule.directions:
        on_line = line_incidence(grid, length, [direction])
        codes = on_line.T @ stones  # own stones on each line, plus `theirs` for each of the other's
        digits = sum((codes == code) * 2.0 ** (_BITS * i) for i, code in enumerate(kinds))
        counts = jnp.matmul(on_line, digits, precision="highest").astype(jnp.int32)
        over_one = ((counts >> 1) | (counts >> 2) | (counts >> 3)) & _LOWEST_BITS
        some, several = some + (over_one | counts & _LOWEST_BITS), several + over_one
        all_codes.append(codes)
    # Without the barrier, XLA would work all of that out again for each plane.
    packed = jax.lax.optimization_barrier(jnp.stack([some, several]) * (stones == 0))
    shifts = _BITS * np.arange(2 * _STAGES).reshape(-1, 1, 1)
    planes = ((packed[:, None] >> shifts) & (2**_BITS - 1)).reshape(-1, *own.shape)

    codes = jnp.concatenate(all_codes)
    num_other = jnp.floor((codes + 0.5) / theirs)
    num_own = codes - theirs * num_other
    fullness = [
        (b == 0) * (0.5 + 1.4 * a / length) for a, b in ((num_own, num_other), (num_other, num_own))
    ]
    wins = jnp.stack([planes[0], planes[_STAGES]]) > 0
    return LineInputs(planes.astype(jnp.float32), wins, jnp.stack(fullness))


def shadowed(
    grid: tuple[int, ...], rule: Lines, inputs: LineInputs, lies_below: np.ndarray
) -> tuple[jax.Array, jax.Array]:
    """`wins` and `lines`, where stones drop. `lies_below` is float32[N, N].

    While one side would win on a cell, the other can hardly reach those above. They count less.
    """
    above_a_win = lies_below.T @ inputs.wins[::-1].astype(jnp.float32)
    on_line = line_incidence(grid, rule.length, rule.directions)
    wins = inputs.wins * jnp.where(above_a_win > 0, 0.35, 1)
    return wins, inputs.lines * jnp.where(on_line.T @ above_a_win > 0, 0.4, 1)
