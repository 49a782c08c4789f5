"""Finds the grid in an observation."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from paxzero.picture.position import Layers, rectangle

_SHORTEST_SIDE, _LONGEST_SIDE = 3, 26
_MOST_LAYERS = 4  # more do not fit on a cell


class Planes(NamedTuple):
    """Planes of 0 and 1 that never overlap make one layer, of the planes' numbers."""

    shape: tuple[int, int]
    entries: list[range]  # of each plane, in the flat observation
    marks: list[list[int]]  # the planes of each such layer
    numbers: list[int]  # the other planes that tell cells apart, which are a layer each
    is_shape_a_guess: bool

    @classmethod
    def candidates(cls, observations: Sequence[Any]) -> Iterator[Self]:
        """Each way to read the `observations`, which are in nested lists."""
        shape, rows = _shape(observations[0]), list(map(_flat, observations))
        for grid, entries in _layouts(shape):
            if min(grid) < _SHORTEST_SIDE or max(grid) > _LONGEST_SIDE:
                continue
            found, taken = cls(grid, entries, [], [], len(shape) != 2), list[set[int]]()
            for plane, each in enumerate(entries):
                seen = [row[each.start : each.stop : each.step] for row in rows]
                if all(len(set(one)) == 1 for one in seen) or seen.count(seen[0]) == len(seen):
                    continue
                if not set().union(*seen) <= {0, 1}:
                    found.numbers.append(plane)
                    continue
                marked = {i for i, number in enumerate(itertools.chain(*seen)) if number}
                layer = next((i for i, other in enumerate(taken) if not marked & other), len(taken))
                if layer == len(taken):
                    found.marks.append([])
                    taken.append(set())
                found.marks[layer].append(plane)
                taken[layer] |= marked
            if 0 < len(found.marks) + len(found.numbers) <= _MOST_LAYERS:
                yield found

    def read(self, observation: Any) -> Layers:
        numbers, cells = _flat(observation), rectangle(*self.shape)
        planes = [numbers[each.start : each.stop : each.step] for each in self.entries]
        layers = [planes[plane] for plane in self.numbers]
        layers += [
            [_number([p + 1 for p in some if planes[p][i]]) for i in range(len(cells))]
            for some in self.marks
        ]
        return {str(i): dict(zip(cells, layer, strict=True)) for i, layer in enumerate(layers)}


def _number(planes: list[int]) -> int | str:
    return "+".join(map(str, planes)) if len(planes) > 1 else sum(planes)


def _layouts(shape: list[int]) -> list[tuple[tuple[int, int], list[range]]]:
    """A flat list may be a square, with up to three planes. The squarest grid comes first."""
    size = math.prod(shape)
    if len(shape) == 2:
        return [((shape[0], shape[1]), [range(size)])]
    if len(shape) == 3:
        first, last = [(shape[1], shape[2])], [(shape[0], shape[1])]
    else:
        sides = [math.isqrt(size // count) for count in (1, 2, 3)]
        squares = [(n, n) for count, n in enumerate(sides, 1) if count * n * n == size]
        first = last = squares if len(shape) == 1 else []
    layouts = [((h, w), [range(i, i + h * w) for i in range(0, size, h * w)]) for h, w in first] + [
        ((h, w), [range(i, size, size // (h * w)) for i in range(size // (h * w))]) for h, w in last
    ]
    return sorted(layouts, key=lambda layout: max(layout[0]) / min(layout[0]))


def _shape(numbers: Any) -> list[int]:
    """Without the axes of length 1."""
    if not isinstance(numbers, list) or not numbers:
        return []
    return [len(numbers)] * (len(numbers) > 1) + _shape(numbers[0])


def _flat(numbers: Any) -> list[Any]:
    flat = [numbers]
    while flat and isinstance(flat[0], list):
        flat = list(itertools.chain.from_iterable(flat))
    return flat
