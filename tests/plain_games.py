"""Games in plain Python and in alpha-zero-general's style, sound and faulty. No JAX here."""

import os
import random
from typing import ClassVar

import numpy as np

from games.env import PlainGame


class Heap(PlainGame):
    """Take one to three stones. The last one wins."""

    def __init__(self, size=9):
        self.state = {"stones": size, "player": 0}
        self.size = size

    def num_actions(self):
        return 3

    def max_num_steps(self):
        return self.size

    def legal_actions(self):
        return (action for action in range(3) if action < self.state["stones"])

    def play(self, action):
        assert action < self.state["stones"], "the engine played an illegal action"
        self.state["stones"] -= action + 1
        self.state["player"] ^= 1

    def current_player(self):
        return self.state["player"]

    def result(self):
        return None if self.state["stones"] else [(-1, 1), (1, -1)][self.state["player"]]

    def observation(self):
        return [i < self.state["stones"] for i in range(self.size)]

    def format_action(self, action):
        return "|" * (action + 1)

    def parse_action(self, text):
        return ["|", "||", "|||"].index(text)

    def __str__(self):
        return f"{self.state['stones']} stones"


class SharedCopy(Heap):
    def copy(self):
        other = type(self)(self.size)
        other.state = self.state
        return other


class ForgetfulCopy(Heap):
    def copy(self):
        return type(self)(self.size)


class SharedByClass(Heap):
    state: ClassVar = {"stones": 9, "player": 0}

    def __init__(self):
        self.size = 9


class Shrinking(Heap):
    def observation(self):
        return [1] * self.state["stones"]


class Restless(Heap):
    def observation(self):
        self.state["player"] ^= 1
        return super().observation()


class Dicey(Heap):
    def play(self, action):
        super().play(random.randint(0, action))


class OwnDice(Heap):
    def __init__(self):
        super().__init__()
        self.dice = random.Random(0)


class Mask(Heap):
    def legal_actions(self):
        return [action < self.state["stones"] for action in range(3)]


class OneNumber(Heap):
    def result(self):
        return None if self.state["stones"] else 1


class Trap(Heap):
    """Something goes wrong after the actions 2 2 2 2, which the first random game avoids."""

    def __init__(self, way="raise"):
        super().__init__(20)
        self.way, self.actions = way, []

    def play(self, action):
        super().play(action)
        self.actions.append(action)
        while self.actions == [2, 2, 2, 2]:
            if self.way == "die":
                os._exit(7)
            if self.way == "raise":
                self.actions[99]


class GeneralTicTacToe:
    """In alpha-zero-general's style. As in its Gobang, the result ignores whose view is asked."""

    def __init__(self, n):
        self.n = n

    def getInitBoard(self):
        return np.zeros((self.n, self.n), int)

    def getBoardSize(self):
        return self.n, self.n

    def getActionSize(self):
        return self.n**2 + 1

    def getNextState(self, board, player, action):
        board.flat[action] = player  # in place, as some such games do
        return board, -player

    def getValidMoves(self, board, player):
        return np.append(board == 0, 0)

    def getGameEnded(self, board, player):
        for total in (*board.sum(0), *board.sum(1), board.trace(), board[::-1].trace()):
            if abs(total) == self.n:
                return np.sign(total)
        return 1e-4 if board.all() else 0

    def getCanonicalForm(self, board, player):
        return player * board

    def getSymmetries(self, board, pi):
        grid = np.reshape(pi[:-1], board.shape)
        return [(np.rot90(board, k), list(np.rot90(grid, k).ravel()) + pi[-1:]) for k in range(4)]

    @staticmethod
    def display(board):
        print("/".join("".join(".XO"[cell] for cell in row) for row in board))


class Gamble(PlainGame):
    """Stop with 40, or draw one of `sides` tickets. The observation does not show a draw coming."""

    def __init__(self, sides=2):
        self.sides, self.stage, self.prize = sides, "choose", None

    def num_players(self):
        return 1

    def return_range(self):
        return 0, 100

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return 2

    def legal_actions(self):
        return [0, 1]

    def chance_probabilities(self):
        """Higher tickets are likelier."""
        weights = np.arange(1, self.sides + 1) * (self.stage == "draw")
        return weights / max(weights.sum(), 1)

    def play(self, action):
        if self.stage == "draw":
            self.prize = 100 * action / (self.sides - 1)
        elif action == 0:
            self.prize = 40
        self.stage = "draw" if self.prize is None else "over"

    def current_player(self):
        return 0 if self.stage == "choose" else -1

    def result(self):
        return None if self.prize is None else [self.prize]

    def observation(self):
        return [1]


class LoadedGamble(Gamble):
    def chance_probabilities(self):
        return 2 * super().chance_probabilities()


class RichGamble(Gamble):
    def return_range(self):
        return 0, 50


class Relay(PlainGame):
    """Three take one or two stones. The last stone wins, and the player after comes second."""

    def __init__(self, stones=7):
        self.stones, self.player = stones, 0

    def num_players(self):
        return 3

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return 12

    def legal_actions(self):
        return range(min(self.stones, 2))

    def play(self, action):
        self.stones, self.player = self.stones - action - 1, (self.player + 1) % 3

    def current_player(self):
        return self.player

    def result(self):
        return None if self.stones else np.roll([0, -1, 1], self.player).tolist()

    def observation(self):
        return [self.stones == n for n in range(13)]


class Windy(PlainGame):
    """On a row of five, each step is followed by a gust that mostly blows to the left."""

    def __init__(self, left=0.9):
        self.left, self.cell, self.blowing = left, 2, False

    def num_players(self):
        return 1

    def return_range(self):
        return -5, 1

    def num_actions(self):
        return 2

    def max_num_steps(self):
        return 4

    def legal_actions(self):
        return [0, 1]

    def chance_probabilities(self):
        return [self.left * self.blowing, (1 - self.left) * self.blowing]

    def play(self, action):
        self.cell, self.blowing = self.cell + 2 * action - 1, not self.blowing

    def current_player(self):
        return 0

    def result(self):
        return [1] if self.cell in (0, 4) else None

    def observation(self):
        return [cell == self.cell for cell in range(5)]


class WinnerTakesAll(Relay):
    def return_range(self):
        return 0, 1

    def result(self):
        results = super().result()
        return None if results is None else [int(r == max(results)) for r in results]


class PaidHeap(Heap):
    """With `narrow`, the first player gets only that much for a win."""

    def __init__(self, loss=0, win=1, narrow=None):
        super().__init__()
        self.loss, self.win, self.narrow = loss, win, narrow

    def return_range(self):
        return self.loss, self.win

    def result(self):
        if (signs := super().result()) is None:
            return None
        win = self.narrow if self.narrow and signs[0] > 0 else self.win
        return [win if sign > 0 else self.loss + self.win - win for sign in signs]


class PaidRelay(Relay):
    def __init__(self, points=(0, 0, 100), highest=100):
        super().__init__()
        self.points, self.highest = points, highest

    def return_range(self):
        return 0, self.highest

    def result(self):
        return (places := super().result()) and [self.points[place + 1] for place in places]
