"""Connect Four, on a board of any size."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from games.in_a_row import InARowGame


class Connect4Game(InARowGame):
    """Actions are columns, from the left. The observation is int8[rows, columns], top first."""

    def __init__(self, num_rows: int = 6, num_cols: int = 7) -> None:
        super().__init__(num_rows, num_cols, line_length=4)

    def target_cell(self, action: jax.Array) -> jax.Array:
        # Comparing whole numbers along a flat board vectorises; shifting its rows does not.
        cells = np.arange(self.board.size)
        free = (self.board.reshape(-1) == 0) & (cells % self.num_cols == action)
        return (cells == jnp.where(free, cells, -1).max()).reshape(self.board.shape)

    def num_actions(self) -> int:
        return self.num_cols

    def invalid_actions(self) -> jax.Array:
        return self.board[0] != 0

    def symmetries(
        self, state: np.ndarray, action_weights: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(state, action_weights), (np.fliplr(state), np.flip(action_weights))]

    def render(self, last_action: int | None = None) -> str:
        """Columns are numbered underneath, and the last move is in brackets."""
        marked_cell = None
        if last_action is not None:
            top_row = int(np.argmax(np.asarray(self.board)[:, last_action] != 0))
            marked_cell = top_row * self.num_cols + last_action
        width = len(str(self.num_cols - 1))
        footer = "".join(f" {column:>{width}} " for column in range(self.num_cols)).rstrip()
        return self._draw(["."] * self.board.size, marked_cell) + "\n" + footer

    def default_settings(self) -> dict[str, Any]:
        return {"agent": "agents.connect_four_net.ConnectFourNet"}
