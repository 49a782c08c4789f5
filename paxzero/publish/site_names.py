"""The names of moves for a published page. A game's notation is Python, so it cannot go along.

What goes instead is a decision tree for each move, over the numbers of the state that the notation
was seen to read. A position that agrees on all of them must get the same name, so no name is wrong.
"""

import collections
import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np

from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.notation.referee import Board
from paxzero.publish.watched import Watched

_MOST_CALLS, _MOST_READS, _MOST_VALUES = 20_000, 24, 64

Cell = tuple[int, int]  # one of the state's arrays, and a place in it when flat
State = list[np.ndarray]
Tree = dict[str, Any]
"""Empty while nothing is known. Else a `name`, which is None if it rests on too many numbers, or a
`cell` to read and the `branches` for its values."""


def name_trees(boards: Sequence[Board]) -> list[Tree]:
    """One for each move, with its `branches` as pairs. `boards` are from random games."""
    structure = jax.tree.structure(boards[0].env)
    states = [jax.tree.leaves(board.env) for board in boards]
    seen = [np.unique(np.array(arrays)) for arrays in zip(*states, strict=True)]
    trees: list[Tree] = [{} for _ in boards[0].legal]
    variations: collections.deque[tuple[State, int]] = collections.deque()

    def cases() -> Iterator[tuple[State, int]]:
        """Those that came up, and then others that differ in one number that was read."""
        for board, state in zip(boards, states, strict=True):
            yield from ((state, move) for move in np.flatnonzero(board.legal).tolist())
        yield from ((states[0], move) for move in range(len(trees)))
        while variations:
            yield variations.popleft()

    unknown = ((state, move) for state, move in cases() if not _follow(trees[move], state))
    for _, (state, move) in zip(range(_MOST_CALLS), unknown, strict=False):
        try:
            name, cells = _watch(functools.partial(_name, move=move), structure, state)
        except Exception:  # a notation owes no name to an illegal move, or in a made-up position
            continue
        for cell in _add(trees[move], state, cells, name):
            if len(seen[cell[0]]) <= _MOST_VALUES:
                variations.extend((_changed(state, cell, value), move) for value in seen[cell[0]])
    return list(map(_for_json, trees))


def _name(env: Enviroment, move: int) -> str | None:
    """The game's own, or the number that it reads as this move."""
    if (outcome := move - env.num_actions()) >= 0:
        return str(env.format_outcome(outcome)) if has_hook(env, "format_outcome") else None
    if has_hook(env, "format_action"):
        return str(env.format_action(move))
    for text in (str(move), str(move + 1)):
        with contextlib.suppress(ValueError, LookupError, TypeError, AssertionError):
            if int(env.parse_action(text)) == move:
                return text
    return None


def _watch(
    function: Callable[[Enviroment], str | None], structure: Any, state: State
) -> tuple[str | None, list[Cell]]:
    """Its result, and the cells that it read in order. All of them, if watching upsets it."""
    result = function(jax.tree.unflatten(structure, jax.device_put(state)))
    cells: dict[Cell, None] = {}

    def note(number: int, places: np.ndarray) -> None:
        cells.update(((number, place), None) for place in places[: _MOST_READS + 1].tolist())

    places = [np.arange(array.size).reshape(array.shape) for array in state]
    watched = [Watched(a, places[n], functools.partial(note, n)) for n, a in enumerate(state)]
    with contextlib.suppress(Exception):
        if function(jax.tree.unflatten(structure, watched)) == result:
            return result, list(cells)
    for number, every in enumerate(places):
        note(number, every.reshape(-1))
    return result, list(cells)


def _value(state: State, cell: Cell) -> float:
    return float(state[cell[0]].item(cell[1]))


def _changed(state: State, cell: Cell, value: Any) -> State:
    array = state[cell[0]].copy()
    array.flat[cell[1]] = value
    return [*state[: cell[0]], array, *state[cell[0] + 1 :]]


def _follow(tree: Tree, state: State) -> Tree:
    while "cell" in tree:
        tree = tree["branches"].get(_value(state, tree["cell"]), {})
    return tree


def _add(tree: Tree, state: State, cells: list[Cell], name: str | None) -> list[Cell]:
    """Put in the name, which rests on these cells. Returns those that the tree newly asks for."""
    left, new = dict.fromkeys(cells), []
    is_too_long = len(left) > _MOST_READS
    while "cell" in tree or (left and not is_too_long):
        if "cell" not in tree:
            tree |= {"cell": next(iter(left)), "branches": {}}
            new.append(tree["cell"])
        left.pop(tree["cell"], None)
        tree = tree["branches"].setdefault(_value(state, tree["cell"]), {})
    tree["name"] = None if is_too_long else name
    return new


def _for_json(tree: Tree) -> Tree:
    if "cell" not in tree:
        return tree
    branches = [(v, _for_json(each)) for v, each in tree["branches"].items() if np.isfinite(v)]
    return {"cell": tree["cell"], "branches": branches}
