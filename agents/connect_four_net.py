"""Connect Four's default network: a residual MLP that is mirror-symmetric by construction.

Half of its units see the board, and half see its mirror image through the same weights. A
layer works on their sum and their difference, which never mix, so it needs two half-size
matrices: half the arithmetic of a plain layer as wide, and each lesson learned only once.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from agents.shared_layers import Dense
from games.in_a_row import winning_lines
from paxzero.base.errors import UserError, check_range
from paxzero.base.pax_bridge import pax

Pair = tuple[jax.Array, jax.Array]

_THEIRS = 5  # a line's code is the mover's stones on it, plus 5 for each of the opponent's
_OPEN_CODES = (3, 3 * _THEIRS, 2, 2 * _THEIRS)  # three of a side and none of the other, then two


def landing_cells(board: jax.Array) -> jax.Array:
    """bool[..., rows, columns]: the lowest empty cell of each column of `board`."""
    floor = jnp.ones_like(board[..., :1, :])
    below = jnp.concatenate([board[..., 1:, :], floor], axis=-2)
    return (board == 0) & (below != 0)


def describe_left_half(board: jax.Array) -> jax.Array:
    """float32[B, features] for boards [B, rows, columns]. The middle column counts as left.

    All follows from the rules: the stones, how full each line of four is that only one side
    holds, the cells that would complete a line, and what a move in each column would touch.
    """
    batch, rows, columns = board.shape
    half = board[..., : (columns + 1) // 2]
    lines = winning_lines(rows, columns, 4).reshape(rows, columns, -1)
    on_the_left = 2 * (np.arange(columns) @ lines.sum(0)) <= 4 * (columns - 1)
    lines = lines[..., np.argsort(~on_the_left, kind="stable")]
    stones = jnp.where(board < 0, _THEIRS, board.astype(jnp.float32)).reshape(batch, -1)
    codes = stones @ lines.reshape(rows * columns, -1)
    left_codes = codes[:, : on_the_left.sum()]

    # A cell lies on at most 16 lines, so one product counts all four kinds, in 5 bits each.
    packed = sum(jnp.where(codes == code, 32.0**i, 0) for i, code in enumerate(_OPEN_CODES))
    packed @= lines[:, : half.shape[2]].reshape(rows * half.shape[2], -1).T
    counts = jnp.where(half == 0, packed.astype(jnp.int32).reshape(half.shape), 0)
    landing = landing_cells(half)
    at_landing = jnp.where(landing, counts, 0).sum(1)
    above_landing = jnp.where(landing[:, 1:], counts[:, :-1], 0).sum(1)
    by_column = jnp.concatenate([at_landing, above_landing], axis=-1)

    planes = [
        half > 0,
        half < 0,
        jnp.where(left_codes < _THEIRS, left_codes / 2, 0),
        sum(jnp.where(left_codes == _THEIRS * n, n / 2, 0) for n in (1, 2, 3)),
        *(2.0 * ((cells >> shift) & 31 > 0) for cells in (counts, by_column) for shift in (0, 5)),
        *(0.5 * ((by_column >> shift) & 31) for shift in (10, 15)),
        2.0 * ((board != 0).sum((1, 2)) & 1) - 1,
    ]
    return jnp.concatenate([jnp.reshape(p, (batch, -1)).astype(jnp.float32) for p in planes], -1)


class MirroredDense(pax.Module):
    """From the sum and difference of the two views' units to each view's own outputs."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.of_sum = Dense(inputs, outputs, gain)
        self.of_difference = Dense(inputs, outputs, gain, with_bias=False)

    def __call__(self, total: jax.Array, difference: jax.Array) -> Pair:
        shared, opposite = self.of_sum(total), self.of_difference(difference)
        return shared + opposite, shared - opposite


def _sum_and_difference(left: jax.Array, right: jax.Array) -> Pair:
    return (left + right) * 0.5**0.5, (left - right) * 0.5**0.5


class ConnectFourNet(pax.Module):
    """`depth` residual layers with `width` units for each of the two views."""

    def __init__(
        self, input_dims: Sequence[int], num_actions: int, width: int = 128, depth: int = 3
    ) -> None:
        super().__init__()
        if tuple(input_dims[1:]) != (num_actions,):
            raise UserError("ConnectFourNet needs a board with one action for each column.")
        check_range("width", width, 1, 4096)
        check_range("depth", depth, 0, 64)
        board = jax.ShapeDtypeStruct((1, *input_dims), jnp.int8)
        num_features = jax.eval_shape(describe_left_half, board).size
        self.stem = MirroredDense(num_features, width, gain=2**0.5)
        self.layers = [MirroredDense(width, width, gain=(2 * depth) ** -0.5) for _ in range(depth)]
        self.head = MirroredDense(width, input_dims[0] * ((num_actions + 1) // 2) + 1, gain=0.05)

    def __call__(self, observation: jax.Array, batched: bool = False) -> Pair:
        """Logits [columns] and a value in [-1, 1], each with a leading axis if `batched`."""
        board = jnp.asarray(observation if batched else observation[None])
        batch, rows, columns = board.shape
        features = describe_left_half(jnp.concatenate([board, board[..., ::-1]]))
        views = self.stem(*_sum_and_difference(features[:batch], features[batch:]))
        total, difference = _sum_and_difference(*map(jax.nn.relu, views))
        for layer in self.layers:
            change = _sum_and_difference(*map(jax.nn.relu, layer(total, difference)))
            total, difference = total + change[0], difference + change[1]

        left, right = self.head(total, difference)
        value = jnp.tanh((left[:, -1] + right[:, -1]) / 2)
        # Each view scores the cells of its half, and a column takes its landing cell's score.
        left, right = (view[:, :-1].reshape(batch, rows, -1) for view in (left, right))
        padding = ((0, 0), (0, 0), (0, columns // 2))
        cells = jnp.pad(left, padding) + jnp.pad(right, padding)[..., ::-1]
        logits = jnp.where(landing_cells(board), cells, 0).sum(1)
        return (logits, value) if batched else (logits[0], value[0])
