"""English draughts. A move is the path of squares that a piece takes, with all of its jumps."""

from dataclasses import dataclass
from enum import Enum

from games.env import PlainGame

QUIET_MOVES_TO_A_DRAW = 80


class Color(Enum):
    BLACK = 0
    WHITE = 1


@dataclass(frozen=True)
class Piece:
    color: Color
    king: bool = False

    def directions(self):
        forward = 1 if self.color is Color.BLACK else -1
        return [(down, right) for down in (forward, -forward)[: 1 + self.king] for right in (-1, 1)]


class Draughts(PlainGame):
    def __init__(self):
        self.pieces = {
            (row, column): Piece(Color.BLACK if row < 3 else Color.WHITE)
            for row in (0, 1, 2, 5, 6, 7)
            for column in range(8)
            if (row + column) % 2
        }
        self.turn = Color.BLACK
        self.quiet_moves = 0  # since a man has moved or a piece was taken

    def is_free(self, square):
        return 0 <= square[0] < 8 and 0 <= square[1] < 8 and square not in self.pieces

    def jumps(self, piece, path, taken=()):
        """Every way to go on jumping from the end of the path, until no jump is left."""
        (row, column), found = path[-1], []
        for down, right in piece.directions():
            over, to = (row + down, column + right), (row + 2 * down, column + 2 * right)
            victim = self.pieces.get(over)
            if victim and victim.color is not piece.color and over not in taken:
                if self.is_free(to) or to == path[0]:
                    found += self.jumps(piece, (*path, to), (*taken, over))
        return found or ([path] if taken else [])

    def legal_moves(self):
        own = [(square, piece) for square, piece in self.pieces.items() if piece.color is self.turn]
        jumps = [path for square, piece in own for path in self.jumps(piece, (square,))]
        return jumps or [
            ((row, column), (row + down, column + right))
            for (row, column), piece in own
            for down, right in piece.directions()
            if self.is_free((row + down, column + right))
        ]

    def play(self, path):
        piece = self.pieces.pop(path[0])
        is_a_jump = abs(path[0][0] - path[1][0]) == 2
        for (row, column), (to_row, to_column) in zip(path, path[1:] if is_a_jump else ()):
            del self.pieces[(row + to_row) // 2, (column + to_column) // 2]
        self.quiet_moves = self.quiet_moves + 1 if piece.king and not is_a_jump else 0
        self.pieces[path[-1]] = Piece(piece.color, piece.king or path[-1][0] in (0, 7))
        self.turn = Color(1 - self.turn.value)

    def current_player(self):
        return self.turn.value

    def result(self):
        if not self.legal_moves():
            return (-1, 1) if self.turn is Color.BLACK else (1, -1)
        return (0, 0) if self.quiet_moves >= QUIET_MOVES_TO_A_DRAW else None
