"""Sets of a grid's cells, one bit a cell, for rules that run fast in a batch.

Each 32-bit word is an array of its own. In a batch, XLA then vectorises every operation across
the games, which it does not do along a short axis of words or rows.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

Shape = tuple[int, int]
Direction = tuple[int, ...]  # rows down, columns to the right

_WORD = 32


@jax.tree_util.register_pytree_node_class
class Cells:
    """A set of cells on a grid of `shape`. Cell n, counted row by row, is bit n.

    The words are uint32 scalars, or arrays [S] that hold S sets side by side.
    """

    def __init__(self, shape: Shape, words: Iterable[Any]) -> None:
        self.shape = shape
        self.words = tuple(words)

    def tree_flatten(self) -> tuple[tuple[Any, ...], Shape]:
        return self.words, self.shape

    @classmethod
    def tree_unflatten(cls, shape: Shape, words: Iterable[Any]) -> "Cells":
        return cls(shape, words)

    @classmethod
    def fixed(cls, mask: np.ndarray) -> "Cells":
        """The cells where a constant bool[..., rows, columns] is true."""
        *sets, rows, columns = mask.shape
        flat = np.zeros((*sets, _num_words((rows, columns)) * _WORD), bool)
        flat[..., : rows * columns] = mask.reshape(*sets, -1)
        words = np.packbits(flat, axis=-1, bitorder="little").view("<u4")
        return cls((rows, columns), np.moveaxis(words.astype(np.uint32), -1, 0))

    @classmethod
    def of(cls, mask: jax.Array) -> "Cells":
        """The cells where bool[rows, columns] is true."""
        # A product is the fastest way to pack, and float32 holds half a word exactly.
        shape, half = (mask.shape[0], mask.shape[1]), _WORD // 2
        place, bit = np.divmod(np.arange(mask.size)[:, None], half)
        worth = ((place == np.arange(2 * _num_words(shape))) << bit).astype(np.float32)
        halves = jnp.matmul(mask.reshape(-1), worth, precision="highest").astype(jnp.uint32)
        return cls(shape, jnp.unstack(halves[::2] | halves[1::2] << half))

    @classmethod
    def each(cls, shape: Shape) -> "Cells":
        """One set for every cell of the grid, which holds that cell alone."""
        return cls.fixed(np.eye(shape[0] * shape[1], dtype=bool).reshape(-1, *shape))

    def pick(self, index: jax.Array) -> "Cells":
        """One of the S sets."""
        words = (jnp.asarray(word).at[index].get(mode="clip") for word in self.words)
        return Cells(self.shape, words)

    def merged(self) -> "Cells":
        """The cells that are in any of the S sets."""
        return Cells(self.shape, (lax.reduce_or(word, (0,)) for word in self.words))

    def __and__(self, other: "Cells") -> "Cells":
        return Cells(self.shape, map(lax.bitwise_and, self.words, other.words))

    def __or__(self, other: "Cells") -> "Cells":
        return Cells(self.shape, map(lax.bitwise_or, self.words, other.words))

    def __xor__(self, other: "Cells") -> "Cells":
        return Cells(self.shape, map(lax.bitwise_xor, self.words, other.words))

    def __invert__(self) -> "Cells":
        return self ^ Cells.fixed(np.ones(self.shape, bool))

    def __sub__(self, other: "Cells") -> "Cells":
        return self ^ (self & other)

    def when(self, condition: jax.Array) -> "Cells":
        """These cells if `condition` holds, else none."""
        keep = -jnp.uint32(condition)
        return Cells(self.shape, (lax.bitwise_and(word, keep) for word in self.words))

    def any(self) -> jax.Array:
        return functools.reduce(lax.bitwise_or, self.words) != 0

    def count(self) -> jax.Array:
        return functools.reduce(lax.add, map(lax.population_count, self.words)).astype(jnp.int32)

    def only_cell(self) -> jax.Array:
        """The number of the one cell in a set that has exactly one."""
        numbers = (
            jnp.where(word == 0, 0, index * _WORD + lax.population_count(word - 1))
            for index, word in enumerate(self.words)
        )
        return functools.reduce(lax.add, numbers).astype(jnp.int32)

    def moved(self, direction: Direction, times: int = 1) -> "Cells":
        """Every cell so many steps further. Those that leave the board are lost."""
        down, right = direction[0] * times, direction[1] * times
        whole, part = divmod(down * self.shape[1] + right, _WORD)

        def word(index: int) -> jax.Array:
            pieces = [
                shift(self.words[source], np.uint32(bits))
                for shift, source, bits in (
                    (lax.shift_left, index - whole, part),
                    (lax.shift_right_logical, index - whole - 1, _WORD - part),
                )
                if 0 <= source < len(self.words) and bits < _WORD
            ]
            return functools.reduce(lax.bitwise_or, pieces or [jnp.zeros_like(self.words[0])])

        source_column = np.indices(self.shape)[1] - right
        not_wrapped = Cells.fixed((source_column >= 0) & (source_column < self.shape[1]))
        return Cells(self.shape, map(word, range(len(self.words)))) & not_wrapped

    def up_to_first(self, obstacles: "Cells", direction: Direction) -> "Cells":
        """Of a ray's cells, which follow one another in `direction`: as far as the first obstacle.

        That obstacle's own cell is among them.
        """
        ascends = direction > (0, 0)
        pairs = list(zip(self.words, (self & obstacles).words, strict=True))
        kept, is_open = [], None
        for word, hit in pairs if ascends else reversed(pairs):
            if ascends:
                reach = hit ^ (hit - 1)
            else:
                reach = np.uint32(2**_WORD - 1) << (_WORD - 1 - lax.clz(hit | 1))
            kept.append(word & (reach if is_open is None else jnp.where(is_open, reach, 0)))
            is_open = hit == 0 if is_open is None else is_open & (hit == 0)
        return Cells(self.shape, kept if ascends else reversed(kept))

    def neighbours(self, directions: Sequence[Direction]) -> "Cells":
        """The cells one step from any of these."""
        return union(self.moved(direction) for direction in directions)

    def flood(self, within: "Cells", directions: Sequence[Direction]) -> "Cells":
        """These cells, and all those of `within` that steps through `within` lead to."""

        def spread(state: tuple[Cells, Cells]) -> tuple[Cells, Cells]:
            reached, front = state
            front = (front.neighbours(directions) & within) - reached
            return reached | front, front

        return lax.while_loop(lambda state: state[1].any(), spread, (self, self))[0]

    def to_mask(self) -> jax.Array:
        """bool[cells], row by row."""
        cell = np.arange(self.shape[0] * self.shape[1])
        word = self.words[0]
        for index, later in enumerate(self.words[1:], start=1):
            word = jnp.where(cell >= index * _WORD, later, word)
        return word & (np.uint32(1) << (cell % _WORD).astype(np.uint32)) != 0


def _num_words(shape: Shape) -> int:
    return -(-shape[0] * shape[1] // _WORD)


def union(sets: Iterable[Cells]) -> Cells:
    """The cells that are in any of the sets."""
    return functools.reduce(Cells.__or__, sets)


def choose(condition: jax.Array, a: Cells, b: Cells) -> Cells:
    """`a` if `condition` holds, else `b`."""
    return jax.tree.map(functools.partial(jnp.where, condition), a, b)


def difference(a: Cells, b: Cells) -> jax.Array:
    """int8[rows, columns]: 1 on the cells of `a`, and -1 on those of `b`."""
    return (a.to_mask().astype(jnp.int8) - b.to_mask().astype(jnp.int8)).reshape(a.shape)


def stack(*sets: Cells) -> jax.Array:
    """uint32[sets, words] or [sets, words, S]: the form in which a game stores its sets."""
    words = jnp.stack([word for cells in sets for word in cells.words])
    return words.reshape(len(sets), -1, *words.shape[1:])


def unstack(shape: Shape, stored: jax.Array) -> list[Cells]:
    """The reverse of `stack`."""
    words = jnp.unstack(stored.reshape(-1, *stored.shape[2:]))
    size = _num_words(shape)
    return [Cells(shape, words[i : i + size]) for i in range(0, len(words), size)]


def no_cells(shape: Shape, num_sets: int, *side_by_side: int) -> jax.Array:
    """Empty sets in their stored form."""
    return jax.device_put(np.zeros((num_sets, _num_words(shape), *side_by_side), np.uint32))
