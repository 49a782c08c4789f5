"""Connect Four in plain Python, with no thought for speed. An action is a column."""

from games.env import PlainGame

ROWS, COLUMNS = 6, 7


class ConnectFour(PlainGame):
    def __init__(self) -> None:
        self.board: list[list[int | None]] = [[None] * COLUMNS for _ in range(ROWS)]
        self.player = 0

    def num_actions(self) -> int:
        return COLUMNS

    def max_num_steps(self) -> int:
        return ROWS * COLUMNS

    def legal_actions(self) -> list[int]:
        return [column for column in range(COLUMNS) if self.board[0][column] is None]

    def play(self, action: int) -> None:
        row = max(row for row in range(ROWS) if self.board[row][action] is None)
        self.board[row][action] = self.player
        self.player = 1 - self.player

    def current_player(self) -> int:
        return self.player

    def result(self) -> tuple[int, int] | None:
        for row in range(ROWS):
            for column in range(COLUMNS):
                owner = self.board[row][column]
                if owner is not None and self.starts_a_line(row, column):
                    return (1, -1) if owner == 0 else (-1, 1)
        return None if self.legal_actions() else (0, 0)

    def starts_a_line(self, row: int, column: int) -> bool:
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            if row + 3 * down < ROWS and 0 <= column + 3 * right < COLUMNS:
                cells = [self.board[row + i * down][column + i * right] for i in range(4)]
                if cells.count(cells[0]) == 4:
                    return True
        return False

    def observation(self) -> list[list[int]]:
        return [
            [0 if cell is None else 1 if cell == self.player else -1 for cell in row]
            for row in self.board
        ]

    def render(self) -> str:
        symbols = {None: ".", 0: "X", 1: "O"}
        rows = [" ".join(symbols[cell] for cell in row) for row in self.board]
        return "\n".join([*rows, " ".join(map(str, range(COLUMNS)))])

    def aim(self) -> str:
        return "Be first to get four in a row."
