"""Spares the network an output for each of the many actions that are never legal.

Numbering moves as `cells * from + to` is usual, and leaves most numbers unused.
"""

from typing import NamedTuple

import numpy as np

from paxzero.study.structure import Structure

# For the actions that random play never met. Some may yet be legal, so they must differ. A prime
# keeps apart those that are a row or a column of the board away from each other.
_SHARED_ROWS = 61


class ActionRows(NamedTuple):
    """R rows of outputs for A actions: one for each action that was met, then the shared ones."""

    structure: Structure  # as if the rows were the game's actions
    actions: np.ndarray  # int[R]: each row's action, or A for a shared row
    rows: np.ndarray  # int[A]: each action's row


def action_rows(structure: Structure) -> ActionRows:
    """Each action has a row of its own, unless the structure lists its `met_actions`."""
    met, count = structure.met_actions, structure.num_actions
    if not met:
        return ActionRows(structure, np.arange(count), np.arange(count))
    rows = len(met) + np.arange(count) % _SHARED_ROWS
    rows[met] = np.arange(len(met))
    cells, new = structure.action_cells, structure.relabelling
    tables = {
        name: [getattr(cells, name)[action] for action in met] + [[]] * _SHARED_ROWS
        for name in ("fills", "empties", "needs")
    }
    if new:
        shared = range(len(met), len(met) + _SHARED_ROWS)
        new = new.model_copy(
            update={"actions": [*rows[np.take(new.actions, met)].tolist(), *shared]}
        )
    changes = {"action_cells": cells.model_copy(update=tables), "relabelling": new}
    return ActionRows(
        structure.model_copy(update=changes), np.array(met + [count] * _SHARED_ROWS), rows
    )
