"""Tic-tac-toe."""

from typing import Any

import numpy as np

from paxzero.kit import Forms, InARowGame, grid_symmetries


class TicTacToeGame(InARowGame):
    """Actions are the cells 0 to 8, row by row from the top left. The observation is int8[3, 3]."""

    def __init__(self) -> None:
        super().__init__(num_rows=3, num_cols=3, line_length=3)

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        return grid_symmetries(state, action_weights)

    def default_settings(self) -> dict[str, Any]:
        return {"agent": "agents.mlp.ResidualMLP"}  # it compiles soonest, and is plenty here
