"""Finds a grid in the text that a game, or one of its attributes, prints."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from paxzero.picture.position import Layer

_SHORTEST_SIDE = 3
_TOKENS = (r"[^\s|\[\]]+", r"[^\s|\[\]]")  # words, or else single characters
_RULE = re.compile(r"[-+=\s]*[+=][-+=\s]*|\s*-{3,}\s*")


class PrintedGrid(NamedTuple):
    """Some lines of the text, and of each the same tokens, counted from its end."""

    token: str
    lines: range
    columns: range
    is_hexagonal: bool

    @classmethod
    def find(cls, texts: Sequence[str]) -> Self | None:
        """Every one of the `texts` must have it in the same place."""
        if len(set(map(_ruling, texts))) > 1:
            return None  # its lines are part of the game, as walls are
        for token in _TOKENS:
            tables = [_table(text, token) for text in texts]
            lines = _longest_even_run(tables)
            if len(lines) < _SHORTEST_SIDE:
                continue
            columns = range(-len(tables[0][lines[0]]), 0)
            lines, columns = _without_frame(tables, lines, columns)
            slants = {_slant(table, lines, columns) for table in tables}
            if min(len(lines), len(columns)) >= _SHORTEST_SIDE and None not in slants:
                return cls(token, lines, columns, slants == {True})
        return None

    def read(self, text: str) -> Layer | None:
        """None if this text has no such grid."""
        rows = _table(text, self.token)[self.lines.start : self.lines.stop]
        if len(rows) < len(self.lines) or min(map(len, rows)) < -self.columns.start:
            return None
        return {
            (r, c): int(token) if re.fullmatch(r"-?[0-9]{1,9}", token) else token
            for r, row in enumerate(rows)
            for c, token in enumerate(row[column][0] for column in self.columns)
        }

    def other_lines(self, text: str) -> list[str]:
        return [line.strip() for i, line in enumerate(_lines(text)) if i not in self.lines]


Table = list[list[re.Match[str]]]


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not _RULE.fullmatch(line)]


def _ruling(text: str) -> tuple[int, int]:
    """How many bars and how many rules it has, which the grid leaves out."""
    return text.count("|"), sum(bool(_RULE.fullmatch(line)) for line in text.splitlines())


def _table(text: str, token: str) -> Table:
    return [list(re.finditer(token, line)) for line in _lines(text)]


def _longest_even_run(tables: Sequence[Table]) -> range:
    """Of the lines that always have as many tokens as each other."""
    counts = [{len(line) for line in lines} for lines in zip(*tables, strict=False)]
    runs = itertools.groupby(range(len(counts)), counts.__getitem__)
    even = (list(run) for count, run in runs if len(count) == 1)
    longest = max(even, key=len, default=[0])
    return range(longest[0], longest[-1] + 1)


def _without_frame(tables: Sequence[Table], lines: range, columns: range) -> tuple[range, range]:
    """Less the outer rows and columns that never change and all differ, as coordinates do."""

    def is_frame(some_lines: Sequence[int], some_columns: Sequence[int]) -> bool:
        seen = {tuple(t[i][j][0] for i in some_lines for j in some_columns) for t in tables}
        return len(seen) == 1 and len(set(tokens := seen.pop())) == len(tokens) > 1

    for _ in range(2):  # for numbers of two digits
        for edge, rest in ((slice(1), slice(1, None)), (slice(-1, None), slice(-1))):
            lines = lines[rest] if is_frame(lines[edge], columns) else lines
            columns = columns[rest] if is_frame(lines, columns[edge]) else columns
    return lines, columns


def _slant(table: Table, lines: range, columns: range) -> bool | None:
    """Does each row lie further right than the last? None unless the rows are all in line."""
    if not lines or not columns:
        return None
    spans = [[table[line][column].span() for column in columns] for line in lines]
    for side in (0, 1):
        steps = {
            below[side] - above[side]
            for rows in itertools.pairwise(spans)
            for above, below in zip(*rows, strict=True)
        }
        if len(steps) == 1 and min(steps) >= 0:
            return min(steps) > 0
    return None
