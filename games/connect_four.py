"""Connect Four, on a board of any size."""

from typing import Any

import jax
import numpy as np

from games._bitboard import Cells
from games._grid import Forms
from games._in_a_row import InARowGame


class Connect4Game(InARowGame):
    """Actions are columns, from the left. The observation is int8[rows, columns], top first."""

    def __init__(self, num_rows: int = 6, num_cols: int = 7) -> None:
        super().__init__(num_rows, num_cols, line_length=4)

    def _target_cell(self, action: jax.Array, taken: Cells) -> Cells:
        rows, columns = np.indices(self.shape)
        column = Cells.fixed(columns == np.arange(self.shape[1])[:, None, None]).pick(action)
        supported = Cells.fixed(rows == rows.max()) | taken.moved((-1, 0))
        return column & (supported - taken)

    def num_actions(self) -> int:
        return self.shape[1]

    def invalid_actions(self) -> jax.Array:
        return super().invalid_actions()[: self.shape[1]]

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        return [(state, action_weights), (np.fliplr(state), np.flip(action_weights))]

    def render(self, last_action: int | None = None) -> str:
        """Columns are numbered underneath, and the last move is in brackets."""
        board, marked_cell = np.asarray(self.observation()), None
        if last_action is not None:
            marked_cell = int(np.argmax(board[:, last_action] != 0)) * self.shape[1] + last_action
        width = len(str(self.shape[1] - 1))
        footer = "".join(f" {column:>{width}} " for column in range(self.shape[1])).rstrip()
        return self._draw(["."] * board.size, marked_cell) + "\n" + footer

    def _settings(self) -> dict[str, Any]:
        return {"agent": "agents.connect_four_net.ConnectFourNet"}
