"""Plain games with no drawing code."""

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
