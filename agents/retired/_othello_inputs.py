"""What Othello's network is told about discs running out. All of it follows from the rules."""

import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np

SIDE = 8
NUM_PLANES, NUM_ALARMS = 6, 18

_FEW = np.array([1, 2, 3, 4, 5, 6, 8, 10])
_MOST_LEFT = np.array([0, 1, 2, 4])
_FATAL = 32  # more than one move can turn, so that one sum carries both


def describe(discs: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Alarms bool[B, 18] and planes float32[B, 6, 64], for float32[B, 64] with 1 for the mover.

    The planes mark the moves that leave the other side no disc, and at most one, two and four.
    The fifth marks fatal moves, after which the mover's discs all lie on the move's line and a
    reply on it turns them all. The last is a quarter of the discs that a move turns.

    The alarms say whether the mover, and the other side, is down to each of a few discs, whether
    a move leaves the other side none, and whether the mover has moves but only fatal ones.
    """
    mine, theirs = _count(discs > 0), _count(discs < 0)
    lines, worth, empty_rows, table = _line_tables()
    rows = jnp.matmul(discs, worth, precision="highest").astype(jnp.int32) + empty_rows
    holds_all_mine = jax.nn.relu(discs) @ lines.sum(1).T == mine
    by_line = jnp.take(table, 2 * rows + holds_all_mine, axis=0, mode="clip")
    by_cell = by_line.reshape(len(discs), -1) @ lines.reshape(-1, SIDE * SIDE)
    fatal = by_cell >= _FATAL
    turned = by_cell - _FATAL * fatal
    left = jnp.where(turned > 0, theirs - turned, np.inf)
    trapped = (_count(fatal) > 0) & (_count((turned > 0) & ~fatal) == 0)
    alarms = jnp.hstack([mine <= _FEW, theirs <= _FEW, _count(left == 0) > 0, trapped])
    planes = [left[:, None] <= _MOST_LEFT[:, None], fatal[:, None], turned[:, None] / 4]
    return alarms, jnp.hstack(planes)


def _count(cells: jax.Array) -> jax.Array:
    """float32[B, 1], for bool[B, 64]."""
    return cells @ np.ones((SIDE * SIDE, 1), np.float32)


@functools.cache
def _line_tables() -> tuple[np.ndarray, ...]:
    """For the 38 rows, columns and diagonals of three cells or more:

    - float32[38, 8, 64], the cell at each place of a line;
    - float32[64, 38] and int32[38], which read a line in base 3 and so find its pair of rows in
    - float32[2 * lines' states, 8], the `_outcomes` for every length.
    """
    cells = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    slanted = [grid.diagonal(k) for grid in (cells, cells[::-1]) for k in range(3 - SIDE, SIDE - 2)]
    lines = [np.eye(cells.size, dtype=np.float32)[line] for line in (*cells, *cells.T, *slanted)]
    padded = np.stack([np.pad(line, ((0, SIDE - len(line)), (0, 0))) for line in lines])
    worth = np.stack([_powers(len(line)) @ line for line in lines], axis=1, dtype=np.float32)
    empty_rows = [sum(3**n for n in range(3, len(line))) + 3 ** len(line) // 2 for line in lines]
    table = np.concatenate([_outcomes(length) for length in range(3, SIDE + 1)], dtype=np.float32)
    return padded, worth, np.array(empty_rows, np.int32), table.reshape(-1, SIDE)


def _powers(length: int) -> np.ndarray:
    return 3 ** np.arange(length)[::-1]


def _outcomes(length: int) -> np.ndarray:
    """[3 ** length, 2, 8]: the discs that a move at each place of a line turns on it.

    The second of a pair adds `_FATAL` where a reply can then turn all the mover's discs on it.
    """
    before = np.indices((3,) * length).reshape(length, -1).T - 1
    after = np.where(np.eye(length, dtype=bool), 1, before[:, None])  # [states, moves, places]
    for move, end in itertools.permutations(range(length), 2):
        between = slice(min(move, end) + 1, max(move, end))
        closed = (before[:, move] == 0) & (before[:, between] < 0).all(1) & (before[:, end] > 0)
        after[closed, move, between] = 1
    turned = ((after > before[:, None]) & (before[:, None] < 0)).sum(2) * (before == 0)
    best_reply = turned.max(1)[len(before) // 2 - after @ _powers(length)]
    fatal = (turned > 0) & (best_reply == (after > 0).sum(2))
    pairs = np.stack([turned, turned + _FATAL * fatal], axis=1)
    return np.pad(pairs, ((0, 0), (0, 0), (0, SIDE - length)))
