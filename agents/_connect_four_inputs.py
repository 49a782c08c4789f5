"""What Connect Four's network is told about a board. All of it follows from the rules.

There are two views: the left half of the board, and the left half of its mirror image. A middle
column is in both. The batch comes last in every array, so that XLA vectorises across it.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit.grids import line_incidence

_SECOND = 5  # a line's code is the first player's stones on it, plus 5 for each of the second's
_OPEN_CODES = (3, 3 * _SECOND, 2, 2 * _SECOND)  # three of a side and none of the other, then two
_BITS = 5  # a cell lies on at most 16 lines, so one product counts all four kinds
_KIND_SCALES = np.array([2, 2, 0.5, 0.5], np.float32).reshape(4, 1, 1)
_SHADOW_BITS = 8
_SIDES = np.arange(2).reshape(2, 1, 1)


class Inputs(NamedTuple):
    """For B boards, with C cells in a view."""

    views: jax.Array  # float32[2, features, B]
    landing: jax.Array  # bool[B, 2 C]: the lowest empty cell of each column
    mover: jax.Array  # float32[B]: 1 for the first player, -1 for the second


class _Geometry(NamedTuple):
    """Tables over the 2 C cells and 2 L lines of both views, and the N cells of the board."""

    cells: np.ndarray  # int[2 C], on the board
    on_line: np.ndarray  # [2 L, N]
    through_cell: np.ndarray  # [2 C, 2 L]; a line in both views counts once
    in_column: np.ndarray  # [2 * columns of a view, 2 C]
    at_or_below: np.ndarray  # [2 C, N]
    above: np.ndarray  # [2 C + 2 L, 2 C]: is the cell, or part of the line, above that cell?


def view_columns(rows: int, columns: int) -> np.ndarray:
    """int[2, C]: the column of each cell of each view."""
    return _geometry(rows, columns).cells.reshape(2, -1) % columns


def describe(board: jax.Array) -> Inputs:
    """The inputs for boards [B, rows, columns], with 1 for the player to move.

    They go by colour and not by whose turn it is, since colour decides which rows favour whom.
    """
    batch, rows, columns = board.shape
    geometry = _geometry(rows, columns)
    stones = board.reshape(batch, -1).astype(jnp.float32).T
    mover = 1 + 2 * jnp.clip(np.ones(len(stones), np.float32) @ stones, -1, 0)
    stones *= mover
    codes = geometry.on_line @ jnp.where(stones < 0, _SECOND, stones)
    stone = np.eye(len(stones), dtype=np.float32)[geometry.cells] @ stones
    empty_below = geometry.at_or_below @ (stones == 0) - 1

    kinds = sum((codes == code) * 2.0 ** (_BITS * i) for i, code in enumerate(_OPEN_CODES))
    counts = jnp.where(stone == 0, geometry.through_cell @ kinds, 0)
    by_column = [
        _fields(jnp.matmul(geometry.in_column, cells, precision="highest"), _BITS, 4)
        for cells in (counts * (empty_below == 0), counts * (empty_below == 1))
    ]
    # While a player has a winning cell, the other can hardly reach the cells above it.
    winning = _fields(counts, _BITS, 2) > 0
    shadows = geometry.above @ (2.0**_SHADOW_BITS * winning[0] + winning[1])
    cell_shadow, line_shadow = jnp.split(_fields(shadows, _SHADOW_BITS, 2) > 0, [len(stone)], 1)

    second = jnp.floor((codes + 0.5) / _SECOND)
    first = codes - _SECOND * second
    own, other = jnp.where(_SIDES, second, first), jnp.where(_SIDES, first, second)
    planes = [
        stone == 1 - 2 * _SIDES,
        winning * jnp.where(cell_shadow, 0.7, 2.0),
        (other == 0) * (0.5 + 0.35 * own) * jnp.where(line_shadow, 0.4, 1.0),
        *(jnp.minimum(fields * _KIND_SCALES, 2) for fields in by_column),
        jnp.broadcast_to(mover, (1, 2, batch)),
    ]
    views = [p.reshape(len(p), 2, -1, batch).swapaxes(0, 1).reshape(2, -1, batch) for p in planes]
    landing = (board.reshape(batch, -1) == 0) @ geometry.at_or_below.T == 1
    return Inputs(jnp.concatenate(views, 1, jnp.float32), landing, mover)


def _fields(packed: jax.Array, bits: int, count: int) -> jax.Array:
    """int32[count, n, B]: the numbers that share the digits of float32[n, B], lowest first."""
    return (packed.astype(jnp.int32) >> bits * np.arange(count)[:, None, None]) & (2**bits - 1)


@functools.cache
def _geometry(rows: int, columns: int) -> _Geometry:
    grid = np.arange(rows * columns).reshape(rows, columns)
    width = (columns + 1) // 2
    cells = np.concatenate([grid[:, :width], grid[:, ::-1][:, :width]]).reshape(-1)
    lines = line_incidence((rows, columns), 4).T
    left = lines[2 * (lines @ (grid.reshape(-1) % columns)) <= 4 * (columns - 1)]
    on_line = np.concatenate([left, left[:, grid[:, ::-1].reshape(-1)]])
    counted = np.isin(np.arange(len(on_line)), np.unique(on_line, axis=0, return_index=True)[1])
    in_column = np.kron(np.eye(2), np.tile(np.eye(width), rows))
    all_cells = grid.reshape(-1, 1)
    above = ((all_cells - cells) % columns == 0) & (all_cells < cells)
    at_or_below = (((all_cells - cells) % columns == 0) & ~above).T
    above = np.concatenate([above[cells], on_line @ above > 0])
    tables = (on_line, on_line.T[cells] * counted, in_column, at_or_below, above)
    return _Geometry(cells, *(table.astype(np.float32) for table in tables))
