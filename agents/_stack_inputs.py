"""Inputs for a game in which stones drop into stacks and a line wins.

They go by colour, the first player's before the second's. When two players fill a stack by turns,
one gets its even heights and the other its odd ones, so colour decides which lines favour whom.
There are B positions with N cells, S stacks and L lines.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit.grids import line_incidence
from paxzero.study.structure import Lines

_MOST_LINES = 256  # for an input from each


class StackInputs(NamedTuple):
    """For the tower and for the MLP."""

    planes: jax.Array  # float32[4, N, B]
    flat: list[jax.Array]  # each [..., B]


def stack_inputs(
    grid: tuple[int, ...],
    rule: Lines,
    stacks: np.ndarray,
    lies_below: np.ndarray,
    stones: jax.Array,
    landing: jax.Array,
) -> StackInputs:
    """From each colour's `stones`, and the next two cells to fill in each stack, bool[2, N, B].

    `stacks` is float32[S, N], and `lies_below` float32[N, N].
    """
    on_line = line_incidence(grid, rule.length, rule.directions)
    is_odd, is_empty = lies_below.sum(0) % 2, ~(stones[0] | stones[1])
    # One product counts a colour's stones on each line, and the empty cells that it would not get.
    digit = rule.length + 1
    codes = [
        on_line.T @ (own + digit * is_empty * heights[:, None])
        for own, heights in zip(stones, (is_odd, 1 - is_odd), strict=True)
    ]
    unlikely = [jnp.floor((code + 0.5) * (1 / digit)) for code in codes]
    filled = [code - digit * count for code, count in zip(codes, unlikely, strict=True)]
    lacking = [jnp.where(other == 0, rule.length - own, 0) for own, other in (filled, filled[::-1])]
    # Another counts the open lines through each cell that lack one stone, and those that lack two.
    many = on_line.sum(1).max() + 1
    counts = [
        jnp.matmul(on_line, many * (n == 1) + (n == 2), precision="highest") * is_empty
        for n in lacking
    ]
    wins_below = [lies_below.T @ (count >= many) for count in counts]

    planes, flat = [], [(stacks * is_odd) @ landing[0]]
    for colour in range(2):
        wins = counts[colour] >= many
        pairs = jnp.where(wins, 0, jnp.minimum(0.6 * counts[colour], 2))
        # While one colour would win on a cell, the other can hardly reach those above.
        is_shadowed = wins_below[1 - colour] > 0
        is_clear = on_line.T @ wins_below[1 - colour] == 0
        is_lowest = wins & ~is_shadowed & (wins_below[colour] == 0)
        lowest = np.concatenate([stacks * is_odd, stacks * (1 - is_odd)]) @ is_lowest
        to_go, odds = lacking[colour], unlikely[colour]
        promising = [is_clear & (to_go == 2) & (odds == n) for n in range(2)]
        planes += [wins, pairs]
        flat += [
            (2 * wins + 0.5 * pairs) * jnp.where(is_shadowed, 0.35, 1),
            *(stacks @ (threats * cells) for threats in (2 * wins, pairs) for cells in landing),
            2 * lowest,
            *map(_log_count, [*jnp.split(lowest, 2), *promising, (to_go > 0) & (odds == 0)]),
        ]
        if on_line.shape[1] <= _MOST_LINES:
            fullness = (to_go > 0) * (1.9 - 1.4 / rule.length * to_go) * jnp.where(is_clear, 1, 0.4)
            flat.append(fullness * jnp.where(odds == 0, 1.5, jnp.where(odds == 1, 1, 0.7)))
    return StackInputs(jnp.stack(planes), flat)


def _log_count(rows: jax.Array) -> jax.Array:
    """[1, B] from [n, B]. On a CPU, XLA takes a sum far faster as a product."""
    return jnp.log1p(np.ones((1, len(rows)), np.float32) @ rows)
