"""Games in the styles of alpha-zero-general and its forks."""

import numpy as np


class Siege:
    """Two walk towards each other. The attacker wins if they meet on an odd cell.

    The sides differ, so the canonical form is the board itself.
    """

    def getInitBoard(self):
        return np.array([0, 11])

    def getActionSize(self):
        return 3

    def getValidMoves(self, board, player):
        gap = board[1] - board[0]
        return [True, gap >= 2, gap >= 3 and player == -1]  # only the defender can leap

    def getNextState(self, board, player, action):
        board = board.copy()
        board[int(player == -1)] += player * (action + 1)
        return board, -player

    def getGameEnded(self, board, player):
        return 0 if board[0] < board[1] else player * (1 if board[0] % 2 else -1)

    def getCanonicalForm(self, board, player):
        return board


class SiegeThatNamesNoWinner(Siege):
    def getGameEnded(self, board, player):
        return super().getGameEnded(board, 1)


class Pile:
    """Take any number of stones, and win with the last. Random games are very short."""

    def __init__(self, size=7, other=-1):
        self.size, self.other = size, other

    def getInitBoard(self):
        return np.array([self.size])

    def getActionSize(self):
        return self.size

    def getValidMoves(self, board, player):
        return np.arange(self.size) < board[0]

    def getNextState(self, board, player, action):
        return board - action - 1, self.other if player == 1 else 1

    def getGameEnded(self, board, player):
        return 0 if board[0] else -1

    def getCanonicalForm(self, board, player):
        return board


class Stones:
    def __init__(self, count):
        self.count = count

    def astype(self, dtype):
        return np.array([self.count, self.count % 2], dtype)


class PileOfStones(Pile):
    def getInitBoard(self):
        return Stones(self.size)

    def getValidMoves(self, board, player):
        return np.arange(self.size) < board.count

    def getNextState(self, board, player, action):
        return Stones(board.count - action - 1), -player

    def getGameEnded(self, board, player):
        return 0 if board.count else -1

    def getSymmetries(self, board, pi):
        return [(Stones(board.count), pi)]


class PileWithFalseSymmetry(Pile):
    def getSymmetries(self, board, pi):
        return [(board, pi), (board, pi[::-1])]


class Race:
    """As in the multiplayer forks: seats count from 0, and there is a result for each."""

    def __init__(self, players=3):
        self.players = players

    def getNumberOfPlayers(self):
        return self.players

    def getInitBoard(self):
        return np.zeros(self.players, int)

    def getActionSize(self):
        return 3

    def getValidMoves(self, board, player):
        return [True, True, board[player] % 2 == 1]

    def getNextState(self, board, player, action, random_seed=0):
        return board + (action + 1) * np.eye(self.players, dtype=int)[player], (
            (player + 1) % self.players
        )

    def getGameEnded(self, board, next_player):
        return np.where(board >= 6, 1.0, -1.0) * (board.max() >= 6)

    def getCanonicalForm(self, board, player):
        return np.roll(board, -player)

    def getSymmetries(self, board, pi, valid_actions):
        return [(board, pi, valid_actions)]
