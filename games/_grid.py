"""Notation, drawing and symmetries for games whose actions are a grid's cells."""

import itertools
import re
import string
from typing import Any

import jax
import numpy as np

from games._built_in import FOR_A_SMALL_BOARD, BuiltInGame
from paxzero.kit.views import View, grid_view

MAX_SIDE = 32

Forms = list[tuple[np.ndarray, np.ndarray]]


def grid_symmetries(state: np.ndarray, action_weights: np.ndarray) -> Forms:
    """Every turn and reflection that keeps the shape of `state` [rows, columns, ...].

    The weights of actions beyond the cells, such as a pass, stay where they are.
    """
    rows, columns = state.shape[:2]
    cells, others = np.split(np.asarray(action_weights), [rows * columns])
    grid = cells.reshape(rows, columns)
    return [
        (np.rot90(board, turns), np.concatenate([np.rot90(weights, turns).reshape(-1), others]))
        for board, weights in ((state, grid), (np.fliplr(state), np.fliplr(grid)))
        for turns in range(0, 4, 1 if rows == columns else 2)
    ]


def draw_cells(labels: list[str], num_columns: int, marked: int | None) -> list[str]:
    """A line of text for each row of cells, with brackets round the marked one."""
    cells = [f"[{label}]" if i == marked else f" {label} " for i, label in enumerate(labels)]
    return ["".join(cells[i : i + num_columns]) for i in range(0, len(cells), num_columns)]


class LetteredGame(BuiltInGame):
    """Cells are named by a column's letter and a row's number, as in d3, in either case.

    Actions are the cells row by row from the top left, and then the pass if there is one. The
    observation, or its first plane, has 1 for the first player's stones and -1 for the second's.
    """

    shape: tuple[int, int]
    _LETTERS = string.ascii_lowercase
    _FIRST_ROW_ON_TOP = True
    _CAN_PASS = False
    _STYLE, _SIDES = "stones", ("Black", "White")
    _SLANT = 0  # how much further right each row is drawn

    def num_actions(self) -> int:
        return self.shape[0] * self.shape[1] + self._CAN_PASS

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        return grid_symmetries(state, action_weights)

    def parse_action(self, text: str) -> int:
        text = text.strip().lower()
        if text == "pass" and self._CAN_PASS:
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
        lines = draw_cells(self._labels(), self.shape[1], last_action)
        header = "   " + "".join(f"{name:^3}" for name in self._column_names())
        rows = (
            f"{' ' * self._SLANT * i}{number:>2} {line}"
            for i, (number, line) in enumerate(zip(self._row_numbers(), lines, strict=True))
        )
        return "\n".join(line.rstrip() for line in (header, *rows, *self._captions()))

    def _for_a_small_board(
        self, agent: str, planes: tuple[int, ...], suits: bool = True
    ) -> dict[str, Any]:
        """With the game's own `agent`, unless a variant has other `planes` or other actions."""
        if self.shape[0] * self.shape[1] > 81:
            return {}
        suits &= jax.eval_shape(self.canonical_observation).shape == (*self.shape, *planes)
        suits &= self.num_actions() == LetteredGame.num_actions(self)
        return FOR_A_SMALL_BOARD | ({"agent": agent} if suits else {})

    def _view(self, last_action: int | None) -> View:
        names = (self._row_numbers(), self._column_names())
        view = grid_view(
            self._STYLE, self._SIDES, self._stones(), last_action, names, self._SLANT / 2
        )
        return view | {"lines": self._lines()}

    def _lines(self) -> list[dict[str, Any]]:
        """Those that the stones are put on."""
        bottom, right = self.shape[0] - 1, self.shape[1] - 1
        across = [{"points": [(0, y), (right, y)]} for y in range(bottom + 1)]
        return across + [{"points": [(x, 0), (x, bottom)]} for x in range(right + 1)]

    def _stones(self) -> np.ndarray:
        return np.atleast_3d(np.asarray(self.observation()))[..., 0]

    def _labels(self) -> list[str]:
        """One character for each cell."""
        return [".XO"[int(stone)] for stone in self._stones().flat]

    def _captions(self) -> list[str]:
        """Lines to show under the board."""
        return []

    def _column_names(self) -> list[str]:
        pairs = map("".join, itertools.product(self._LETTERS, repeat=2))
        return list(itertools.islice(itertools.chain(self._LETTERS, pairs), self.shape[1]))

    def _row_numbers(self) -> range:
        """From the top."""
        return range(1, self.shape[0] + 1)[:: 1 if self._FIRST_ROW_ON_TOP else -1]
