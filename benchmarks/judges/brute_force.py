"""Solves the smallest games by plain minimax, with no code in common with paxzero's rules."""

import functools
from typing import NamedTuple

Cells = tuple[int, ...]  # 1 for the player to move, -1 for the other, 0 for empty


class SmallGame(NamedTuple):
    """Players fill cells in turn, and whoever completes a line wins."""

    num_cells: int
    lines: tuple[Cells, ...]


class Solved(NamedTuple):
    """An unfinished position."""

    moves: Cells  # one way to reach it
    scores: dict[int, int]  # by legal move: above 0 wins, below 0 loses; further from 0 is sooner

    def is_mistake(self, action: int) -> bool:
        """Does `action` turn a win into less, or a draw into a loss?"""
        return max(min(self.scores[action], 1), -1) < max(min(max(self.scores.values()), 1), -1)


SMALL_GAMES = {
    "games.connect_two.Connect2Game": SmallGame(4, ((0, 1), (1, 2), (2, 3))),
    "games.tic_tac_toe.TicTacToeGame": SmallGame(
        9, ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))
    ),
}


@functools.cache
def solve(game: SmallGame) -> list[Solved]:
    """Every reachable position that is not finished."""
    solved: dict[Cells, Solved] = {}

    def best_score(cells: Cells, moves: Cells) -> int:
        if cells not in solved:
            empty = [cell for cell, stone in enumerate(cells) if stone == 0]
            scores = {}
            for action in empty:
                after = tuple(-1 if i == action else -stone for i, stone in enumerate(cells))
                if any(all(after[cell] == -1 for cell in line) for line in game.lines):
                    scores[action] = len(empty)
                else:
                    scores[action] = -best_score(after, (*moves, action)) if 0 in after else 0
            solved[cells] = Solved(moves, scores)
        return max(solved[cells].scores.values())

    best_score((0,) * game.num_cells, ())
    return list(solved.values())
