"""How a game is drawn, as learned once from random games, and the view of any of its positions."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

from paxzero.kit.views import View
from paxzero.picture.board import BoardLook, Reading
from paxzero.picture.cards import Cards
from paxzero.picture.clicks import find_gesture
from paxzero.picture.panels import Panel, Panels
from paxzero.picture.position import Game, Move, Position, positions_in
from paxzero.picture.sides import Sides
from paxzero.picture.turning import changed_cells

Player = Callable[[Sequence[Move]], Sequence[Position]]
"""Gives the position after each of some legal moves."""

_MOST_BUTTONS = 12  # with more moves than this, each is put together from its parts
_MOST_MARKED = 3  # cells, as those of the last move
_COLOURS = {"rack": ("red", "yellow"), "discs": ("black", "white"), "squares": ("white", "black")}


class Way(NamedTuple):
    """To click a move."""

    places: list[Any]
    other_parts: Sequence[int]  # by their indexes
    are_needed: bool = True  # or only those that are on the table


class Look(NamedTuple):
    """It can be pickled."""

    board: BoardLook | None
    panels: Panels
    sides: list[str]

    @classmethod
    def find(cls, games: Sequence[Game], num_players: int, constants: Sequence[Any] = ()) -> Self:
        """The `constants` are those of a plain game's module."""
        board, sides = BoardLook.find(games, num_players, constants), Sides.find(games, num_players)
        start = positions_in(games)[0]
        shown = [
            n for n, value in start.attributes.items() if board and board.source.covers(n, value)
        ]
        words = {
            k: v
            for p in (board.pieces.values() if board else ())
            for k, v in p.side_names().items()
        }
        colours = _COLOURS.get(board.style, ()) if board and board.has_owners else None
        names = sides.names(words, colours)
        return cls(board, Panels.find(games, sides, Cards.find(games, constants), shown), names)

    def view(
        self, position: Position, before: Position | None, moves: Sequence[Move], play: Player
    ) -> View:
        """With targets for the `moves`. It has no cells if no board can be shown truly.

        In that case a game that prints itself gets no panels either, since its text is shown.
        """
        view: View = {"sides": self.sides, "cells": [], "panels": [], "targets": []}
        earlier = self.board.read(before) if self.board and before else None
        reading = self.board.read(position, earlier) if self.board else None
        if reading or not position.text:
            view["panels"] = self.panels.draw(position, self.sides)
        names = {item["name"] for p in view["panels"] for item in p["items"] if "name" in item}
        ways: dict[int, Way] = {}
        if self.board and reading:
            last = _last_cells(earlier, reading, before.player) if before and earlier else []
            view |= self.board.draw(reading, last, position.winner is not None)
            view["style"] = (
                "marks" if self.sides == ["X", "O"] and view["style"] == "discs" else view["style"]
            )
            view["panels"] += _notes(self.board.source.notes(position))
            ways = _ways_on_the_board(self.board, reading, position.player, moves, play)
        is_crowded = len(moves) - len(ways) > _MOST_BUTTONS
        for move in moves:
            places, indexes, are_needed = ways.get(move.action, Way([], range(len(move.parts))))
            words = self.panels.cards.words(move, indexes, names)
            words = [word for word in words if are_needed or word in names]
            if places or names & set(words) or (is_crowded and len(words) > 1):
                view["targets"] += _targets(move.action, places, words, names)
        return view


def _ways_on_the_board(
    board: BoardLook, reading: Reading, player: int, moves: Sequence[Move], play: Player
) -> dict[int, Way]:
    """By action."""
    found = {move.action: Way(*way) for move in moves if (way := board.notation.read(move.parts))}
    others = [move for move in moves if move.action not in found and board.has_gestures]
    effects = []
    for move, position in zip(others, play(others), strict=True):
        if after := board.read(position, reading):
            changed = changed_cells(reading.layers, after.layers)
            gesture = find_gesture(reading.owners, after.owners, player)
            if cells := gesture or tuple(changed) * (len(changed) == 1):
                effects.append((move, cells, after))
    alike = Counter(cells for _, cells, _ in effects)
    for move, cells, after in effects:
        built = board.built_on(reading, after) if alike[cells] > 1 and len(cells) == 2 else []
        found[move.action] = Way([*cells, *built], range(len(move.parts)), are_needed=False)
    places = {cell: board.place(cell) for way in found.values() for cell in way.places}
    return {a: way._replace(places=[places[c] for c in way.places]) for a, way in found.items()}


def _targets(
    action: int, places: list[Any], words: list[str], names: set[str]
) -> list[dict[str, Any]]:
    """What is on the table comes before other choices, and a card before or after the board."""
    items, choices = [w for w in words if w in names], [w for w in words if w not in names]
    orders = [[*places, *items, *choices]] + [[*items, *places, *choices]] * bool(places and items)
    return [{"action": action, "clicks": clicks} for clicks in orders]


def _last_cells(before: Reading, after: Reading, player: int) -> Sequence[Any]:
    changed = sorted(changed_cells(before.layers, after.layers))
    return find_gesture(before.owners, after.owners, player) or changed * (
        len(changed) <= _MOST_MARKED
    )


def _notes(lines: list[str]) -> list[Panel]:
    return [{"items": [{"card": "", "text": "\n".join(lines)}]}] if lines else []
