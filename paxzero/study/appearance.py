"""Finds how to draw a game's board from its observation, for a game that draws none itself."""

from typing import NamedTuple

import numpy as np

from paxzero.game.compiled_game import Enviroment
from paxzero.kit.grids import lines
from paxzero.study.action_cells import find_action_cells
from paxzero.study.board import declared_board, possible_boards
from paxzero.study.playouts import GameRunner
from paxzero.study.structure import Board
from paxzero.study.study import best_view

_LONGEST_SIDE = 26
_MOST_MOVES = 200


class Appearance(NamedTuple):
    """For a grid of N cells, whose observation has K marks."""

    board: Board
    second_player_s_cells: np.ndarray  # int[N]: brings their view back to the first player's
    owners: np.ndarray  # int[2, K]: with each seat to move, the seat that a mark belongs to, or -1
    texts: list[str]  # for each mark
    winning_lines: np.ndarray  # int[lines, length], which may be none
    drops: bool

    def read(self, observation: np.ndarray, seat: int) -> tuple[np.ndarray, list[str]]:
        """For each cell in the first player's view: its piece's seat or -1, and its text."""
        planes = self.board.to_planes(np.asarray(observation, np.float32)[None])
        marks = self.board.to_marks(planes)[:, 0]
        marks = marks[:, self.second_player_s_cells] if seat == 1 else marks
        owners = np.where(marks, self.owners[int(seat == 1), :, None], -1).max(0)
        if self.owners.max() < 0:  # a grid of numbers, which may go beyond those of random play
            return owners, [f"{value:g}" * bool(value) for value in planes[0, 0].tolist()]
        return owners, ["".join(np.array(self.texts)[cell]) for cell in marks.T]


def find_appearance(env: Enviroment) -> Appearance | None:
    """None unless the observation is a grid, and all that is on it can be shown."""
    runner = GameRunner(env)
    games = runner.play_randomly(np.random.default_rng(0), _MOST_MOVES)
    if not games.chosen.any():
        return None
    games = games._replace(
        facts=games.facts._replace(cell_features=games.facts.cell_features[..., :0])
    )
    seen = games.facts.canonical[games.reached]
    boards = possible_boards(seen, seen.reshape(len(seen), -1)[:, :0], declared=declared_board(env))
    view = best_view(boards, [games], has_two_sides=runner.game.num_players == 2)
    board, plane_of_mark = view.board, view.board.mark_ranges()[0]
    if len(board.grid) != 2 or max(board.grid) > _LONGEST_SIDE:
        return None
    owners, texts = np.full((2, len(plane_of_mark)), -1), [""] * len(plane_of_mark)
    if view.stones:
        owners[:, view.stones] = [(0, 1), (0, 1) if view.marks != sorted(view.marks) else (1, 0)]
    if len(board.planes) == 1:
        plane = board.planes[0]
        values = [value for value in plane.values if value != plane.blank]
        # Further pieces of one side, such as kings, have that side's sign.
        is_signed = view.stones and values[view.stones[0]] == -values[view.stones[1]]
        for mark, value in enumerate(values):
            if view.stones and is_signed and -value in values:
                owners[:, mark] = owners[
                    :, view.stones[(value > 0) != (values[view.stones[0]] > 0)]
                ]
                texts[mark] = f"{abs(value):g}" * (abs(value) != 1)
            elif owners[0, mark] < 0:
                texts[mark] = f"{value:g}"
    elif not view.stones or _has_other_pieces(view.moves.before, view.stones, view.turn.marks):
        return None
    runs = (
        lines(board.grid, view.lines.length, view.lines.directions)
        if view.lines
        else np.zeros((0, 1), int)
    )
    return Appearance(
        board, view.turn.cells, owners, texts, runs, find_action_cells(view.moves).drops
    )


def _has_other_pieces(
    marks: np.ndarray, stones: tuple[int, int], for_the_other: np.ndarray
) -> bool:
    """Is there a mark in bool[K, M, N] that belongs to one side, and never lies on its stones?"""
    taken = marks[list(stones)].any(0)
    sided = (
        mark for mark, other in enumerate(for_the_other) if mark != other and mark not in stones
    )
    return any(marks[mark].any() and not (marks[mark] & taken).any() for mark in sided)
