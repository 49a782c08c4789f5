"""Othello's network in 0.1.0: an MLP that also sees when a side is about to lose every disc."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from agents.retired._othello_inputs import NUM_ALARMS, NUM_PLANES, SIDE, describe
from agents.retired._plane_scoring import PlaneScoringNetwork, unfit

# The last two alarms are rare, and a larger input lets the network learn more from each case.
_ALARM_SCALES = np.array([1] * 16 + [8] * 2, np.float32)


class OthelloNet(PlaneScoringNetwork):
    """`depth` residual layers of `width` units."""

    def __init__(
        self, input_dims: Sequence[int], num_actions: int, width: int = 128, depth: int = 3
    ) -> None:
        if tuple(input_dims) != (SIDE, SIDE, 3) or num_actions != SIDE * SIDE + 1:
            raise unfit("OthelloNet needs Othello's board, planes and actions")
        inputs = math.prod(input_dims) + NUM_ALARMS
        super().__init__(inputs, NUM_PLANES, num_actions, width, depth)

    def _for_batch(self, observations: jax.Array) -> tuple[jax.Array, jax.Array]:
        flat = observations.reshape(len(observations), -1).astype(jnp.float32)
        alarms, planes = describe(flat[:, ::3])
        with_the_pass = jnp.pad(planes, ((0, 0), (0, 0), (0, 1)))
        return self._answer(jnp.hstack([flat, alarms * _ALARM_SCALES]), with_the_pass)
