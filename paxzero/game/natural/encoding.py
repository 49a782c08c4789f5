"""All that was found out about a game's natural rules. It is stored with the model, as JSON."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal

FORMAT_VERSION = 1
EVERY = "*"  # the name of the part that reads each item of a container
PENDING_MOVE, OUTCOMES = "(move)", "(outcomes)"  # read like attributes, while chance is to move

Key = tuple[str, ...]
"""Names one input: the attributes, keys and indexes that lead to a value, and then its word."""

How = Literal[
    "ignored",
    "constant",  # noted only if its word is no longer the `usual` one
    "word",  # an input for each value
    "number",  # one input for its size
    "cell",  # a coordinate, which marks a plane
    "bits",  # an integer with a bit for each cell
    "fields",  # each attribute, key or index has a part of its own
    "each",  # one part reads all the values, and their keys keep them apart
    "items",  # one part reads all the values, which are added up
    "grid",  # rows of cells
    "cells",  # one sequence of all the cells, row by row
    "map",  # values by coordinate
]


@dataclass(frozen=True)
class Reading:
    """How a value becomes inputs. One that does not fit, such as None, is read as a word."""

    how: How
    parts: dict[str, "Reading"] = field(default_factory=dict)  # by field, by index, or EVERY
    usual: str = ""
    at: tuple[str, ...] = ()  # the fields that give the cell on which the others are read
    is_also_a_word: bool = False
    is_between_cells: bool = False  # has it a row and a column fewer than the board, as walls do?


@dataclass(frozen=True)
class Board:
    """The cells, and how coordinates name them. Without a board, it has no rows."""

    rows: int = 0
    columns: int = 0
    origin: tuple[int, int] = (0, 0)  # the coordinates of the first cell
    is_swapped: bool = False  # does a pair of numbers give the column first?
    has_named_cells: bool = False  # do moves write them as in "a1"?
    counts_upwards: bool = False  # is "a1" in the last row?
    is_hexagonal: bool = False
    holes: tuple[int, ...] = ()  # cells of the rectangle that the game does not have

    @property
    def num_cells(self) -> int:
        return self.rows * self.columns


@dataclass(frozen=True)
class View:
    """Turns a position with one seat to move into the like position for the first seat."""

    turn: int = 0  # of `cells.TURNS`
    # By a reading's path, joined with "/": the keys or words that take each other's places
    renamed: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Moves:
    """How moves are numbered and described."""

    num_actions: int
    # By the place of a number in a move: how many numbers from there on name a cell
    cell_places: dict[str, int] = field(default_factory=dict)
    places_between_cells: tuple[str, ...] = ()
    numbered: tuple[str, ...] = ()  # the moves that have fixed numbers. If none, numbers float.
    numbered_cells: tuple[tuple[int, int, int], ...] = ()  # those that each of them names
    words: tuple[str, ...] = ()
    words_left_out: tuple[str, ...] = ()  # which every move has
    words_per_move: int = 0


@dataclass(frozen=True)
class Encoding:
    """With the user's class, it makes a game with numbered actions and an observation."""

    board: Board
    reading: Reading
    views: tuple[View, ...]  # by seat
    planes: tuple[Key, ...]
    things: tuple[Key, ...]  # the inputs that are not on the board
    blanks: tuple[Key, ...]  # known, but with no input, such as an empty cell
    moves: Moves
    num_outcomes: int
    max_num_steps: int
    return_range: tuple[float, float]
    compares_scores: bool = False  # does it only count who has the highest result?
    own_observation_size: int = 0  # if the class has an observation of its own
    known_by_name: tuple[str, ...] = ()  # the classes whose `name` tells their objects apart
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        """Compact, and the same for the same encoding."""
        return json.dumps(asdict(self, dict_factory=_without_blanks), separators=(",", ":"))


def _without_blanks(pairs: list[tuple[str, object]]) -> dict[str, object]:
    is_a_reading = pairs[0][0] == "how"
    return {name: value for name, value in pairs if value or not is_a_reading}
