"""Grids as arrays: lines, neighbours, flood fill and symmetries. Cells are numbered row by row."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

Directions = Sequence[tuple[int, ...]]
"""Steps as (rows down, columns to the right)."""
Forms = list[tuple[np.ndarray, np.ndarray]]
"""What a game's `symmetries` returns."""

FOUR_NEIGHBOURS = ((-1, 0), (0, -1), (0, 1), (1, 0))
SIX_NEIGHBOURS = ((-1, 0), (-1, 1), (0, 1), (1, 0), (1, -1), (0, -1))  # in order round a hexagon
EIGHT_NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))
LINE_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def lines(
    shape: Sequence[int], length: int, directions: Directions = LINE_DIRECTIONS
) -> np.ndarray:
    """int[lines, length]: the cells of every straight run that fits on a grid of any rank."""
    starts = np.indices(shape).reshape(len(shape), -1, 1)
    runs = [np.zeros((0, length), int)]
    for direction in directions:
        places = starts + np.outer(direction, np.arange(length))[:, None]  # [rank, cells, length]
        ends = places[..., -1].T
        fits = ((ends >= 0) & (ends < shape)).all(1)
        runs.append(np.ravel_multi_index(tuple(places[:, fits]), shape))
    return np.concatenate(runs)


def line_incidence(
    shape: Sequence[int], length: int, directions: Directions = LINE_DIRECTIONS
) -> np.ndarray:
    """float32[cells, lines]: 1 where a cell lies on one of those runs."""
    cells = lines(shape, length, directions)
    on_line = np.zeros((np.prod(shape), len(cells)), np.float32)
    on_line[cells, np.arange(len(cells))[:, None]] = 1
    return on_line


def shift(cells: jax.Array, direction: tuple[int, ...]) -> jax.Array:
    """[rows, columns] with every entry one step further. Zeros come in at the edge."""
    cells = jnp.asarray(cells)
    return jax.lax.pad(cells, jnp.zeros((), cells.dtype), [(n, -n, 0) for n in direction])


def has_line(cells: jax.Array, length: int, directions: Directions = LINE_DIRECTIONS) -> jax.Array:
    """A boolean scalar: are so many of bool[rows, columns] in a row?"""
    return cells.reshape(-1)[lines(cells.shape, length, directions)].all(1).any()


def neighbours(cells: jax.Array, directions: Directions = FOUR_NEIGHBOURS) -> jax.Array:
    """bool[rows, columns]: the cells one step from any of these."""
    return jnp.stack([shift(cells, direction) for direction in directions]).any(0)


def flood_fill(
    start: jax.Array, within: jax.Array, directions: Directions = FOUR_NEIGHBOURS
) -> jax.Array:
    """bool[rows, columns]: the cells of `within` that are joined to those of them in `start`."""

    def spread(state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        reached, front = state
        front = neighbours(front, directions) & within & ~reached
        return reached | front, front

    seeds = jnp.asarray(start & within)
    return jax.lax.while_loop(lambda state: state[1].any(), spread, (seeds, seeds))[0]


def grid_symmetries(state: np.ndarray, action_weights: np.ndarray) -> Forms:
    """Every turn and reflection that keeps the shape of `state` [rows, columns, ...].

    The weights of actions beyond the cells, such as a pass, stay where they are.
    """
    rows, columns = state.shape[:2]
    cells, others = np.split(np.asarray(action_weights), [rows * columns])
    grid = cells.reshape(rows, columns)
    return [
        (np.rot90(board, turns), np.concatenate([np.rot90(weights, turns).reshape(-1), others]))
        for board, weights in ((state, grid), (np.fliplr(state), np.fliplr(grid)))
        for turns in range(0, 4, 1 if rows == columns else 2)
    ]
