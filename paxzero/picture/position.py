"""What the picture is made from: positions as plain values, and a few random games of them."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

Cell = tuple[Any, Any]
"""A row and a column. On a hexagonal board, each row lies half a cell further right."""
Layer = dict[Cell, Any]
"""What one attribute, or one plane, has on the cells."""
Layers = dict[str, Layer]


class Position(Protocol):
    """The ways to look at it are worked out only if they are asked for."""

    player: int
    is_chance: bool
    is_over: bool
    winner: int | None

    @property
    def fields(self) -> Mapping[str, Any]:
        """The attributes of a plain game's object, as they are. A compiled game has none."""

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
    value: Any  # as the rules take it
    parts: tuple[int | str, ...]
    labels: tuple[str, ...] = ()  # the names of the parts' fields, where they have any

    def written(self, index: int) -> str:
        """A part as a choice, such as "row 3"."""
        part, label = self.parts[index], "".join(self.labels[index : index + 1])
        return f"{label} {part}" if label and isinstance(part, int) else str(part)


class Game(NamedTuple):
    """Move i leads from position i to the next."""

    positions: Sequence[Position]
    moves: Sequence[Move]


def choices_in(games: Sequence[Game]) -> Iterator[tuple[Position, Move, Position]]:
    """The players' moves, each with the position before it and that after any chance it brings."""
    for game in games:
        settled = (i for i, position in enumerate(game.positions) if not position.is_chance)
        for before, after in itertools.pairwise(settled):
            yield game.positions[before], game.moves[before], game.positions[after]


def positions_in(games: Sequence[Game]) -> list[Position]:
    """Without those in which chance moves, since a game may then be only half set up."""
    return [position for game in games for position in game.positions if not position.is_chance]


def rectangle(rows: int, columns: int) -> list[Cell]:
    """Its cells, row by row."""
    return list(itertools.product(range(rows), range(columns)))
