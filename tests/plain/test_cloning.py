"""The copy of a position: nothing shared that a move can change, and every `is` kept."""

import collections
import copy
import dataclasses
import enum
import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from paxzero.game.plain.cloning import clone

Pair = collections.namedtuple("Pair", "left right")
Suit = enum.Enum("Suit", "HEARTS SPADES")


@dataclasses.dataclass
class Box:
    content: object


@dataclasses.dataclass(slots=True)
class SlotBox:
    content: object


@dataclasses.dataclass(slots=True, frozen=True)
class FrozenBox:
    content: object


KEYS = st.integers() | st.text(max_size=2) | st.sampled_from(Suit) | st.tuples(st.integers())
VALUES = st.recursive(
    KEYS | st.none() | st.sets(KEYS, max_size=3) | st.binary(max_size=2).map(bytearray),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3).flatmap(
            lambda items: st.sampled_from([list, tuple, collections.deque]).map(lambda k: k(items))
        ),
        st.dictionaries(KEYS, inner, max_size=3),
        st.dictionaries(KEYS, inner, max_size=3).map(lambda d: collections.defaultdict(list, d)),
        st.lists(KEYS, max_size=3).map(collections.Counter),
        *(st.builds(kind, inner) for kind in (Box, SlotBox, FrozenBox)),
        st.builds(Pair, inner, inner),
    ),
)


def changeable_parts(value):
    if isinstance(value, Box | SlotBox | FrozenBox):
        return {id(value)} | changeable_parts(value.content)
    if not isinstance(value, list | tuple | collections.deque | dict | set | bytearray):
        return set()
    parts = value.values() if isinstance(value, dict) else value
    own = set() if isinstance(value, tuple) else {id(value)}
    return own.union(*map(changeable_parts, parts))


@given(VALUES)
def test_a_clone_is_what_deepcopy_gives(value):
    cloned = clone([value, value], {})
    assert cloned == copy.deepcopy([value, value]) and type(cloned[0]) is type(value)
    assert cloned[0] is cloned[1]
    assert not changeable_parts(cloned) & changeable_parts(value)


def test_constants_and_a_module_s_objects_stay_the_same_objects():
    name, cell, king, table = "".join(["ki", "ng"]), (1, 10**9), Box("king"), [1, 2]
    game = Box([name, cell, {"on": (king, [])}, SlotBox(table)])
    assert pickle.loads(pickle.dumps(game)).content[0] is not name
    found = clone(game, {id(king): king, id(table): table}).content
    assert found[0] is name and found[1] is cell
    assert found[2]["on"][0] is king and found[3].content is table


def test_rows_that_are_one_list_or_that_something_else_holds_stay_so():
    row, other, fixed = [0, 0], [1, 1], [2, 2]
    grid, twice, before, after = clone([[other, [3]], [row, row], other, [other]], {})
    assert twice[0] is twice[1] is not row and grid[0] is before is after[0] is not other
    assert clone([row, fixed], {id(fixed): fixed})[1] is fixed


def test_views_closures_bound_methods_and_cycles_follow_the_clone():
    game = Box([])
    game.cells = np.zeros(6)
    game.column = game.cells.reshape(2, 3)[::-1, 1]
    game.push, game.size, game.itself = game.content.append, lambda: len(game.content), game
    other = clone(game, {})
    other.column[0] = 7
    other.push(1)
    assert other.cells.tolist() == [0, 0, 0, 0, 7, 0] and not game.cells.any()
    assert (other.size(), game.size()) == (1, 0) and other.itself is other
