"""What a page has in place of JAX and pax, beside the real ones."""

import dataclasses
from typing import Any, NamedTuple

import jax
import numpy as np
import pax
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paxzero.publish.in_page import trees
from paxzero.publish.in_page.absent import Absent, AbsentError
from paxzero.publish.in_page.arrays import as_array
from paxzero.publish.in_page.stand_ins import make_modules

STAND_IN = make_modules()["jax"]
BOARD = np.arange(60, dtype="i").reshape(3, 4, 5)
NUMBER = st.integers(-7, 7)
PART = st.one_of(
    NUMBER,
    st.lists(NUMBER, min_size=2, max_size=2).map(np.int32),
    st.sampled_from([slice(None), slice(1, None), slice(None, None, -2), None]),
)


@given(st.lists(PART, min_size=1, max_size=3), st.booleans())
def test_indexes_beyond_the_edge_read_and_write_as_in_jax(parts, from_the_end):
    index = (..., *parts) if from_the_end else tuple(parts)

    def use(x):
        return x[index], x.at[index].add(100), x.at[index].get(mode="fill", fill_value=-1)

    for found, expected in zip(use(as_array(BOARD)), jax.jit(use)(BOARD), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


def drawing(jax, x):
    jnp, lax, row = jax.numpy, jax.lax, x[0, 0]
    row += 1  # which must leave x as it is
    return [
        *(x, *x[1, :2], jnp.zeros(2), jnp.arange(3) / 2, x.sum(), x.at[1].set(2)),
        *(jnp.flatnonzero(row > 3, size=4, fill_value=-1), *jnp.nonzero(x[0] > 17, size=3)),
        *(jnp.bincount(row, length=4), jnp.argsort(row % 2), jnp.take(x, row, 1, mode="clip")),
        *(lax.population_count(-row), jax.nn.one_hot(row, 4), lax.select(row > 2, row, -row)),
        *(lax.dynamic_slice(x[0], (3, -2), (2, 2)), lax.dynamic_update_slice(row, row[:2], (9,))),
        *lax.scan(lambda total, y: (total + y, total * y), row, x[0], reverse=True),
        *(lax.clz(row - 2), lax.shift_right_logical(-row, row), lax.shift_left(row, row)),
        *(lax.reduce_or(x, (0, 2)), lax.pad(x[0], row[0], [(1, -1, 0), (-2, 3, 1)])),
        jnp.matmul(row > 2, x[0].T.astype("f"), precision="highest"),
        lax.while_loop(lambda y: y.sum() < 99, lambda y: y * 2, row),
        lax.fori_loop(1, 4, lambda i, y: y.at[i].max(4), row),
        lax.switch(7, [jnp.negative, jnp.flip], row),
        lax.cond(row[0] > 1, jnp.negative, jnp.cumsum, row),
        jax.jit(jax.vmap(lambda a, b: a[b[0]], (1, None), 1))(x, row),
    ]


def test_functions_give_what_jax_gives():
    expected = jax.jit(lambda x: drawing(jax, x))(BOARD)
    for found, wanted in zip(drawing(STAND_IN, as_array(BOARD.copy())), expected, strict=True):
        np.testing.assert_array_equal(as_array(found), wanted, strict=True)


class Pair(NamedTuple):
    first: Any
    second: Any


@jax.tree_util.register_dataclass
@trees.register_dataclass
@dataclasses.dataclass(frozen=True)
class Hand:
    cards: Any
    owner: str = dataclasses.field(metadata={"static": True})


class Table(pax.Module):
    def __init__(self):
        super().__init__()
        self.mixed, self.size, self.hand = (
            ["a name", np.int32([1]), 7],
            3,
            Hand(np.int32([2]), "me"),
        )
        self.rest = {"z": np.int32([3]), "a": Pair(None, (np.int32([4]), np.int32([5])))}


def test_leaves_come_in_the_order_of_jax_and_pax():
    vars(table := trees.Module()).update(vars(real := Table()))  # as unpickling does
    assert trees.leaves([table, 6]) == jax.tree.leaves([real, 6])
    negated, expected = trees.map_leaves(np.negative, table), jax.tree.map(np.negative, real)
    assert vars(negated) == vars(expected) != vars(table)


def test_what_is_absent_can_be_named_but_not_computed_with():
    library = Absent("scipy")

    class Rules(library.Base, frozen=True):
        table = library.ndimage.label([1])[0] * 2

        @library.jit(cache=True)
        def count(self) -> library.Array | None:
            return 3

    assert Rules().count() == 3
    for use in (float, list, int, str, np.asarray):
        with pytest.raises(AbsentError, match=r"does not have scipy\.ndimage\.label"):
            use(Rules.table)
