"""The rules shared by games that are won with a line of stones on a grid."""

from typing import Self

import jax
import numpy as np

from paxzero.base.errors import check_range
from paxzero.kit.bitboards import Cells, Direction, difference, no_cells, stack, union, unstack
from paxzero.kit.board_text import player_by_count, read_board, write_board
from paxzero.kit.grid_game import MAX_SIDE
from paxzero.kit.grids import LINE_DIRECTIONS, lines
from paxzero.kit.two_player_game import TwoPlayerGame
from paxzero.kit.views import View, draw_cells, grid_view, mark_lines


class InARowGame(TwoPlayerGame):
    """Players take turns to put a stone on an empty cell; `line_length` or more in a row win.

    An action is a cell, in row-major order from the top left.
    """

    stones: jax.Array  # uint32[2, words]: the cells of the player to move, then the other's

    def __init__(self, num_rows: int, num_cols: int, line_length: int) -> None:
        super().__init__()
        check_range("num_rows", num_rows, 1, MAX_SIDE)
        check_range("num_cols", num_cols, 1, MAX_SIDE)
        self.shape = (num_rows, num_cols)
        self.line_length = line_length
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.stones = no_cells(self.shape, 2)

    def target_cell(self, action: jax.Array, taken: Cells) -> Cells:
        """Where a legal action puts its stone."""
        return Cells.each(self.shape).pick(action)

    def make_move(self, action: jax.Array) -> jax.Array:
        mine, theirs = unstack(self.shape, self.stones)
        mine |= self.target_cell(action, mine | theirs)
        won = union(self._line_ends(mine, direction) for direction in LINE_DIRECTIONS).any()
        self.stones, self.player = stack(theirs, mine), 1 - self.player
        self.terminated = won | ~(~(mine | theirs)).any()
        return won

    def _line_ends(self, stones: Cells, direction: Direction) -> Cells:
        ends, length = stones, 1
        while length < self.line_length:
            step = min(length, self.line_length - length)
            ends, length = ends & ends.moved(direction, step), length + step
        return ends

    def observation(self) -> jax.Array:
        return self.canonical_observation() * self.mover_sign()

    def canonical_observation(self) -> jax.Array:
        return difference(*unstack(self.shape, self.stones))

    def num_actions(self) -> int:
        return self.shape[0] * self.shape[1]

    def max_num_steps(self) -> int:
        return self.shape[0] * self.shape[1]

    def invalid_actions(self) -> jax.Array:
        return union(unstack(self.shape, self.stones)).to_mask()

    def with_position(self, text: str) -> Self:
        """From the text that `read_board` reads. A subclass with more state must set that too."""
        stones, player = read_board(text, self.shape)
        player = player_by_count(stones) if player is None else player
        sides = [Cells.fixed(stones == sign) for sign in (1 - 2 * player, 2 * player - 1)]
        runs = lines(self.shape, self.line_length)
        is_over = stones.all() or (abs(stones.reshape(-1)[runs].sum(1)) == self.line_length).any()
        words = np.array([side.words for side in sides])
        return self.replace(
            stones=words, player=np.array(player, np.int8), terminated=np.array(is_over)
        )

    def position_text(self) -> str:
        return write_board(np.asarray(self.observation()).reshape(self.shape), int(self.player))

    def render(self, last_action: int | None = None) -> str:
        """Empty cells show the number that takes them, and the last move is in brackets."""
        return self.draw([str(cell) for cell in range(self.num_actions())], last_action)

    def board_view(self, last_action: int | None) -> View:
        stones = np.asarray(self.observation()).reshape(self.shape)
        return mark_lines(
            grid_view("marks", ("X", "O"), stones, last_action), stones, self.line_length
        )

    def aim(self) -> str:
        return f"Be first to get {self.line_length} in a row."

    def draw(self, empty_labels: list[str], marked_cell: int | None) -> str:
        """The board as text, with these labels on the cells that are empty."""
        width = len(str(self.num_actions() - 1))
        stones = np.asarray(self.observation()).flat
        labels = [
            (empty, "X", "O")[stone].rjust(width)
            for stone, empty in zip(stones, empty_labels, strict=True)
        ]
        return "\n".join(map(str.rstrip, draw_cells(labels, self.shape[1], marked_cell)))
