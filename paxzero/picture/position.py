"""What the picture is made from: positions as plain values, and a few random games of them."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

Cell = tuple[int, int]
"""A row and a column. On a hexagonal board, each row lies half a cell further right."""
Layer = dict[Cell, Any]
"""What one attribute, or one plane, has on the cells."""
Layers = dict[str, Layer]


class Position(Protocol):
    """The three ways to look at it are worked out only if they are asked for."""

    player: int
    is_chance: bool
    is_over: bool
    winner: int | None

    @property
    def attributes(self) -> dict[str, Any]:
        """By name, each a `values.plain_value`."""

    @property
    def text(self) -> str:
        """As the game itself prints it, or empty."""

    @property
    def observation(self) -> Any:
        """In nested lists, or None."""


class Move(NamedTuple):
    """`parts` are the numbers and words that it is made of."""

    action: int
    parts: tuple[int | str, ...]


class Game(NamedTuple):
    """Move i leads from position i to the next."""

    positions: Sequence[Position]
    moves: Sequence[Move]


def choices_in(games: Sequence[Game]) -> Iterator[tuple[Position, Move, Position]]:
    """The players' moves, each between its two positions."""
    for game in games:
        for (before, after), move in zip(
            itertools.pairwise(game.positions), game.moves, strict=True
        ):
            if not before.is_chance:
                yield before, move, after


def positions_in(games: Sequence[Game]) -> list[Position]:
    return [position for game in games for position in game.positions]


def rectangle(rows: int, columns: int) -> list[Cell]:
    """Its cells, row by row."""
    return list(itertools.product(range(rows), range(columns)))
