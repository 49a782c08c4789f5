"""The places where a game may keep its board, the most trustworthy first."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any

from paxzero.picture.objects import ObjectBoard
from paxzero.picture.planes import Planes
from paxzero.picture.position import Cell, Game, Layers, Position, positions_in, rectangle
from paxzero.picture.printed_grid import PrintedGrid
from paxzero.picture.turning import bounds

_MOST_STUDIED = 150  # positions


@dataclasses.dataclass
class Source:
    """Reads the layers of a position's board."""

    cells: list[Cell]
    is_hexagonal: bool = False
    is_certain: bool = False  # the game itself has it as a board
    is_a_guess: bool = False  # the same numbers could be laid out in another shape
    has_own_coordinates: bool = False  # which may differ from those that would be drawn

    @functools.cached_property
    def bounds(self) -> tuple[Cell, Cell]:
        return bounds(self.cells)

    def is_dark(self, cell: Cell) -> bool:
        """The lower left corner is, as in chess."""
        (_, left), (bottom, _) = self.bounds
        return (bottom - cell[0] + cell[1] - left) % 2 == 0

    def read(self, position: Position) -> Layers | None:
        """None if this position has no such board."""
        raise NotImplementedError

    def covers(self, name: str, value: object) -> bool:
        """Does the board show this attribute?"""
        raise NotImplementedError

    def notes(self, position: Position) -> list[str]:
        """The lines of the game's own text that the board does not stand for."""
        return []


@dataclasses.dataclass(kw_only=True)
class _Printed(Source):
    grid: PrintedGrid
    frame: frozenset[str]  # the other lines that never change

    def read(self, position: Position) -> Layers | None:
        layer = self.grid.read(position.text)
        return None if layer is None else {"": layer}

    def covers(self, name: str, value: object) -> bool:
        return True  # the game's author has chosen what to show

    def notes(self, position: Position) -> list[str]:
        return [line for line in self.grid.other_lines(position.text) if line not in self.frame]


@dataclasses.dataclass(kw_only=True)
class _Observed(Source):
    planes: Planes

    def read(self, position: Position) -> Layers:
        return self.planes.read(position.observation)

    def covers(self, name: str, value: object) -> bool:
        return _size(value) >= len(self.cells)

    def notes(self, position: Position) -> list[str]:
        return position.text.splitlines()  # which may tell of more than the planes do


@dataclasses.dataclass(kw_only=True)
class _PrintedAttribute(Source):
    name: str
    grid: PrintedGrid

    def read(self, position: Position) -> Layers | None:
        layer = self.grid.read(str(position.attributes.get(self.name)))
        return None if layer is None else {"": layer}

    def covers(self, name: str, value: object) -> bool:
        return name == self.name


@dataclasses.dataclass(kw_only=True)
class _InTheObject(Source):
    board: ObjectBoard
    names: list[str]  # of the layers

    def read(self, position: Position) -> Layers:
        layers = self.board.read(position.fields)
        return {name: layers.get(name, {}) for name in self.names}

    def covers(self, name: str, value: object) -> bool:
        """An attribute that also holds other things, such as a list of players, is shown twice."""
        return name in self.board.parts and not self.board.holds_more(name)


def sources(games: Sequence[Game], num_players: int, constants: Sequence[Any]) -> Iterator[Source]:
    """That the positions of these `games` may be read from. See `ObjectBoard.find`."""
    positions = positions_in(games)
    some = positions[:: 1 + len(positions) // _MOST_STUDIED]
    for name, value in () if some[0].text else some[0].attributes.items():
        is_printed = isinstance(value, str) and "\n" in value
        if is_printed and (grid := PrintedGrid.find([str(p.attributes.get(name)) for p in some])):
            cells = rectangle(len(grid.lines), len(grid.columns))
            yield _PrintedAttribute(cells, grid.is_hexagonal, is_a_guess=True, name=name, grid=grid)
    if found := ObjectBoard.find(games, num_players, constants):
        names = sorted({name for position in positions for name in found.read(position.fields)})
        is_hexagonal = found.board.is_hexagonal
        yield _InTheObject(found.cells(), is_hexagonal, is_certain=True, board=found, names=names)
    if some[0].text and (grid := PrintedGrid.find([position.text for position in some])):
        cells = rectangle(len(grid.lines), len(grid.columns))
        frame = frozenset.intersection(*(frozenset(grid.other_lines(p.text)) for p in some))
        yield _Printed(
            cells,
            grid.is_hexagonal,
            is_a_guess=True,
            has_own_coordinates=True,
            grid=grid,
            frame=frame,
        )
    if some[0].observation is not None:
        for planes in Planes.candidates([position.observation for position in some]):
            cells = rectangle(*planes.shape)
            if planes.is_shape_a_guess and some[0].text:
                continue  # the game's own text is safer
            yield _Observed(cells, is_a_guess=planes.is_shape_a_guess, planes=planes)


def _size(value: object) -> int:
    return sum(map(_size, value)) if isinstance(value, tuple) else 1
