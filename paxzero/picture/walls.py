"""Things that lie between four cells, and which way they run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from paxzero.picture.position import Cell, Layers

Direction = tuple[int, int]
_ALONG_A_ROW, _ALONG_A_COLUMN = (0, 1), (1, 0)
_FEWEST_CROSSINGS = 3


def between_cells(layers: Layers) -> Iterator[tuple[str, Cell, Any]]:
    """Each with the name of its layer, and its value."""
    for name, layer in layers.items():
        yield from ((name, place, value) for place, value in layer.items() if place[0] % 1)


def find_walls(steps: Sequence[tuple[Layers, Sequence[Cell]]]) -> dict[tuple[str, Any], Direction]:
    """By layer and value, from boards with a piece's from and to.

    A wall runs in the one way in which pieces never step across it. Its name would not tell, since
    rules may write a row or a column first.
    """
    crossed: dict[tuple[str, Any], list[Direction]] = defaultdict(list)
    for layers, ((row, column), (to_row, to_column)) in steps:
        if abs(row - to_row) + abs(column - to_column) == 1:
            middle = (row + to_row) / 2, (column + to_column) / 2
            for name, place, value in between_cells(layers):
                if abs(place[0] - middle[0]) + abs(place[1] - middle[1]) == 0.5:
                    crossed[name, value].append(_ALONG_A_COLUMN if row == to_row else _ALONG_A_ROW)
    return {
        wall: _ALONG_A_ROW if ways[0] == _ALONG_A_COLUMN else _ALONG_A_COLUMN
        for wall, ways in crossed.items()
        if len(ways) >= _FEWEST_CROSSINGS and len(set(ways)) == 1
    }
