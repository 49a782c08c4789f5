"""Reads and scores moves by what they name, so that what is learned of one holds for others.

A move names up to three cells, where it comes from, where it goes and one more, and some words,
such as a card. Each of B positions has a list of K moves, on a board of N cells.
"""

import math
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np

from agents._layers import Affine, Dense
from paxzero.backend.pax_bridge import pax
from paxzero.backend.products import transposed
from paxzero.game.move_lists import at_entries
from paxzero.game.networks import Context
from paxzero.study.structure import NUM_ROLES, Structure

_MOST_WORDS_COUNTED = 512


class Parts(NamedTuple):
    """What the moves name, with -1 for nothing."""

    cells: jax.Array  # int32[B, K, roles]
    words: jax.Array  # int32[B, K, W]


def num_roles(structure: Structure) -> int:
    """How many cells a move of this game may name."""
    assert structure.named_moves
    if not structure.named_moves.tables:
        return NUM_ROLES if structure.board.grid else 0
    is_used = np.array(structure.named_moves.tables[0])[:, :NUM_ROLES].max(0) >= 0
    return int(np.flatnonzero(is_used).max(initial=-1)) + 1


def parts_of(structure: Structure, context: Context, seat: jax.Array) -> Parts:
    """For the entries of the `context`'s lists. `seat` is bool[B]: is the second player to move?"""
    named, count = structure.named_moves, structure.num_actions
    assert named
    actions = np.arange(count)[None] if context.actions is None else context.actions
    actions = jnp.broadcast_to(actions, (len(seat), actions.shape[1])).astype(jnp.int32)
    if named.tables:
        table = np.concatenate(named.tables, dtype=np.int32)
        rows = actions + count * seat[:, None] if len(named.tables) > 1 else actions
        parts = jnp.take(table, rows, 0, mode="clip")
    elif context.action_parts is None:
        parts = jnp.full((*actions.shape, named.width), -1)
    else:
        parts = context.action_parts.astype(jnp.int32)
        parts = at_entries(parts, context.actions)
    return Parts(parts[..., : num_roles(structure)], parts[..., NUM_ROLES:])


def reach(
    structure: Structure, parts: Parts, legal: jax.Array, marks: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """What the `legal` [B, K] moves add up to, on a board with `marks` [kinds, N, B].

    The planes [F, N, B] count the moves from each cell, and those to it by each kind of piece. The
    rest, [words, B], says which words are on offer.
    """
    named, (_, num_cells, count) = structure.named_moves, marks.shape
    assert named
    rows, num_planes = [], 0
    if parts.cells.shape[2] > 1:
        origin, target = parts.cells[..., 0], parts.cells[..., 1]
        kind = jnp.zeros((num_cells, count), jnp.int32)
        for index, mark in enumerate(named.movers[1:], start=1):
            kind = jnp.where(marks[mark], index, kind)
        plane = 1 + at_entries(transposed(kind), origin.clip(0))
        rows = [origin, jnp.where(target < 0, -1, plane * num_cells + target)]
        num_planes = 1 + max(len(named.movers), 1)
    size = on_the_board = num_planes * num_cells
    if not named.tables and named.num_words <= _MOST_WORDS_COUNTED:
        words = jnp.unstack(parts.words, axis=2)
        rows += [jnp.where(word < 0, -1, on_the_board + word) for word in words]
        size += named.num_words
    totals = jnp.zeros((size, count))
    if rows:
        places = [jnp.where(legal, row, -1) * count + np.arange(count)[:, None] for row in rows]
        at = totals.ravel().at[jnp.stack(jax.lax.optimization_barrier(places)).ravel()]
        totals = at.add(1, mode="drop", wrap_negative_indices=False).reshape(size, count)
    totals = 2 * totals / (1 + totals)
    return totals[:on_the_board].reshape(num_planes, num_cells, count), totals[on_the_board:]


class MoveScorer(pax.Module):
    """One hidden layer for each move, from its cells, its step, its words and the position."""

    def __init__(self, structure: Structure, channels: int, units: int) -> None:
        """Each cell brings `channels` numbers."""
        super().__init__()
        assert structure.named_moves
        self.grid, roles = structure.board.grid, num_roles(structure)
        num_steps = math.prod(2 * side - 1 for side in self.grid) * (roles > 1)
        self.of_cells = Dense(channels, roles * units) if roles else None
        self.words = _embedding(structure.named_moves.num_words, units)
        self.steps = _embedding(num_steps, units) if num_steps else None
        self.output = Affine((units, 1), gain=0.3, with_bias=False)

    def __call__(self, parts: Parts, cells: jax.Array, position: jax.Array) -> jax.Array:
        """Logits [B, K] from `cells` [channels, N, B] and the `position`'s [2 * units, B]."""
        x, weights = jnp.split(transposed(position)[:, None], 2, axis=2)
        x += sum(_looked_up(self.words, word) for word in jnp.unstack(parts.words, axis=2))
        if self.of_cells:
            rows = self.of_cells(transposed(cells.reshape(len(cells), -1))).reshape(-1, x.shape[2])
            count, roles = len(x), parts.cells.shape[2]
            for role, cell in enumerate(jnp.unstack(parts.cells, axis=2)):
                row = (cell.clip(0) * count + np.arange(count)[:, None]) * roles + role
                x += _rows(rows, row) * (cell >= 0)[..., None]
        if self.steps:
            x += _looked_up(self.steps, self._step(parts.cells[..., 0], parts.cells[..., 1]))
        return (jax.nn.relu(x) * (weights + self.output.weight[:, 0])).sum(-1)

    def _step(self, origin: jax.Array, target: jax.Array) -> jax.Array:
        """A number for each offset between two cells, or -1."""
        places = np.indices(self.grid).reshape(len(self.grid), -1)
        spread = np.array(np.ravel_multi_index(tuple(places), [2 * n - 1 for n in self.grid]))
        of_origin, of_target = (jnp.take(spread, cell, mode="clip") for cell in (origin, target))
        return jnp.where((origin < 0) | (target < 0), -1, of_target - of_origin + spread[-1])

    def with_weights_of(self, old: Self) -> Self:
        """The trained `old` one, for cells that may now bring more channels."""
        if not (self.of_cells and old.of_cells):
            return old
        return old.replace(of_cells=self.of_cells.with_weights_of(old.of_cells))


def _embedding(count: int, units: int) -> Affine:
    """Its first row is for -1."""
    return Affine((1 + count, units), gain=0.3 * math.sqrt(1 + count), with_bias=False)


def _looked_up(table: Affine, numbers: jax.Array) -> jax.Array:
    """[..., units]."""
    return _rows(table.weight.astype(jnp.float32), 1 + numbers)


def _rows(table: jax.Array, numbers: jax.Array) -> jax.Array:
    """The barriers keep XLA from finding a row's number anew for each of its entries."""
    at = jnp.asarray(table).at[jax.lax.optimization_barrier(numbers)]
    return jax.lax.optimization_barrier(at.get(mode="clip", wrap_negative_indices=False))
