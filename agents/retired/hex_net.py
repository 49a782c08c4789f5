"""Hex's network in 0.1.0: an MLP that also weighs the connections that each move makes or cuts."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp

from agents.retired._hex_inputs import NUM_INPUT_PLANES, NUM_PLANES, describe
from agents.retired._plane_scoring import PlaneScoringNetwork, unfit


class HexNet(PlaneScoringNetwork):
    """`depth` residual layers of `width` units. To it, the mover always joins top to bottom."""

    def __init__(
        self, input_dims: Sequence[int], num_actions: int, width: int = 128, depth: int = 3
    ) -> None:
        size = round(num_actions**0.5)
        if tuple(input_dims) != (size, size, 4) or size**2 != num_actions:
            raise unfit("HexNet needs the observation and the actions of games.hex.HexGame")
        super().__init__(NUM_INPUT_PLANES * num_actions, NUM_PLANES, num_actions, width, depth)

    def _for_batch(self, observations: jax.Array) -> tuple[jax.Array, jax.Array]:
        stones, sideways = observations[..., 0], observations[:, 0, 1, 3] < 0

        def upright(boards: jax.Array) -> jax.Array:
            return jnp.where(sideways[:, None, None], boards.swapaxes(1, 2), boards)

        logits, values = self._answer(*describe(upright(stones)))
        return upright(logits.reshape(stones.shape)).reshape(logits.shape), values
