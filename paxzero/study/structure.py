"""What random play has found out about a game. It is stored among the network's weights."""

import functools
import math
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

WEIGHT_NAME = "structure"  # of the uint8 array that holds it as JSON
FORMAT_VERSION = 1

Direction = tuple[int, ...]  # a step along each axis of the grid


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Plane(_Part):
    """One number of every cell."""

    values: list[float]  # those that came up, or a selection of them, in rising order
    blank: float  # the one that stands for an empty cell
    scale: float  # the furthest that any was from `blank`


class Board(_Part):
    """How an observation falls into N cells with P planes, and how those become K marks.

    A mark says that a plane holds one of its values, other than the blank one. A game with no
    grid has one cell, with a plane for each number.
    """

    observation_shape: tuple[int, ...]
    grid: tuple[int, ...]
    planes_first: bool
    planes: list[Plane]  # the observation's, then those of the game's `cell_features`

    @property
    def num_cells(self) -> int:
        return math.prod(self.grid)

    def to_planes(self, observations: Any) -> Any:
        """[P, B, N] from [B, ...], in NumPy or JAX."""
        if self.planes_first:
            return observations.reshape(len(observations), -1, self.num_cells).transpose(1, 0, 2)
        return observations.reshape(len(observations), self.num_cells, -1).transpose(2, 0, 1)

    def to_marks(self, planes: Any) -> Any:
        """bool[K, B, N] from [P, B, N]. A value that never came up counts as the nearest one."""
        plane, low, high = self.mark_ranges()
        chosen = planes[plane]
        return (chosen > low[:, None, None]) & (chosen <= high[:, None, None])

    def mark_ranges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each mark: its plane, and the bounds of the values that set it."""
        rows = []
        for index, plane in enumerate(self.planes):
            values = np.array(plane.values)
            bounds = [-np.inf, *(values[1:] + values[:-1]) / 2, np.inf]
            rows += [(index, *bounds[i : i + 2]) for i in np.flatnonzero(values != plane.blank)]
        plane_of, low, high = np.array(rows or [(0, np.inf, np.inf)], np.float32).T
        return plane_of.astype(int), low, high


class Relabelling(_Part):
    """Turns the second player's positions, so that they look like the first player's.

    Each list says where an entry is taken from.
    """

    cells: list[int]
    marks: list[int]
    actions: list[int]


class ActionCells(_Part):
    """For each action, the cells that it changes."""

    fills: list[list[int]]
    empties: list[list[int]]
    drops: bool  # does an action fill just the first blank one of its cells?
    needs: list[list[tuple[int, int]]]  # (cell, mark) wherever it was legal; mark -1 is blank


class Lines(_Part):
    """The game ends when a player has this many stones in a row."""

    length: int
    directions: list[Direction]


class Connection(_Part):
    """The game is won with a chain of stones between two opposite edges."""

    neighbours: list[Direction]
    axes: tuple[int, int]  # along which the first and the second player's chains run


class Symmetry(_Part):
    """Where each entry of the flattened observation, and each action, is taken from."""

    entries: list[int]
    actions: list[int]


class Structure(_Part):
    """`action_cells` and `connection` hold after the `relabelling`, and `symmetries` before it."""

    format_version: int = FORMAT_VERSION
    board: Board
    stones: tuple[int, int] | None  # the marks of the mover's stones, and of the other player's
    relabelling: Relabelling | None
    action_cells: ActionCells
    lines: Lines | None
    connection: Connection | None
    symmetries: list[Symmetry]  # the identity first
    unproven_actions: list[int]  # the symmetries are not used where one of these is legal
    seat_weights: list[float]  # which guess the seat where it is not given
    action_feature_scales: list[float]
    game_length: float  # means over the random games
    num_legal_actions: float

    @property
    def num_actions(self) -> int:
        return len(self.action_cells.fills)


@functools.lru_cache(maxsize=16)
def parse_structure(text: str) -> Structure:
    """From its JSON."""
    return Structure.model_validate_json(text)
