"""A base class with the notation and the drawing of a game whose actions are a grid's cells."""

import itertools
import re
import string
from typing import Any

import jax
import numpy as np

from paxzero.kit.two_player_game import TwoPlayerGame
from paxzero.kit.views import View, draw_cells, grid_view

MAX_SIDE = 32


class GridGame(TwoPlayerGame):
    """Cells are named by a column's letter and a row's number, as in d3, in either case.

    Actions are the cells row by row from the top left, and then the pass if there is one. The
    observation, or its first plane, has 1 for the first player's stones and -1 for the second's.
    """

    shape: tuple[int, int]
    LETTERS = string.ascii_lowercase
    FIRST_ROW_ON_TOP = True
    CAN_PASS = False
    STYLE, SIDES = "stones", ("Black", "White")
    SLANT = 0  # how much further right each row is drawn

    def num_actions(self) -> int:
        return self.shape[0] * self.shape[1] + self.CAN_PASS

    def parse_action(self, text: str) -> int:
        text = text.strip().lower()
        if text == "pass" and self.CAN_PASS:
            return self.num_actions() - 1
        cell = re.fullmatch(r"([a-z]+)([0-9]+)", text)
        columns, rows = [name.lower() for name in self._column_names()], self._row_numbers()
        if not cell or cell[1] not in columns or int(cell[2]) not in rows:
            raise ValueError(f"{text!r} is not a cell of this board.")
        return rows.index(int(cell[2])) * len(columns) + columns.index(cell[1])

    def format_action(self, action: int) -> str:
        row, column = divmod(int(action), self.shape[1])
        if row == self.shape[0]:
            return "pass"
        return f"{self._column_names()[column]}{self._row_numbers()[row]}"

    def render(self, last_action: int | None = None) -> str:
        """X began, and the last move is in brackets."""
        lines = draw_cells(self.cell_labels(), self.shape[1], last_action)
        header = "   " + "".join(f"{name:^3}" for name in self._column_names())
        rows = (
            f"{' ' * self.SLANT * i}{number:>2} {line}"
            for i, (number, line) in enumerate(zip(self._row_numbers(), lines, strict=True))
        )
        return "\n".join(line.rstrip() for line in (header, *rows, *self.captions()))

    def board_view(self, last_action: int | None) -> View:
        names = (self._row_numbers(), self._column_names())
        view = grid_view(
            self.STYLE, self.SIDES, self.stone_grid(), last_action, names, self.SLANT / 2
        )
        return view | {"lines": self.board_lines()}

    def board_lines(self) -> list[dict[str, Any]]:
        """Those that the stones are put on."""
        bottom, right = self.shape[0] - 1, self.shape[1] - 1
        across = [{"points": [(0, y), (right, y)]} for y in range(bottom + 1)]
        return across + [{"points": [(x, 0), (x, bottom)]} for x in range(right + 1)]

    def stone_grid(self) -> np.ndarray:
        """[rows, columns]: 1 for the first player's stones, and -1 for the second's."""
        return np.atleast_3d(np.asarray(_observe(self)))[..., 0]

    def cell_labels(self) -> list[str]:
        """One character for each cell."""
        return [".XO"[int(stone)] for stone in self.stone_grid().flat]

    def captions(self) -> list[str]:
        """Lines to show under the board."""
        return []

    def _column_names(self) -> list[str]:
        pairs = map("".join, itertools.product(self.LETTERS, repeat=2))
        return list(itertools.islice(itertools.chain(self.LETTERS, pairs), self.shape[1]))

    def _row_numbers(self) -> range:
        """From the top."""
        return range(1, self.shape[0] + 1)[:: 1 if self.FIRST_ROW_ON_TOP else -1]


@jax.jit
def _observe(game: GridGame) -> jax.Array:
    return game.observation()
