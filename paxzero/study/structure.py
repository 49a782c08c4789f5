"""What random play has found out about a game. It is stored among the network's weights."""

import functools
import math
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from paxzero.backend.rows import take_rows
from paxzero.game.game_type import MOST_PLAYERS

WEIGHT_NAME = "structure"  # of the uint8 array that holds it as JSON
FORMAT_VERSION = 2  # which has `named_moves`, and numbers beside the board
NUM_ROLES = 3  # of the cells that a move names: where it comes from, where it goes, and one more

Direction = tuple[int, ...]  # a step along each axis of the grid


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Plane(_Part):
    """One number of every cell."""

    values: list[float] = Field(
        min_length=1, max_length=32
    )  # those that came up, or a selection of them, in rising order
    blank: float  # the one that stands for an empty cell
    scale: float = Field(gt=0)  # the furthest that any was from `blank`
    is_uniform: bool = False  # is it one number for the whole board, such as a count of moves?


class Board(_Part):
    """How an observation falls into N cells with P planes, and how those become K marks.

    A mark says that a plane holds one of its values, other than the blank one. A game with no
    grid has one cell, with a plane for each number.
    """

    observation_shape: tuple[int, ...]
    grid: tuple[int, ...]
    planes_first: bool
    planes: list[Plane]  # the observation's, then those of the game's `cell_features`
    others: list[Plane] = []  # the numbers that follow the board in a flat observation

    @property
    def num_cells(self) -> int:
        return math.prod(self.grid)

    @property
    def num_entries(self) -> int:
        """How many of the observation's numbers are on the board."""
        return math.prod(self.observation_shape) - len(self.others)

    @property
    def beside(self) -> "Board":
        """The `others`, as a board with no grid."""
        shape = (len(self.others),)
        return Board(observation_shape=shape, grid=(), planes_first=False, planes=self.others)

    def to_planes(self, observations: Any) -> Any:
        """[P, B, N] from [B, ...], in NumPy or JAX."""
        if self.others:
            observations = observations[:, : self.num_entries]
        if self.planes_first:
            return observations.reshape(len(observations), -1, self.num_cells).transpose(1, 0, 2)
        return observations.reshape(len(observations), self.num_cells, -1).transpose(2, 0, 1)

    def to_marks(self, planes: Any) -> Any:
        """bool[K, B, N] from [P, B, N]. A value that never came up counts as the nearest one."""
        plane, low, high = self.mark_ranges()
        chosen = take_rows(planes, plane)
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
    overlays: list[int] = []  # marks that are no pieces, such as whose turn it is

    def blanks(self, marks: Any) -> Any:
        """bool[...] from bool[K, ...]: the cells with no piece on them."""
        pieces = np.setdiff1d(np.arange(len(marks)), self.overlays)
        return ~(marks[pieces] if self.overlays else marks).any(0)


class NamedMoves(_Part):
    """A move's *parts* are its three cells and then its words, with -1 for none."""

    # Each action's parts, and the second player's if they differ. Without any, a number means
    # another move in each position, and the game gives its `action_parts`.
    tables: list[list[list[int]]] = Field(max_length=2)
    width: int = Field(ge=NUM_ROLES, le=256)  # parts of a move
    num_words: int = Field(ge=1, le=2**15)
    movers: list[int] = Field(max_length=32)  # the marks of the pieces that move


class Lines(_Part):
    """The game ends when a player has this many stones in a row."""

    length: int = Field(ge=3, le=8)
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
    most_legal_actions: int | None = Field(default=None, ge=1)  # in one position of those games
    decisive_share: float = Field(default=1, ge=0, le=1)  # of those games, which were no draw
    num_players: int = Field(default=2, ge=1, le=MOST_PLAYERS)
    has_chance: bool = False
    # In a game with scores: the mean and the deviation of what is still to come, in random play
    usual_values: tuple[float, float] | None = None
    # In another game for three or more: the mean of that, where the network's values start
    mean_value: float = Field(default=0, gt=-1, lt=1)
    # Where there are many actions and most never came up: those that did, in any symmetric form
    met_actions: list[int] | None = None
    # What the network forecasts for each cell and judges by: the game's own targets or, where the
    # player with more stones wins, the last board
    forecast: Literal["cell_targets", "stones"] | None = None
    # Where stones drop and a line wins, the network sees them by colour and not by who is to move.
    goes_by_colour: bool = False
    # With these, the network scores a move by its parts. They hold after the `relabelling`.
    named_moves: NamedMoves | None = None

    @property
    def num_actions(self) -> int:
        return len(self.action_cells.fills)

    def to_json(self) -> str:
        """A structure that was read gives the same text again, though later releases add fields."""
        return self.model_dump_json(exclude_unset=True)

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        """It may come from a stranger's file."""
        board, cells, new = self.board, self.action_cells, self.relabelling
        size, num_cells = math.prod(board.observation_shape), board.num_cells
        num_marks, rank = len(board.mark_ranges()[0]), len(board.grid)
        needs = [need for listed in cells.needs for need in listed]
        ranges = [
            (range(1, size + 1), [num_cells, *board.grid]),
            (range(num_cells), [c for listed in cells.fills + cells.empties for c in listed]),
            (range(num_cells), [cell for cell, _ in needs]),
            (range(-1, num_marks), [mark for _, mark in needs]),
            (range(num_marks), [*cells.overlays, *(self.stones or ())]),
            (range(self.num_actions), self.met_actions or ()),
            (range(3), map(len, cells.needs)),
            ([self.num_actions], [len(cells.empties), len(cells.needs)]),
            ([num_marks * num_cells + 2], [len(self.seat_weights)]),
            ([rank], map(len, self.lines.directions if self.lines else ())),
            ([2], [rank, *map(len, self.connection.neighbours)] if self.connection else ()),
            (range(2), self.connection.axes if self.connection else ()),
        ]
        if named := self.named_moves:
            rows = [row for table in named.tables for row in table]
            ranges += [
                ([self.num_actions], map(len, named.tables)),
                ([named.width], map(len, rows)),
                (range(-1, num_cells), [cell for row in rows for cell in row[:NUM_ROLES]]),
                (range(-1, named.num_words), [word for row in rows for word in row[NUM_ROLES:]]),
                (range(num_marks), named.movers),
            ]
        orders = [(s.entries, size) for s in self.symmetries]
        orders += [(s.actions, self.num_actions) for s in self.symmetries]
        if new:
            orders += [
                (new.cells, num_cells),
                (new.marks, num_marks),
                (new.actions, self.num_actions),
            ]
        if not (
            all(number in allowed for allowed, numbers in ranges for number in numbers)
            and board.num_entries >= num_cells
            and board.num_entries % num_cells == 0
            and (self.stones or self.forecast != "stones")
            and all(len(order) == n and sorted(order) == list(range(n)) for order, n in orders)
        ):
            raise ValueError("the tables of the game's structure do not fit together")
        return self


def seat_clues(marks: Any, xp: Any = np) -> Any:
    """float32[K N + 2, B] from bool[K, N, B]: the marks, whether their count is odd, and a 1."""
    flat = marks.reshape(-1, marks.shape[-1]).astype(np.float32)
    count = flat.sum(0, keepdims=True)
    return xp.concatenate([flat, count % 2, xp.ones_like(count)])


@functools.lru_cache(maxsize=16)
def parse_structure(text: str) -> Structure:
    """From its JSON."""
    return Structure.model_validate_json(text)
