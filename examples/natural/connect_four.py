"""Connect Four: drop a disc into a column, and get four in a row."""

from games.env import PlainGame

ROWS, COLUMNS = 6, 7


class ConnectFour(PlainGame):
    def __init__(self):
        self.board = [["."] * COLUMNS for _ in range(ROWS)]
        self.turn = "X"
        self.winner = None

    def legal_moves(self):
        return [column for column in range(COLUMNS) if self.board[0][column] == "."]

    def play(self, column):
        row = max(row for row in range(ROWS) if self.board[row][column] == ".")
        self.board[row][column] = self.turn
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            if self.run(row, column, down, right) + self.run(row, column, -down, -right) >= 3:
                self.winner = self.turn
        self.turn = "O" if self.turn == "X" else "X"

    def run(self, row, column, down, right):
        """How many of the mover's discs follow the cell in one direction."""
        count, row, column = 0, row + down, column + right
        while 0 <= row < ROWS and 0 <= column < COLUMNS and self.board[row][column] == self.turn:
            count, row, column = count + 1, row + down, column + right
        return count

    def current_player(self):
        return "XO".index(self.turn)

    def result(self):
        if self.winner:
            return (1, -1) if self.winner == "X" else (-1, 1)
        return None if "." in self.board[0] else (0, 0)
