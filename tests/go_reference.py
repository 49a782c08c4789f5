"""Go in plain Python, written for clarity, with the methods of an OpenSpiel state."""

from collections.abc import Iterator

Board = tuple[int, ...]  # row by row: 1 for Black, -1 for White


class ReferenceGo:
    """Area scoring, no suicide, positional superko, and an end after twice the points in moves."""

    def __init__(self, size: int, komi: float) -> None:
        self.size, self.komi = size, komi
        self.board: Board = (0,) * size**2
        self.seen = {self.board}
        self.actions: list[int] = []
        self.num_repeats_refused = 0

    def _neighbours(self, point: int) -> Iterator[int]:
        row, column = divmod(point, self.size)
        for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if 0 <= r < self.size and 0 <= c < self.size:
                yield r * self.size + c

    def _region(self, board: list[int], point: int) -> tuple[set[int], set[int]]:
        """The connected points of one kind, and the kinds that border them."""
        region, border, waiting = {point}, set(), [point]
        while waiting:
            for other in self._neighbours(waiting.pop()):
                if board[other] != board[point]:
                    border.add(board[other])
                elif other not in region:
                    region.add(other)
                    waiting.append(other)
        return region, border

    def _after(self, point: int) -> Board | None:
        """None for an occupied point or a suicide."""
        if self.board[point]:
            return None
        board, stone = list(self.board), (-1) ** len(self.actions)
        board[point] = stone
        for other in self._neighbours(point):
            if board[other] == -stone:
                chain, border = self._region(board, other)
                for captured in () if 0 in border else chain:
                    board[captured] = 0
        return tuple(board) if 0 in self._region(board, point)[1] else None

    def legal_actions(self) -> list[int]:
        boards = [self._after(point) for point in range(self.size**2)]
        self.num_repeats_refused += sum(board in self.seen for board in boards)
        new = [point for point, board in enumerate(boards) if board and board not in self.seen]
        return [*new, self.size**2]

    def apply_action(self, action: int) -> None:
        if action < self.size**2:
            self.board = self._after(action) or self.board
            self.seen.add(self.board)
        self.actions.append(action)

    def current_player(self) -> int:
        return len(self.actions) % 2

    def is_terminal(self) -> bool:
        return self.actions[-2:] == [self.size**2] * 2 or len(self.actions) >= 2 * self.size**2

    def score(self) -> float:
        board = list(self.board)
        owners = (stone or sum(self._region(board, point)[1]) for point, stone in enumerate(board))
        return sum(owners) - self.komi

    def returns(self) -> list[int]:
        lead = self.score() if self.is_terminal() else 0
        result = (lead > 0) - (lead < 0)
        return [result, -result]
