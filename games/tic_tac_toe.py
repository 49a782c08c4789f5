"""Tic-tac-toe."""

import numpy as np

from games.in_a_row import InARowGame


class TicTacToeGame(InARowGame):
    """Actions are the cells 0 to 8, row by row from the top left. The observation is int8[3, 3]."""

    def __init__(self) -> None:
        super().__init__(num_rows=3, num_cols=3, line_length=3)

    def symmetries(
        self, state: np.ndarray, action_weights: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        grid = np.reshape(action_weights, (3, 3))
        return [
            (np.rot90(board, turns), np.rot90(weights, turns).reshape(-1))
            for board, weights in ((state, grid), (np.fliplr(state), np.fliplr(grid)))
            for turns in range(4)
        ]
