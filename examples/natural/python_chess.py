"""Chess, over python-chess: `pip install chess`. The built-in games.chess is far faster."""

import chess

from games.env import PlainGame


class Chess(PlainGame):
    def __init__(self):
        self.board = chess.Board()

    def legal_moves(self):
        return self.board.legal_moves

    def play(self, move):
        self.board.push(move)

    def current_player(self):
        return 0 if self.board.turn == chess.WHITE else 1

    def result(self):
        return {"1-0": (1, -1), "0-1": (-1, 1), "1/2-1/2": (0, 0)}.get(self.board.result())
