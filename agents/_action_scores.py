"""Scores an action by the cells that it changes, so that a tactic is learned once for the board."""

from collections import Counter

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.study.structure import Structure

_MOST_KINDS = 16
_MOST_ALIKE = 8  # actions with the same cells that are told apart


class ActionScorer:
    """There is a plane of scores for filling a cell, and for emptying one, by each kind of step."""

    def __init__(self, structure: Structure) -> None:
        cells, board = structure.action_cells, structure.board
        kinds: dict[object, int] = {}
        seen: Counter[object] = Counter()
        rows: list[list[int]] = []
        for changed in zip(map(tuple, cells.fills), map(tuple, cells.empties), strict=True):
            ends = [np.unravel_index(listed[0], board.grid) for listed in changed if listed]
            step = tuple(np.subtract(ends[0], ends[1])) if len(ends) == 2 else ()
            seen[changed] += 1
            rows.append([])
            for role, listed in enumerate(changed):
                for cell in listed:
                    kind = kinds.setdefault((role, step, seen[changed] % _MOST_ALIKE), len(kinds))
                    rows[-1].append(kind % _MOST_KINDS * board.num_cells + cell)
        self.num_planes = min(max(len(kinds), 1), _MOST_KINDS)
        longest = max(map(len, rows))
        self._table = np.array([row + [-1] * (longest - len(row)) for row in rows], np.int32).T

    def __call__(self, scores: jax.Array) -> jax.Array:
        """Logits [A, B] from [planes, N, B], or from [N, B] if there is one plane."""
        # Without the barriers, XLA would work the scores out again for each action.
        rows = jax.lax.optimization_barrier(scores.reshape(-1, scores.shape[-1]))
        picked = jax.lax.optimization_barrier(jnp.take(rows, self._table.clip(0), 0, mode="clip"))
        used = self._table[..., None] >= 0
        start = jnp.zeros(picked.shape[1:])
        return sum((score * is_used for score, is_used in zip(picked, used, strict=True)), start)
