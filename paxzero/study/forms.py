"""Puts a batch of positions into their symmetric forms, by looking entries up in tables."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.game.networks import Context
from paxzero.study.structure import Structure


class FormTables(NamedTuple):
    """For each of F forms, where its entries are taken from. A `form` is int[B], one a position."""

    entries: np.ndarray  # int[F, size of an observation]
    actions: np.ndarray  # int[F, A]
    cells: np.ndarray = np.zeros((0, 0), int)  # int[F, N]
    unproven_actions: tuple[int, ...] = ()

    def allowed(self, form: Any, legal: jax.Array | None, actions: jax.Array | None) -> Any:
        """`form`, but the identity where one of the `legal` moves has no known image.

        `legal` is bool[B, K], for the int[B, K] `actions` of a list or else for all of them.
        """
        if legal is None or not self.unproven_actions:
            return form
        is_unproven = jnp.asarray(np.isin(np.arange(self.actions.shape[1]), self.unproven_actions))
        return jnp.where((legal & is_unproven[... if actions is None else actions]).any(1), 0, form)

    def context_in_form(self, context: Context, form: Any) -> Context:
        """What goes with the observations in that form. A list's entries keep their places."""

        def moved(rows: jax.Array | None, table: np.ndarray) -> jax.Array | None:
            return None if rows is None else take_form(rows, table, form)

        context = context._replace(
            cell_features=moved(context.cell_features, self.cells),
            action_features=moved(context.action_features, self.actions),
        )
        if context.actions is None:
            return context._replace(legal=moved(context.legal, self.actions))
        images = jnp.asarray(np.argsort(self.actions))
        return context._replace(actions=images[jnp.asarray(form)[:, None], context.actions])


def tables_of(structure: Structure) -> FormTables:
    """There are no forms at all if the game's own symmetries do more than move entries about."""
    board, count = structure.board, len(structure.symmetries)
    size = int(np.prod(board.observation_shape))
    entries = np.array([s.entries for s in structure.symmetries], np.int32).reshape(count, size)
    actions = np.array([s.actions for s in structure.symmetries], np.int32)
    cell_of_entry = np.argsort(board.to_planes(np.arange(size)[None]).ravel()) % board.num_cells
    first_plane = board.to_planes(np.arange(size)[None])[0, 0]
    cells = cell_of_entry[entries[:, first_plane]]
    return FormTables(entries, actions, cells, tuple(structure.unproven_actions))


def take_form(rows: jax.Array, table: np.ndarray, form: Any) -> jax.Array:
    """[B, ...] rearranged by int[F, n]. Each row falls into n pieces, which keep their contents."""
    pieces = rows.reshape(len(rows), table.shape[1], -1)
    order = jnp.asarray(table)[form][..., None]
    return jnp.take_along_axis(pieces, order, axis=1, mode="clip").reshape(rows.shape)
