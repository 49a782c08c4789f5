"""Tic-tac-toe."""

import numpy as np

from games._grid import Forms, grid_symmetries
from games._in_a_row import InARowGame


class TicTacToeGame(InARowGame):
    """Actions are the cells 0 to 8, row by row from the top left. The observation is int8[3, 3]."""

    def __init__(self) -> None:
        super().__init__(num_rows=3, num_cols=3, line_length=3)

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        return grid_symmetries(state, action_weights)
