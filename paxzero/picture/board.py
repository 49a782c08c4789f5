"""A game's board: where it is read from, which way up it goes, and what is on its cells."""

import itertools
import statistics
import string
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from paxzero.kit.views import View, whole_lines
from paxzero.picture import clicks
from paxzero.picture.clicks import Change, Notation, Place, find_gesture
from paxzero.picture.pieces import Pieces
from paxzero.picture.position import Cell, Game, Layers, Position, choices_in, positions_in
from paxzero.picture.sources import Source, sources
from paxzero.picture.turning import Reflection, Turning, bounds, changed_cells, find_turnings
from paxzero.picture.values import words_for
from paxzero.picture.walls import Direction, between_cells, find_walls

_MOST_CHANGED = (
    0.4  # of the cells by an average move. More, and it is no board that can be followed.
)
_MOST_KINDS = 32  # of value in one layer of a grid whose shape is a guess
_FEWEST_DROPS = 20
_SOME, _MOST = 0.1, 0.7  # as shares of the moves
_FALLS = {
    (1, 0): Reflection(),
    (-1, 0): Reflection(True),
}  # each way to fall, and how it is set right
_FALLS |= {(0, 1): Reflection(transposes=True), (0, -1): Reflection(False, True, True)}
_CORNER = 0.4  # the size of a target between four cells
_ROW_HEIGHT_OF_HEXAGONS = 0.75**0.5


class Reading(NamedTuple):
    """A position's board from the first player's side."""

    layers: Layers
    owners: dict[Cell, int]


class BoardLook(NamedTuple):
    source: Source
    turnings: list[Turning]
    pieces: dict[str, Pieces]
    notation: Notation = Notation([], {})
    upright: Reflection | None = None  # where pieces drop: what makes them fall downwards
    pieces_move: bool = False
    has_gestures: bool = False  # can most moves be told by what they change?
    line_length: int = 0  # that wins, or 0
    seat_on_top: int | None = None
    walls: tuple[tuple[tuple[str, Any], Direction], ...] = ()

    @classmethod
    def find(cls, games: Sequence[Game], num_players: int, constants: Sequence[Any]) -> Self | None:
        """None unless some source gives a board that makes sense."""
        for source in sources(games, num_players, constants):
            layers = {id(position): source.read(position) for position in positions_in(games)}
            if None in layers.values():
                continue
            unfinished = [
                [(p.player, layers[id(p)] or {}) for p in positions_in([game]) if not p.is_over]
                for game in games
            ]
            look = cls(source, find_turnings(unfinished, source.cells, num_players), {})
            if found := look._with_what_play_shows(games, num_players):
                return found
        return None

    def _with_what_play_shows(self, games: Sequence[Game], num_players: int) -> Self | None:
        turned: dict[int, Layers] = {}
        for game in games:
            last = None
            for position in positions_in([game]):
                turned[id(position)] = last = self._layers(position, last) or {}
        choices = list(choices_in(games))
        steps = [(a.player, turned[id(a)], turned[id(b)]) for a, _, b in choices]
        changes = [changed_cells(before, after) for _, before, after in steps]
        if not any(changes):
            return None
        pieces = {
            name: Pieces.find(name, [(p, a[name], b[name]) for p, a, b in steps], num_players)
            for name in steps[0][1]
        }
        if len({seat for each in pieces.values() for seat in each.owners.values()}) < num_players:
            pieces = {name: each.unowned() for name, each in pieces.items()}
        share = statistics.fmean(map(len, changes)) / len(self.source.cells)
        is_a_jumble = num_players > 1 and share > _MOST_CHANGED and not self.source.is_certain
        if is_a_jumble or (self.source.is_a_guess and not _are_pieces(pieces, steps, num_players)):
            return None
        look = self._replace(pieces=pieces)
        owners = {key: look._owners(layers) for key, layers in turned.items()}
        if self.source.is_a_guess and all(
            len(each) == len(self.source.cells) for each in owners.values()
        ):
            return None  # an empty cell has been taken for somebody's
        gestures = [find_gesture(owners[id(a)], owners[id(b)], a.player) for a, _, b in choices]
        played = zip(
            (move.parts for _, move, _ in choices), map(Change, changes, gestures), strict=True
        )
        placings = [
            (g[0], owners[id(a)])
            for g, (a, *_) in zip(gestures, choices, strict=True)
            if len(g) == 1
        ]
        journeys = [(s[1], g) for s, g in zip(steps, gestures, strict=True) if len(g) == 2]
        pieces_move = len(journeys) > _SOME * len(gestures)
        are_plain = [bool(g) or len(c) <= 1 for g, c in zip(gestures, changes, strict=True)]
        return look._replace(
            notation=Notation.find(list(played), self.source.cells),
            upright=None if pieces_move else _upright(placings, set(self.source.cells)),
            pieces_move=pieces_move,
            walls=tuple(find_walls(journeys).items()),
            has_gestures=statistics.fmean(are_plain) >= _MOST,
            line_length=_line_length([(p, owners[id(p)]) for p in positions_in(games)]),
            seat_on_top=_seat_on_top(owners[id(choices[0][0])]) if pieces_move else None,
        )

    def read(self, position: Position, before: Reading | None = None) -> Reading | None:
        """None if this position's board is not where the others' are."""
        layers = self._layers(position, before and before.layers)
        return None if layers is None else Reading(layers, self._owners(layers))

    def _layers(self, position: Position, before: Layers | None) -> Layers | None:
        """With the last move, the view may or may not pass on. The board `before` it tells."""
        if (layers := self.source.read(position)) is None:
            return None
        if not (position.is_over and before):
            return self.turnings[position.player].applied_to(layers)
        readings = (turning.applied_to(layers) for turning in self.turnings)
        return min(readings, key=lambda reading: len(changed_cells(before, reading)))

    def _owners(self, layers: Layers) -> dict[Cell, int]:
        return {
            cell: owner
            for name, pieces in self.pieces.items()
            for cell, value in (layers[name].items() if pieces.owners else ())
            if (owner := pieces.owner(value)) is not None
        }

    @property
    def has_owners(self) -> bool:
        return any(pieces.owners for pieces in self.pieces.values())

    @property
    def style(self) -> str:
        if self.source.is_hexagonal:
            return "hexagons"
        if not self.has_owners:
            return "tiles"
        return "rack" if self.upright else "squares" if self.pieces_move else "discs"

    def draw(self, reading: Reading, last_cells: Sequence[Cell], is_won: bool) -> View:
        """All of a view but its sides, panels and targets."""
        (row_names, column_names), cells = self._names(), []
        for cell in self.source.cells:
            row, column = self._upright(cell)
            drawn = self._content(reading.layers, cell) | {"is_last": cell in last_cells}
            if column_names[column].isalpha():
                drawn["name"] = column_names[column] + row_names[row]
            if self.style == "squares":
                drawn["is_dark"] = self.source.is_dark(cell)
            cells.append(self._at(row, column) | drawn)
        labels = self._labels()
        edges, walls = [], dict(self.walls)
        for name, (row, column), value in between_cells(reading.layers):
            if way := walls.get((name, value)):
                ends = (self._at(row + s * way[0], column + s * way[1]) for s in (-0.92, 0.92))
                points = [(end["x"], end["y"]) for end in ends]
                edges.append({"points": points, "is_last": (row, column) in last_cells})
            elif self.pieces[name].draw(value):
                text = "●" if value is True else words_for(value)
                labels.append(self._at(row, column) | {"text": text})
        if is_won and self.line_length:
            winning = _cells_in_lines(reading.owners, self.line_length)
            for cell, drawn in zip(self.source.cells, cells, strict=True):
                drawn["is_marked"] = cell in winning
        return {
            "style": self.style,
            "cells": cells,
            "labels": labels,
            "edges": edges,
            "seat_on_top": self.seat_on_top,
        }

    def _labels(self) -> list[dict[str, Any]]:
        """A column of hexagons that begins below the top row is named at its lower end."""
        if self.source.has_own_coordinates and self.notation.ways() <= {clicks.INDEX}:
            return []
        row_names, column_names = self._names()
        places = list(itertools.product(row_names, column_names))
        if self.source.is_hexagonal:
            places = sorted(map(self._upright, self.source.cells))
        labels = [
            self._at(row, min(column for _, column in cells) - 1) | {"text": row_names[row]}
            for row, cells in itertools.groupby(places, lambda place: place[0])
        ]
        for column in sorted({column for _, column in places}):
            rows = [row for row, other in places if other == column]
            row = rows[0] - 1 if rows[0] == places[0][0] else rows[-1] + 1
            labels.append(self._at(row, column) | {"text": column_names[column]})
        return labels

    def place(self, place: Place) -> dict[str, float]:
        """Where it is clicked. A piece that drops is put in anywhere in its column."""
        row, column = place
        if row is not None and column is not None and row % 1:
            return self._at(row, column) | {"width": _CORNER, "height": _CORNER}
        named = [
            c
            for c in self.source.cells
            if all(a in (b, None) for a, b in zip(place, c, strict=True))
        ]
        shown = [self._upright(cell) for cell in named]
        if self.upright:
            shown = [c for c in map(self._upright, self.source.cells) if c[1] == shown[0][1]]
        low, high = bounds(shown)
        centre = self._at((low[0] + high[0]) / 2, (low[1] + high[1]) / 2)
        size = {"width": high[1] - low[1] + 1, "height": high[0] - low[0] + 1}
        return centre | (size if len(shown) > 1 else {})

    def built_on(self, before: Reading, after: Reading) -> list[Cell]:
        """The cell that has risen or got something of nobody's, if there is just one."""
        found = []
        for cell in changed_cells(before.layers, after.layers):
            old, new = (self._content(reading.layers, cell) for reading in (before, after))
            has_a_thing = new["piece"] is None and any(map(new.get, ("text", "symbol", "colour")))
            found += [cell] * (old.get("level") != new.get("level") or has_a_thing)
        return found if len(found) == 1 else []

    def _content(self, layers: Layers, cell: Cell) -> dict[str, Any]:
        shapes = [
            p.draw(layers[name][cell]) for name, p in self.pieces.items() if cell in layers[name]
        ]
        text = " ".join(shape["text"] for shape in shapes if "text" in shape)
        return (
            {"piece": None} | {k: v for shape in shapes for k, v in shape.items()} | {"text": text}
        )

    def _upright(self, cell: Cell) -> Cell:
        return self.upright.of(cell, *self.source.bounds) if self.upright else cell

    def _at(self, row: float, column: float) -> dict[str, float]:
        if self.source.is_hexagonal:
            return {"x": column + row / 2, "y": row * _ROW_HEIGHT_OF_HEXAGONS}
        return {"x": column, "y": row}

    def _names(self) -> tuple[dict[int, str], dict[int, str]]:
        """Of the rows and the columns as they are drawn. The moves' own come first."""
        low, high = bounds([self._upright(cell) for cell in self.source.cells])
        rows, columns = (range(a, b + 1) for a, b in zip(low, high, strict=True))
        ways = self.notation.ways()
        are_numbers = ways & {clicks.ROW_COLUMN, clicks.COLUMN_ROW, clicks.CUBE, clicks.CORNER}
        has_numbered_columns = (
            are_numbers or ways & {clicks.COLUMN, clicks.ROW} or len(columns) > 26
        )
        numbers = range(1, len(rows) + 1)[:: 1 if clicks.FROM_ABOVE in ways else -1]
        return (
            dict(
                zip(
                    rows,
                    map(str, rows if are_numbers and not self.upright else numbers),
                    strict=True,
                )
            ),
            dict(
                zip(
                    columns,
                    map(str, columns) if has_numbered_columns else string.ascii_lowercase,
                    strict=False,
                )
            ),
        )


def _are_pieces(
    pieces: dict[str, Pieces], steps: Sequence[tuple[int, Layers, Layers]], num_players: int
) -> bool:
    kinds = (
        {value for _, _, layers in steps for value in layers[name].values()} for name in pieces
    )
    has_owners = num_players == 1 or any(each.owners for each in pieces.values())
    return has_owners and max(map(len, kinds)) <= _MOST_KINDS


def _upright(
    placings: Sequence[tuple[Cell, dict[Cell, int]]], cells: set[Cell]
) -> Reflection | None:
    """If every piece was put on another, or on the edge, on the same side."""
    for (down, right), reflection in _FALLS.items() if len(placings) >= _FEWEST_DROPS else ():
        under = (((row + down, column + right), taken) for (row, column), taken in placings)
        if all(cell in taken or cell not in cells for cell, taken in under):
            return reflection
    return None


def _line_length(positions: Sequence[tuple[Position, dict[Cell, int]]]) -> int:
    """The length of a row that every winner has, and nobody in a game that goes on."""
    won = [(p.winner, owners) for p, owners in positions if p.winner is not None]
    for length in range(6, 2, -1) if len(won) > 2 else ():
        lines = ((winner, owners, _cells_in_lines(owners, length)) for winner, owners in won)
        if all(any(owners[cell] == winner for cell in cells) for winner, owners, cells in lines):
            going_on = (owners for p, owners in positions if not p.is_over)
            return 0 if any(_cells_in_lines(owners, length) for owners in going_on) else length
    return 0


def _cells_in_lines(owners: dict[Cell, int], length: int) -> set[Cell]:
    return {cell for line in whole_lines(owners, length) for cell in line}


def _seat_on_top(owners: dict[Cell, int]) -> int | None:
    """Of two, the player whose pieces all begin above the other's."""
    rows = {
        seat: [r for (r, _), owner in owners.items() if owner == seat]
        for seat in set(owners.values())
    }
    return next(
        (seat for seat in rows if set(rows) == {0, 1} and max(rows[seat]) < min(rows[1 - seat])),
        None,
    )
