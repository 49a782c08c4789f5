"""Connect Four, on a board of any size."""

from pathlib import Path
from typing import Any, Self

import jax
import numpy as np

from paxzero.kit import Forms, InARowGame, View, grid_view, mark_lines, read_board
from paxzero.kit.bitboards import Cells


class Connect4Game(InARowGame):
    """Actions are columns, from the left. The observation is int8[rows, columns], top first."""

    def __init__(self, num_rows: int = 6, num_cols: int = 7) -> None:
        super().__init__(num_rows, num_cols, line_length=4)

    def target_cell(self, action: jax.Array, taken: Cells) -> Cells:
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

    def with_position(self, text: str) -> Self:
        taken = read_board(text, self.shape)[0] != 0
        if (taken[:-1] & ~taken[1:]).any():
            raise ValueError("A disc has an empty cell below it. The top row comes first.")
        return super().with_position(text)

    def render(self, last_action: int | None = None) -> str:
        """Columns are numbered underneath, and the last move is in brackets."""
        width = len(str(self.shape[1] - 1))
        footer = "".join(f" {column:>{width}} " for column in range(self.shape[1])).rstrip()
        return self.draw(["."] * self.max_num_steps(), self._top_of(last_action)) + "\n" + footer

    def board_view(self, last_action: int | None) -> View:
        (rows, columns), stones = self.shape, np.asarray(self.observation())
        names = ((), range(columns))
        view = grid_view("rack", ("Red", "Yellow"), stones, self._top_of(last_action), names)
        view = mark_lines(view, stones, self.line_length)
        whole_column = {"y": (rows - 1) / 2, "height": rows}
        return view | {"targets": [target | whole_column for target in view["targets"][:columns]]}

    def title(self) -> str:
        return "Connect Four"

    def _top_of(self, column: int | None) -> int | None:
        """The cell of a column's highest stone."""
        if column is None:
            return None
        row = np.argmax(np.asarray(self.observation())[:, column] != 0)
        return int(row) * self.shape[1] + column

    def shipped_model(self) -> Path | None:
        is_standard = type(self) is Connect4Game and self.shape == (6, 7)
        return Path(__file__).with_name("_connect_four.safetensors") if is_standard else None

    def default_settings(self) -> dict[str, Any]:
        return {
            "agent": "agents.connect_four_net.ConnectFourNet",
            # Openings are judged by long, well-played games: vary them early, then play to win.
            "opening_moves": 10,
            "varied_openings": True,
            "opening_exploration": 0.9,
            "exploration": 0.06,
            "exploration_sharpness": 0.15,
            # For fewer mistakes in the positions that careless play leads to
            "sparring": False,
            "value_scale": 12,
            "td_lambda": 0.9,
            "value_loss": "cross_entropy",
            # A longer memory, for runs of millions of positions
            "learning_rate": 0.008,
            "weight_decay": 0.03,
            "replay_size": 262144,
            "replay_candidates": 1,
            "batch_size": 1024,
            "moves_per_round": 16,
            "rounds_per_iteration": 48,
            "num_iterations": 15,
        }
