"""The board of a published page. A game's drawing code is Python, so it cannot go along.

What goes instead is the empty board, and a JAX function that reads its cells off the game's arrays.
Both are compared with the game's own drawing of some positions.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.game.compiled_game import Enviroment
from paxzero.kit.views import View
from paxzero.notation.explanations import own_view
from paxzero.notation.grid_picture import GridPicture
from paxzero.notation.referee import Board

Reader = Callable[[Enviroment, Any], tuple[Any, Any]]
"""From a game and its player to move: each cell's owner or -1, and the number on it or NaN."""


class SiteBoard(NamedTuple):
    """With no `view`, the page shows the numbers as they are."""

    view: View | None
    read: Reader
    targets: list[dict[int, Any]] | None = None  # by seat and action. None: by what moves change.
    drops: bool = False


def find_board(boards: Sequence[Board]) -> SiteBoard:
    """From unfinished positions of random games, of which the first is the start."""
    views = [view for board in boards if (view := own_view(board))]
    picture = GridPicture.of(boards[0])
    grid = _grid_reader(picture) if picture else None
    if views and all(_fixed_parts(view) == _fixed_parts(views[0]) for view in views):
        seen = np.array([_observe(board.env) for board in boards])
        by_seat = [
            np.array([b.player == seat for b in boards]) for seat in range(len(boards[0].totals))
        ]
        numbers = _number_reader(seen, by_seat, views)
        for read in filter(
            None, (numbers, grid, _piece_reader(boards[0].env, seen, by_seat, views))
        ):
            if _agrees(read, boards, views):
                return SiteBoard(
                    _without_changing_shades(views), read, _fixed_targets(boards, views)
                )
    if picture and grid:
        return SiteBoard(picture.as_view(), grid, drops=picture.appearance.drops)
    return SiteBoard(None, lambda env, _: (jnp.zeros(0, int), env.observation().reshape(-1)))


def _grid_reader(picture: GridPicture) -> Reader:
    """As `GridPicture` reads a board."""
    appearance, first = picture.appearance, picture.first_seat
    written = np.array([float(text or "nan") for text in appearance.texts], np.float32)

    def read(env: Enviroment, player: Any) -> tuple[Any, Any]:
        planes = appearance.board.to_planes(env.canonical_observation().astype(jnp.float32)[None])
        marks, is_second = appearance.board.to_marks(planes)[:, 0], player ^ first == 1
        if appearance.owners.max() < 0:
            numbers = planes[0, 0]
            return jnp.full(len(numbers), -1), jnp.where(numbers == 0, jnp.nan, numbers)
        marks = jnp.where(is_second, marks[:, appearance.second_player_s_cells], marks)
        sides = np.where(appearance.owners < 0, -1, appearance.owners ^ first)
        owners = jnp.where(marks, jnp.where(is_second, sides[1], sides[0])[:, None], -1).max(0)
        return owners, jnp.nanmax(jnp.where(marks, written[:, None], jnp.nan), 0)

    return read


def _number_reader(seen: np.ndarray, by_seat: list[np.ndarray], views: Sequence[View]) -> Reader:
    """For a board whose cells each show one of the numbers `seen` [B, F], such as Kalah's."""
    shown = np.array([_cells(view)[1] for view in views])
    sources = [
        [int((cell == seen[own].T).all(1).argmax()) for cell in np.nan_to_num(shown[own]).T]
        for own in by_seat
    ]
    pieces, hides_zero = _cells(views[0])[0], np.isnan(shown).any(0)

    def read(env: Enviroment, player: Any) -> tuple[Any, Any]:
        numbers = _observe(env)[jnp.array(sources)[player]]
        return jnp.array(pieces), jnp.where(hides_zero & (numbers == 0), jnp.nan, numbers)

    return read


def _piece_reader(
    env: Enviroment, seen: np.ndarray, by_seat: list[np.ndarray], views: Sequence[View]
) -> Reader | None:
    """For a board with each player's pieces where a plane of `observation()` has one value."""
    pieces = np.array([_cells(view)[0] for view in views])
    count, size = pieces.shape[1], jax.eval_shape(lambda env: env.observation(), env).size
    if size % count:
        return None
    planes = np.array([*np.arange(size).reshape(count, -1).T, *np.arange(size).reshape(-1, count)])
    marks = [(plane, value) for plane in planes for value in np.unique(seen[:, plane])[:8]]

    def mark_of(player: int) -> tuple[np.ndarray, float]:
        return max(marks, key=lambda m: ((seen[:, m[0]] == m[1]) == (pieces == player)).sum())

    sources, values = map(np.array, zip(*map(mark_of, range(len(by_seat))), strict=True))

    def read(env: Enviroment, _player: Any) -> tuple[Any, Any]:
        held = _observe(env)[sources] == values[:, None]
        return jnp.where(held.any(0), held.argmax(0), -1), jnp.full(count, jnp.nan)

    return read


@jax.jit
def _observe(env: Enviroment) -> jax.Array:
    """float32[F]: `observation()`, and then the game's state."""
    arrays = env.observation(), *jax.tree.leaves(env)
    return jnp.concatenate([array.reshape(-1) for array in arrays], dtype=jnp.float32)


def _fixed_parts(view: View) -> list[Any]:
    """What the page has no way to change."""
    places = [(cell["x"], cell["y"], cell.get("territory")) for cell in view["cells"]]
    return [places, view["lines"], view["labels"]]


def _without_changing_shades(views: Sequence[View]) -> View:
    shades = {tuple(cell.get("shade") for cell in view["cells"]) for view in views}
    unshaded = [cell | {"shade": 0} for cell in views[0]["cells"]]
    return views[0] | ({"cells": unshaded} if len(shades) > 1 else {})


def _cells(view: View) -> tuple[list[int], list[float]]:
    """As a `Reader` gives them. Text that is no number counts as infinite, and so never agrees."""

    def number(cell: dict[str, Any]) -> float:
        try:
            return float(str(cell.get("text", cell.get("seeds", ""))) or "nan")
        except ValueError:
            return np.inf

    pieces = [-1 if cell.get("piece") is None else cell["piece"] for cell in view["cells"]]
    return pieces, list(map(number, view["cells"]))


def _agrees(read: Reader, boards: Sequence[Board], views: Sequence[View]) -> bool:
    compiled = jax.jit(read)
    changes = len({str(_cells(view)) for view in views}) > 1
    return changes and all(
        np.array_equal(compiled(board.env, board.player), _cells(view), equal_nan=True)
        for board, view in zip(boards, views, strict=True)
    )


def _fixed_targets(boards: Sequence[Board], views: Sequence[View]) -> list[dict[int, Any]]:
    """Where each action is clicked. If any of those places moves, all actions get buttons."""
    found: list[dict[int, Any]] = [{} for _ in boards[0].totals]
    for board, view in zip(boards, views, strict=True):
        for target in view["targets"]:
            if found[board.player].setdefault(int(target["action"]), target) != target:
                return [{} for _ in found]
    return found
