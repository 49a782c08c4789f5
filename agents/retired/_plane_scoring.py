"""What the networks of Gomoku, Hex and Othello have in common."""

from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from agents._layers import BuiltInNetwork
from agents.mlp import ResidualMLP
from paxzero.base.errors import UserError


def unfit(need: str) -> UserError:
    """For a game that the planes do not describe."""
    return UserError(f"{need}. Give --agent agents.mlp.ResidualMLP, which fits any game.")


class PlaneScoringNetwork(BuiltInNetwork):
    """For a game with an action for each cell, and planes that say what a move there would do.

    An MLP sees the board and each plane's total, and scores both the cells and the planes. A move's
    logit is its cell's score plus those of the planes there, so a tactic is learned once for the
    whole board.
    """

    def __init__(self, inputs: int, planes: int, cells: int, width: int, depth: int) -> None:
        super().__init__()
        self.mlp = ResidualMLP((inputs + planes,), cells + planes, width, depth)

    def _answer(self, inputs: jax.Array, planes: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Logits [B, cells] and values [B], from inputs [B, ...] and planes [B, P, cells]."""
        batch, _, cells = planes.shape
        totals = jnp.log1p(planes @ np.ones(cells, np.float32))
        scores, values = self.mlp(jnp.hstack([inputs.reshape(batch, -1), totals]), batched=True)
        return scores[:, :cells] + jnp.einsum("bp,bpc->bc", scores[:, cells:], planes), values

    def _for_batch(self, observations: jax.Array) -> tuple[jax.Array, jax.Array]:
        raise NotImplementedError

    def __call__(
        self, observation: jax.Array, batched: bool = False
    ) -> tuple[jax.Array, jax.Array]:
        """Logits [cells] and a value in [-1, 1], each with a leading axis if `batched`."""
        logits, values = self._for_batch(jnp.asarray(observation if batched else observation[None]))
        return (logits, values) if batched else (logits[0], values[0])

    def _grown_from(self, smaller: Self) -> Self:
        return self.replace(mlp=self.mlp._grown_from(smaller.mlp))
