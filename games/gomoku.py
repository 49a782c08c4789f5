"""Gomoku, free-style: five or more in a row win."""

import numpy as np

from paxzero.kit import Forms, GridGame, InARowGame, View, grid_symmetries, mark_lines


class GomokuGame(GridGame, InARowGame):
    """The cell a1 is at the bottom left. The observation is int8[rows, columns], top first."""

    FIRST_ROW_ON_TOP = False

    def __init__(self, num_rows: int = 9, num_cols: int = 9) -> None:
        super().__init__(num_rows, num_cols, line_length=5)

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        return grid_symmetries(state, action_weights)

    def board_view(self, last_action: int | None) -> View:
        return mark_lines(super().board_view(last_action), self.stone_grid(), self.line_length)
