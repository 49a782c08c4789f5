"""Gomoku's network in 0.1.0: an MLP that also weighs the threats that each move makes or meets."""

import math
from collections.abc import Sequence

import jax

from agents.retired._gomoku_inputs import NUM_PLANES, describe
from agents.retired._plane_scoring import PlaneScoringNetwork, unfit


class GomokuNet(PlaneScoringNetwork):
    """`depth` residual layers of `width` units."""

    def __init__(
        self, input_dims: Sequence[int], num_actions: int, width: int = 128, depth: int = 2
    ) -> None:
        if len(input_dims) != 2 or math.prod(input_dims) != num_actions:
            raise unfit("GomokuNet needs a board with one action for each cell")
        super().__init__(num_actions, NUM_PLANES, num_actions, width, depth)

    def _for_batch(self, observations: jax.Array) -> tuple[jax.Array, jax.Array]:
        return self._answer(observations, describe(observations))
