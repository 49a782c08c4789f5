"""Connect Four's default network: a residual MLP that is mirror-symmetric by construction.

Half of its units see the board, and half see its mirror image through the same weights. A
layer works on their sum and their difference, which never mix, so it needs two half-size
matrices: half the arithmetic of a plain layer as wide, and each lesson learned only once.
"""

from collections.abc import Sequence
from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from agents._connect_four_inputs import describe, view_columns
from agents._layers import BuiltInNetwork, Dense, check_same_game, inverse_size, leaky_square
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError, check_range

Pair = tuple[jax.Array, jax.Array]


class MirroredDense(pax.Module):
    """From the sum and difference of the two views' units to each view's own outputs."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.of_sum = Dense(inputs, outputs, gain)
        self.of_difference = Dense(inputs, outputs, gain, with_bias=False)

    def __call__(self, total: jax.Array, difference: jax.Array) -> Pair:
        scale = inverse_size(total**2 + difference**2)
        shared, opposite = self.of_sum(total, scale), self.of_difference(difference, scale)
        return shared + opposite, shared - opposite

    def of_columns(self, total: jax.Array, difference: jax.Array) -> Pair:
        """For inputs [inputs, B], which are not normalised. The outputs are [B, outputs]."""
        shared, opposite = self.of_sum.of_columns(total), self.of_difference.of_columns(difference)
        return shared + opposite, shared - opposite

    def with_weights_of(self, old: Self, scale: float) -> Self:
        """New units stay all but silent, since they count in the size that layers divide by."""
        return self.replace(
            of_sum=self.of_sum.with_weights_of(old.of_sum, scale, 1, 1e-7),
            of_difference=self.of_difference.with_weights_of(old.of_difference, scale, 1, 1e-7),
        )

    def silent(self) -> Self:
        return self.replace(of_sum=self.of_sum.silent(), of_difference=self.of_difference.silent())


def _sum_and_difference(left: jax.Array, right: jax.Array) -> Pair:
    return (left + right) * 0.5**0.5, (left - right) * 0.5**0.5


class ConnectFourNet(BuiltInNetwork):
    """`depth` residual layers with `width` units for each of the two views."""

    def __init__(
        self, input_dims: Sequence[int], num_actions: int, width: int = 128, depth: int = 4
    ) -> None:
        super().__init__()
        if tuple(input_dims[1:]) != (num_actions,):
            raise UserError("ConnectFourNet needs a board with one action for each column.")
        check_range("width", width, 1, 4096)
        check_range("depth", depth, 0, 64)
        inputs = jax.eval_shape(describe, jax.ShapeDtypeStruct((1, *input_dims), jnp.int8))
        self.stem = MirroredDense(inputs.views.shape[1], width, gain=2**0.5)
        self.layers = [MirroredDense(width, width, gain=(2 * depth) ** -0.5) for _ in range(depth)]
        self.head = MirroredDense(width, inputs.landing.shape[1] + 1, gain=0.05)

    def __call__(self, observation: jax.Array, batched: bool = False) -> Pair:
        """Logits [columns] and a value in [-1, 1], each with a leading axis if `batched`."""
        board = jnp.asarray(observation if batched else observation[None])
        _, rows, columns = board.shape
        (left, right), landing, mover = describe(board)
        views = self.stem.of_columns(*_sum_and_difference(left, right))
        total, difference = _sum_and_difference(*map(jax.nn.relu, views))
        for layer in self.layers:
            change = _sum_and_difference(*map(leaky_square, layer(total, difference)))
            total, difference = total + change[0], difference + change[1]

        # Each view gives the first player's value, and scores its cells for either player.
        outputs = self.head(total, difference)
        value = mover * jnp.tanh((outputs[0][:, -1] + outputs[1][:, -1]) / 2)
        by_colour = (jnp.split(view[:, :-1], 2, axis=1) for view in outputs)
        scores = [jnp.where(mover[:, None] > 0, first, second) for first, second in by_colour]
        in_column = view_columns(rows, columns).reshape(-1, 1) == np.arange(columns)
        logits = (landing * jnp.concatenate(scores, axis=1)) @ in_column.astype(np.float32)
        return (logits, value) if batched else (logits[0], value[0])

    def _grown_from(self, smaller: Self) -> Self:
        check_same_game(self.stem.of_sum, smaller.stem.of_sum, -2)
        check_same_game(self.head.of_sum, smaller.head.of_sum, -1)
        # Silent units lower the mean square, so normalising makes the others this much too large.
        scale = (len(smaller.head.of_sum.weight) / len(self.head.of_sum.weight)) ** 0.5
        pairs = zip(self.layers, smaller.layers, strict=False)
        layers = [new.with_weights_of(old, scale) for new, old in pairs]
        return self.replace(
            stem=self.stem.with_weights_of(smaller.stem, 1),
            layers=layers + [layer.silent() for layer in self.layers[len(layers) :]],
            head=self.head.with_weights_of(smaller.head, scale),
        )
