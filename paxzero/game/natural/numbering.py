"""Gives the legal moves of a position their numbers, and describes them to the network."""

import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from paxzero.game.natural.cells import turned
from paxzero.game.natural.encoding import Board, Moves, View
from paxzero.game.natural.move_parts import (
    MOST_CELLS_OF_A_MOVE,
    chief_cells,
    is_a_value,
    order_of,
    parts_of,
)
from paxzero.game.natural.values import word

NUM_SPARE_WORDS = 16  # which the words that the survey never met share, by their hash
_MOST_REMEMBERED = 2**16


class _More:
    """Leads to the moves or outcomes for which a position has no numbers left."""

    def __str__(self) -> str:
        return "more"

    def __reduce__(self) -> str:
        return "MORE"


MORE = _More()


class Description(NamedTuple):
    """Of one move, as its player sees the board."""

    name: str  # the same for moves that the seats' views make alike
    cells: tuple[int, int, int]
    words: list[str]


def describe(move: Any, board: Board, view: View, moves: Moves) -> Description:
    """Beside each of its words comes one for all of them together."""
    named, others = parts_of(move, board, moves.cell_places)
    cells = [turned(board, view.turn, c, at in moves.places_between_cells) for at, c in named]
    words = [f"{leaf.place}={word(leaf.value)}" for leaf in others]
    words += [f"{len(cells)} cells"] * bool(cells)
    name = " ".join([*words, *map(str, cells)])
    return Description(name, chief_cells(cells), words + [" ".join(words)] * (len(words) > 1))


class _Known(NamedTuple):
    order: str
    number: int | None  # its fixed one
    parts: bytes  # int16[3 + W]


class Numbering:
    """For one seat. A move has a fixed number, or its place among the sorted legal moves."""

    def __init__(self, board: Board, view: View, moves: Moves) -> None:
        self._board, self._view, self._moves = board, view, moves
        self._numbers = {name: number for number, name in enumerate(moves.numbered)}
        self._words = {text: number for number, text in enumerate(moves.words)}
        self._known: dict[tuple[type, Any], _Known] = {}
        self._no_parts = self._packed((-1, -1, -1), [])
        self._more = self._packed((-1, -1, -1), ["more"])

    def number(self, legal: Iterable[Any], page: int = 0) -> tuple[dict[int, Any], bytes]:
        """The moves by action, and int16[actions in use, 3 + W] where numbers float.

        If there are too many, the last action is MORE, and leads to the next `page`.
        """
        moves = list(legal)
        try:
            found = list(map(self._known.__getitem__, zip(map(type, moves), moves, strict=True)))
        except (KeyError, TypeError):
            found = list(map(self._look_up, moves))
        # A move that is listed twice has one entry. Objects that only look alike have two.
        by_entry = dict(zip(map(id, found), moves, strict=True))
        entries = list(dict(zip(map(id, found), found, strict=True)).values())
        actions: dict[int, Any] = {}
        if self._numbers:
            actions = {e.number: by_entry[id(e)] for e in entries if e.number is not None}
            if len(actions) == len(entries):
                return actions, b""
            entries, actions = self._without_numbers(entries, by_entry, page)
        first = len(self._numbers)
        entries.sort(key=attrgetter("order"))
        shown, has_more = paged(entries, self._moves.num_actions - first, page)
        actions.update(enumerate(map(by_entry.__getitem__, map(id, shown)), first))
        if has_more:
            actions[self._moves.num_actions - 1] = MORE
        return actions, b"".join(map(attrgetter("parts"), shown)) + self._more * has_more

    def _without_numbers(
        self, entries: list[_Known], by_entry: dict[int, Any], page: int
    ) -> tuple[list[_Known], dict[int, Any]]:
        """The entries that need a spare number, and the other moves by action."""
        spare, actions = list[_Known](), dict[int, Any]()
        for entry in sorted(entries, key=attrgetter("order")):
            if entry.number is None or entry.number in actions:
                spare.append(entry)
            else:
                actions[entry.number] = by_entry[id(entry)]
        return spare, {} if page else actions

    def table(self, parts: bytes) -> np.ndarray:
        """int16[A, 3 + W], from what `number` gave."""
        count = self._moves.num_actions
        filled = parts + self._no_parts * (count - len(parts) // len(self._no_parts))
        return np.frombuffer(filled, np.int16).reshape(count, -1)

    def _look_up(self, move: Any) -> _Known:
        with suppress(KeyError, TypeError):
            return self._known[type(move), move]
        if len(self._known) >= _MOST_REMEMBERED:
            self._known = {}
        order = order_of(move)
        key = (type(move), move) if is_a_value(move) else (type(self), order)
        if key not in self._known:
            name, cells, words = describe(move, self._board, self._view, self._moves)
            parts = b"" if self._numbers else self._packed(cells, words)
            self._known[key] = _Known(order, self._numbers.get(name), parts)
        return self._known[key] if key[1] is move else _Known(*self._known[key])

    def _packed(self, cells: Sequence[int], words: Sequence[str]) -> bytes:
        """A word that every move has says nothing, and is left out. So is a new combination."""
        known, room = self._words, self._moves.words_per_move
        is_a_new_combination = len(words) > 1 and words[-1] not in known
        ids = [
            known.get(
                text, len(known) + zlib.crc32(text.encode(errors="replace")) % NUM_SPARE_WORDS
            )
            for text in words[: len(words) - is_a_new_combination]
            if text not in self._moves.words_left_out
        ]
        padded = [*ids[-room:], *[-1] * room][:room]
        return np.array([*cells[:MOST_CELLS_OF_A_MOVE], *padded], np.int16).tobytes()


def paged(entries: Sequence[Any], room: int, page: int) -> tuple[Sequence[Any], bool]:
    """Those on one page, and whether more follow. If they do, the last place is for MORE."""
    rest = entries[page * (room - 1) :]
    return (rest, False) if len(rest) <= room else (rest[: room - 1], True)
