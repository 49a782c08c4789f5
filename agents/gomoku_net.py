"""Gomoku's default network: an MLP that also weighs the threats that each move makes or meets."""

import math
from collections.abc import Sequence
from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from agents._gomoku_inputs import NUM_PLANES, describe
from agents._layers import BuiltInNetwork
from agents.mlp import ResidualMLP
from paxzero.base.errors import UserError


class GomokuNet(BuiltInNetwork):
    """The MLP sees the stones and each plane's total. It scores the cells and the planes.

    A move's logit is its cell's score plus those of the planes there, so a threat is learned once
    for the whole board.
    """

    def __init__(
        self, input_dims: Sequence[int], num_actions: int, width: int = 128, depth: int = 2
    ) -> None:
        super().__init__()
        if len(input_dims) != 2 or math.prod(input_dims) != num_actions:
            raise UserError("GomokuNet needs a board with one action for each cell.")
        self.mlp = ResidualMLP((num_actions + NUM_PLANES,), num_actions + NUM_PLANES, width, depth)

    def __call__(
        self, observation: jax.Array, batched: bool = False
    ) -> tuple[jax.Array, jax.Array]:
        """Logits [cells] and a value in [-1, 1], each with a leading axis if `batched`."""
        board = jnp.asarray(observation if batched else observation[None])
        planes = describe(board)
        batch, _, cells = planes.shape
        totals = jnp.log1p(planes @ np.ones(cells, np.float32))
        scores, value = self.mlp(jnp.hstack([board.reshape(batch, -1), totals]), batched=True)
        logits = scores[:, :cells] + jnp.einsum("bp,bpc->bc", scores[:, cells:], planes)
        return (logits, value) if batched else (logits[0], value[0])

    def _grown_from(self, smaller: Self) -> Self:
        return self.replace(mlp=self.mlp._grown_from(smaller.mlp))
