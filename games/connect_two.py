"""Connect Two: four cells in a row, and two adjacent stones win."""

from typing import Any

import jax
import numpy as np

from paxzero.kit import InARowGame


class Connect2Game(InARowGame):
    """Actions are the cells 0 to 3. The observation is int8[4]."""

    def __init__(self) -> None:
        super().__init__(num_rows=1, num_cols=4, line_length=2)

    def canonical_observation(self) -> jax.Array:
        return super().canonical_observation().reshape(-1)

    def symmetries(
        self, state: np.ndarray, action_weights: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(state, action_weights), (np.flip(state), np.flip(action_weights))]

    def title(self) -> str:
        return "Connect Two"

    def default_settings(self) -> dict[str, Any]:
        return {"agent": "agents.mlp.ResidualMLP"}  # it compiles soonest, and is plenty here
