"""The board in a plain game's own attributes, as `paxzero.game.natural` finds it."""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from paxzero.game.natural.cells import cell_at, coordinate
from paxzero.game.natural.encoding import EVERY, Board, Reading
from paxzero.game.natural.find_board import find_board
from paxzero.game.natural.find_readings import ReadingFinder, depths_of
from paxzero.game.natural.history import History, Seen, in_fields
from paxzero.game.natural.random_play import Sample
from paxzero.game.natural.values import ATOM, is_whole, sort_of, word
from paxzero.picture.position import Cell, Game, Layers
from paxzero.picture.values import Fields, plain_value

_OF_THE_PAST = re.compile(r"hist|log|last|prev|moves|record|seen", re.IGNORECASE)

Path = tuple[str, ...]
Mark = tuple[Path, int | None, bool, Any]
"""Its attributes' names, its cell's number, whether it lies between cells, and its value."""


class ObjectBoard(NamedTuple):
    """Cells have the rules' own coordinates. One between four cells has halves."""

    board: Board
    parts: dict[str, Reading]  # by attribute

    @classmethod
    def find(cls, games: Sequence[Game], num_players: int, constants: Iterable[Any]) -> Self | None:
        """The `constants` are those of the rules' module."""
        samples = [
            Sample(number, position.player, position.fields, [move.value], [], move.value)
            for number, game in enumerate(games)
            for position, move in zip(game.positions, game.moves, strict=False)
            if not position.is_chance
        ]
        if not (samples and samples[0].named):
            return None
        root = History((), [Seen(s.game, n, (), s.named) for n, s in enumerate(samples)])
        board = find_board(root, samples, num_players, constants).board
        if not board.num_cells:
            return None
        depths = functools.cache(lambda index: depths_of(samples[index].named, {}))
        parts = ReadingFinder(board, num_players, lambda *_: True, depths).of_the_game(root).parts
        return cls(board, {n: part for n, part in parts.items() if _is_on_the_board(part)})

    def cells(self) -> list[Cell]:
        return [
            self._cell(n, False) for n in range(self.board.num_cells) if n not in self.board.holes
        ]

    def read(self, fields: Mapping[str, Any]) -> Layers:
        """A layer for each attribute on the board. What is only the past is left out."""
        layers: Layers = defaultdict(dict)
        for name, part in self.parts.items():
            for path, number, is_between, value in self._marks(part, fields.get(name), (name,), ()):
                if number is not None and not _OF_THE_PAST.search(path[0]):
                    layers[" ".join(path)][self._cell(number, is_between)] = value
        return dict(layers)

    def holds_more(self, name: str) -> bool:
        """Has that attribute something that changes and is not on the board?"""
        return _holds_more(self.parts[name])

    def _cell(self, number: int, is_between: bool) -> Cell:
        (row, column), (top, left) = divmod(number, self.board.columns), self.board.origin
        return (row + top + 0.5, column + left + 0.5) if is_between else (row + top, column + left)

    def _marks(self, how: Reading, value: Any, path: Path, keys: Path) -> Iterator[Mark]:
        """`keys` are those of the lists and dicts on the way. They say whose a mere place is."""
        board, is_between, whose = self.board, how.is_between_cells, _whose(keys)
        pairs = in_fields(value) if isinstance(value, str) or sort_of(value) != ATOM else ()
        held: Iterable[tuple[int | None, Any]] = ()
        if how.how == "grid":
            held = ((r * board.columns + c, each) for r, row in pairs for c, each in in_fields(row))
        elif how.how == "cells":
            held = pairs
        elif how.how == "map":
            held = ((cell_at(board, coordinate(key)), each) for key, each in pairs)
        elif how.how == "cell":
            yield path, cell_at(board, coordinate(value)), is_between, whose
        elif how.how == "bits" and is_whole(value):
            bits = (bit for bit in range(board.num_cells) if value >> bit & 1)
            yield from ((path, bit, is_between, whose) for bit in bits)
        elif how.at:
            named = {word(name): each for name, each in pairs}
            place = [named.pop(name, None) for name in how.at]
            rest = itertools.chain(enumerate(keys), named.items())
            thing = Fields((name, plain_value(each)) for name, each in rest)
            number = cell_at(board, coordinate(place[0] if len(place) == 1 else place))
            yield path, number, is_between, thing if len(thing) > 1 else _only(thing)
        else:
            for key, each in pairs:
                if how.how == "fields" and (part := how.parts.get(word(key))):
                    yield from self._marks(part, each, (*path, word(key)), keys)
                elif part := how.parts.get(EVERY):
                    own = (word(key).lower(),) * (how.how == "each")
                    yield from self._marks(part, each, path, keys + own)
        yield from (((*path, *keys), n, is_between, plain_value(each)) for n, each in held)


def _whose(keys: Path) -> Any:
    return keys if len(keys) > 1 else keys[0] if keys else True


def _only(fields: Fields) -> Any:
    return fields[0][1] if fields else True


def _is_placed(reading: Reading) -> bool:
    return bool(reading.at) or reading.how in ("grid", "cells", "map", "cell", "bits")


def _is_on_the_board(reading: Reading) -> bool:
    return _is_placed(reading) or any(map(_is_on_the_board, reading.parts.values()))


def _holds_more(reading: Reading) -> bool:
    is_a_leaf = reading.how in ("word", "number")
    return not _is_placed(reading) and (is_a_leaf or any(map(_holds_more, reading.parts.values())))
