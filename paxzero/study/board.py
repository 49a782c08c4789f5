"""Finds the grid in an observation, and the values that its cells take."""

import math
from typing import Any

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.study.structure import Board, Plane

_MOST_VALUES = 32  # of a plane, each of which gets a mark
_SELECTED_VALUES = 16  # that get one, of a plane that has more
_MOST_INPUTS = 4096  # marks times cells, beyond which a plane gets fewer marks
_MOST_ENTRIES = 2**19  # that are looked at
_SHORTEST_SERIES = 4
_LONGEST_ROW = 400
_MOST_CELLS = 64 * 64


def possible_boards(
    observations: np.ndarray,
    cell_features: np.ndarray,
    may_grow: bool = False,
    declared: tuple[int, ...] | None = None,
) -> list[Board]:
    """For observations [M, ...] and the game's own features [M, F], the likeliest first.

    There are several only for a flat list, which may be a rectangle row by row. If the numbers
    `may_grow`, as good play takes them beyond what random play reaches, there is room for more.
    `declared` is the game's `board_shape`.
    """
    count = max(_MOST_ENTRIES // observations[0].size, 256)
    rows = np.unique(np.linspace(0, len(observations) - 1, count).astype(int))
    observations, cell_features = (
        a[rows].astype(np.float32) for a in (observations, cell_features)
    )

    def described(planes: np.ndarray) -> list[Plane]:
        most = int(np.clip(_MOST_INPUTS // max(planes[:, 0].size, 1), 3, _MOST_VALUES))
        found = [_describe(plane, most) for plane in planes]
        return [_continued(plane, most) if may_grow else plane for plane in found]

    size, others = math.prod(declared or ()), list[Plane]()
    if not declared:
        grids = _possible_grids(observations)
    else:
        grids = [(declared[:-1] if size else (), False)]
        others = described(observations[:, size:].T[..., None]) if size else []
    boards = []
    for grid, planes_first in grids:
        board = Board(
            observation_shape=observations.shape[1:],
            grid=grid,
            planes_first=planes_first,
            planes=[],
            others=others,
        )
        planes = described(all_planes(board, observations, cell_features))
        boards.append(board.model_copy(update={"planes": planes}))
    return boards


def declared_board(env: Enviroment) -> tuple[int, ...] | None:
    """The game's `board_shape`, if it has one."""
    if not has_hook(env, "board_shape"):
        return None
    shape = tuple(env.board_shape())
    observed = jax.eval_shape(lambda env: env.canonical_observation(), env).shape
    is_a_shape = len(shape) > 1 and all(isinstance(n, int) and n >= 0 for n in shape)
    if not is_a_shape or len(observed) != 1 or math.prod(shape) > observed[0]:
        raise UserError(
            f"{type(env).__name__}.board_shape gives {shape}, and the observation has the shape "
            f"{observed}. That must be a flat list which begins with (rows, columns, planes)."
        )
    return shape


def all_planes(board: Board, observations: Any, cell_features: Any, xp: Any = np) -> Any:
    """[P, M, N]: the observation's planes, then the features'. `xp` is NumPy or `jax.numpy`."""
    planes = board.to_planes(observations)
    if cell_features is None or not cell_features.size:
        return planes
    if cell_features.shape[1] % board.num_cells:
        raise UserError(
            f"cell_features gives {cell_features.shape[1]} numbers, but the observation has "
            f"{board.num_cells} cells. Give an array of shape {(*board.grid, 'features')}."
        )
    extra = cell_features.reshape(len(cell_features), board.num_cells, -1)
    return xp.concatenate([planes, extra.transpose(2, 0, 1)])


def _possible_grids(observations: np.ndarray) -> list[tuple[tuple[int, ...], bool]]:
    """Each with whether the planes come before it."""
    observations = observations.reshape(-1, *(n for n in observations.shape[1:] if n > 1))
    shape, values = observations.shape[1:], np.unique(observations)
    if len(shape) < 2:
        return _grids_in_a_list(observations.reshape(len(observations), -1), len(values))
    if len(shape) == 3 and (axis := _axis_of_pieces(observations)):
        grid, planes_first = (shape[1:], True) if axis == 1 else (shape[:2], False)
    elif len(shape) == 2 or (len(set(shape)) == 1 and (len(values) > 2 or len(shape) > 3)):
        grid, planes_first = shape, False
    elif len(set(shape[:-1])) == 1:
        grid, planes_first = shape[:-1], False
    elif len(set(shape[1:])) == 1 or (
        len(shape) == 3 and _oddness(*shape) < _oddness(*shape[::-1])
    ):
        grid, planes_first = shape[1:], True
    else:
        grid, planes_first = shape[:2], False
    return [(grid if math.prod(grid) <= _MOST_CELLS else (), planes_first)]


def _axis_of_pieces(observations: np.ndarray) -> int | None:
    """Of observations [M, a, b, c]: 1 or 3, if that axis clearly has a plane for each piece.

    A cell holds one piece at most, so the number of planes that mark it differs by at most 1 from
    cell to cell. Summed along the board's rows or columns instead, the counts differ by more.
    """
    spreads = [np.ptp(np.count_nonzero(observations, axis), (1, 2)).max() for axis in (1, 2, 3)]
    if spreads[0] <= 1 and min(spreads[1:]) >= 3:
        return 1
    return 3 if spreads[2] <= 1 and min(spreads[:2]) >= 3 else None


def _oddness(num_planes: int, *grid: int) -> float:
    """Lower for a likelier reading of a shape: most boards are nearly square, with few planes."""
    return max(grid) / min(grid) * math.sqrt(num_planes)


def _grids_in_a_list(rows: np.ndarray, num_values: int) -> list[tuple[tuple[int, ...], bool]]:
    size = rows.shape[1]
    # Numbers of many different kinds are no cells of one board.
    if size < 2 or num_values > _SELECTED_VALUES:
        return [((), False)]
    for num_planes in (1, 2, 3) if num_values == 2 else (1,):
        side = math.isqrt(size // num_planes)
        if side < 3 or num_planes * side**2 != size:
            continue
        # Planes of stones never overlap.
        marked = rows == rows.max()
        if marked.reshape(len(rows), num_planes, -1).sum(1).max() <= 1:
            return [((side, side), True)]
        if marked.reshape(len(rows), -1, num_planes).sum(2).max() <= 1:
            return [((side, side), False)]
    heights = [
        n for n in range(3, size // 3 + 1) if size % n == 0 and n**2 <= 4 * size <= 16 * n**2
    ]
    as_a_row = (size,) if size <= _LONGEST_ROW else ()
    return [(as_a_row, False), *(((n, size // n), False) for n in heights)]


def _describe(plane: np.ndarray, most_values: int) -> Plane:
    values, counts = np.unique(np.nan_to_num(plane, posinf=0, neginf=0), return_counts=True)
    likeliest_blank = values[0] if len(values) == 2 else values[counts.argmax()]
    blank = 0.0 if 0 in values else likeliest_blank
    scale = np.abs(values - blank).max() or max(abs(blank), 1)
    # A plane that never changed may be for a piece that random play does not reach.
    is_uniform = bool(len(values) > 1 and plane.shape[1] > 1 and (plane == plane[:, :1]).all())
    if len(values) > most_values:
        count = min(most_values, _SELECTED_VALUES)
        commonest = values[np.argsort(-counts, kind="stable")[: count // 2]]
        weights = np.cumsum(counts * ~np.isin(values, commonest))
        shares = np.linspace(0.05, 0.95, count - len(commonest))
        spread = values[np.searchsorted(weights, shares * weights[-1])]
        values = np.unique([blank, *commonest, *spread])
    return Plane(
        values=values.tolist(), blank=float(blank), scale=float(scale), is_uniform=is_uniform
    )


def _continued(plane: Plane, most_values: int) -> Plane:
    """With twice as many values, if they rise by equal steps or by equal factors."""
    values = np.array([value for value in plane.values if value > 0])
    if len(values) < _SHORTEST_SERIES:
        return plane
    counts = np.arange(1, min(len(values), most_values - len(plane.values)) + 1)
    steps, factors = np.diff(values), values[1:] / values[:-1]
    if np.allclose(steps, steps[0], 1e-3):
        more = values[-1] + steps[0] * counts
    elif np.allclose(factors, factors[0], 1e-3):
        more = values[-1] * factors[0] ** counts
    else:
        return plane
    return plane.model_copy(update={"values": plane.values + more.tolist()})
