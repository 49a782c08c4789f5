"""Onitama: move a piece by one of your two cards, which then goes round to the other player.

Win by taking the other master, or by bringing yours to the square on which that one began.
"""

from typing import NamedTuple

from games.env import PlainGame

# Steps forward and to the right, as the card's holder sees them
CARDS = {
    "tiger": [(2, 0), (-1, 0)],
    "dragon": [(1, -2), (1, 2), (-1, -1), (-1, 1)],
    "frog": [(0, -2), (1, -1), (-1, 1)],
    "rabbit": [(0, 2), (1, 1), (-1, -1)],
    "crab": [(1, 0), (0, -2), (0, 2)],
    "elephant": [(1, -1), (1, 1), (0, -1), (0, 1)],
    "goose": [(1, -1), (0, -1), (0, 1), (-1, 1)],
    "rooster": [(1, 1), (0, -1), (0, 1), (-1, -1)],
    "monkey": [(1, -1), (1, 1), (-1, -1), (-1, 1)],
    "mantis": [(1, -1), (1, 1), (-1, 0)],
    "horse": [(1, 0), (0, -1), (-1, 0)],
    "ox": [(1, 0), (0, 1), (-1, 0)],
    "crane": [(1, 0), (-1, -1), (-1, 1)],
    "boar": [(1, 0), (0, -1), (0, 1)],
    "eel": [(1, -1), (0, 1), (-1, -1)],
    "cobra": [(1, 1), (0, -1), (-1, 1)],
}


class Piece(NamedTuple):
    side: str
    rank: str


class Onitama(PlainGame):
    def __init__(self):
        ranks = ["pupil", "pupil", "master", "pupil", "pupil"]
        self.board = [[None] * 5 for _ in range(5)]
        self.board[0] = [Piece("blue", rank) for rank in ranks]
        self.board[4] = [Piece("red", rank) for rank in ranks]
        self.turn, self.winner = "red", None
        self.hands = {"red": [], "blue": []}
        deck = list(CARDS)
        for side in ("red", "red", "blue", "blue"):
            self.hands[side].append(self.chance(deck))
            deck.remove(self.hands[side][-1])
        self.spare = self.chance(deck)

    def legal_moves(self):
        sign, moves = 1 if self.turn == "red" else -1, []
        cells = [(row, column) for row in range(5) for column in range(5)]
        own = [(r, c) for r, c in cells if self.board[r][c] and self.board[r][c].side == self.turn]
        for card in self.hands[self.turn]:
            for row, column in own:
                for forward, right in CARDS[card]:
                    to = (row - sign * forward, column + sign * right)
                    if 0 <= to[0] < 5 and 0 <= to[1] < 5 and to not in own:
                        moves.append((card, (row, column), to))
        return moves or [(card,) for card in self.hands[self.turn]]

    def play(self, move):
        card, *squares = move
        if squares:
            (row, column), (to_row, to_column) = squares
            piece, taken = self.board[row][column], self.board[to_row][to_column]
            self.board[row][column], self.board[to_row][to_column] = None, piece
            temple = (0, 2) if self.turn == "red" else (4, 2)
            has_arrived = piece.rank == "master" and (to_row, to_column) == temple
            if has_arrived or (taken and taken.rank == "master"):
                self.winner = self.turn
        self.hands[self.turn].remove(card)
        self.hands[self.turn].append(self.spare)
        self.spare = card
        self.turn = "blue" if self.turn == "red" else "red"

    def current_player(self):
        return 0 if self.turn == "red" else 1

    def result(self):
        if self.winner:
            return (1, -1) if self.winner == "red" else (-1, 1)
