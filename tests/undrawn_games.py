"""Plain games with no drawing code."""

import itertools
from typing import NamedTuple

from games.env import PlainGame


class Checkers(PlainGame):
    """Men step ahead and are crowned on the far row. The mover sees their own as 1 and 2."""

    def __init__(self):
        self.board = [[1, 1, 1, 1], *([0] * 4 for _ in range(3)), [-1, -1, -1, -1]]
        self.side, self.crowned = 1, [0, 0]

    def num_actions(self):
        return 400

    def max_num_steps(self):
        return 60

    def legal_actions(self):
        cells = [self.side * man for row in self.board for man in row]
        return [
            20 * a + b
            for a in range(20)
            for b in range(20)
            if cells[a] > 0 >= cells[b]
            and abs(a % 4 - b % 4) <= 1
            and (b // 4 - a // 4) * self.side in (1, -1)[: cells[a]]
        ]

    def play(self, action):
        (row, column), (to_row, to_column) = (divmod(cell, 4) for cell in divmod(action, 20))
        man, self.board[row][column] = self.board[row][column], 0
        if to_row in (0, 4) and abs(man) == 1:
            man, self.crowned[self.current_player()] = 2 * man, self.crowned[self.side < 0] + 1
        self.board[to_row][to_column], self.side = man, -self.side

    def current_player(self):
        return int(self.side < 0)

    def result(self):
        return None if self.legal_actions() else (-self.side, self.side)

    def observation(self):
        return [[self.side * man for man in row] for row in self.board[:: self.side]]


class Worker(NamedTuple):
    side: str
    number: int


class Towers(PlainGame):
    """A worker steps and then builds beside itself, as in Santorini. The observation is flat."""

    def __init__(self):
        self.heights = [[0] * 4 for _ in range(4)]
        self.workers = {(0, 0): Worker("blue", 1), (3, 3): Worker("green", 1)}
        self.turn, self.built = "blue", {"blue": 0, "green": 0}

    def num_actions(self):
        return 256

    def max_num_steps(self):
        return 64

    def place(self):
        return next(cell for cell, worker in self.workers.items() if worker.side == self.turn)

    def around(self, row, column):
        near = (
            (r, c) for r in range(4) for c in range(4) if max(abs(r - row), abs(c - column)) == 1
        )
        is_free = lambda cell: cell not in self.workers or cell == self.place()  # noqa: E731
        return [(r, c) for r, c in near if is_free((r, c)) and self.heights[r][c] < 4]

    def legal_actions(self):
        steps = self.around(*self.place())
        return [64 * r + 16 * c + 4 * r2 + c2 for r, c in steps for r2, c2 in self.around(r, c)]

    def play(self, action):
        to, (row, column) = (divmod(cell, 4) for cell in divmod(action, 16))
        self.workers[to] = self.workers.pop(self.place())
        self.heights[row][column] += 1
        self.built[self.turn] += 1
        self.turn = "green" if self.turn == "blue" else "blue"

    def current_player(self):
        return int(self.turn == "green")

    def result(self):
        return None if self.legal_actions() else (1, -1) if self.turn == "green" else (-1, 1)

    def observation(self):
        places = [n for cell in sorted(self.workers, key=self.workers.get) for n in cell]
        return [*itertools.chain(*self.heights), *places, self.current_player()]
