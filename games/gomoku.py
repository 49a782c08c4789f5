"""Gomoku, free-style: five or more in a row win."""

from typing import Any

from games._grid import LetteredGame
from games._in_a_row import InARowGame


class GomokuGame(LetteredGame, InARowGame):
    """The cell a1 is at the bottom left. The observation is int8[rows, columns], top first."""

    _FIRST_ROW_ON_TOP = False

    def __init__(self, num_rows: int = 9, num_cols: int = 9) -> None:
        super().__init__(num_rows, num_cols, line_length=5)

    def _settings(self) -> dict[str, Any]:
        return self._for_a_small_board("agents.gomoku_net.GomokuNet", (), self.line_length == 5)
