"""Can't Stop: pair up four dice to climb the columns 2 to 12, and stop before you go bust.

A turn has three runners. Whoever first stands at the top of three columns wins.
"""

from collections import Counter
from itertools import product

from games.env import PlainGame

HEIGHTS = {column: 13 - 2 * abs(column - 7) for column in range(2, 13)}
ROLLS = Counter(tuple(sorted(dice)) for dice in product(range(1, 7), repeat=4))


class CantStop(PlainGame):
    def __init__(self, players=2):
        self.progress = [dict.fromkeys(HEIGHTS, 0) for _ in range(players)]
        self.owners = {}  # of the columns that have been won
        self.runners = {}  # how high each stands, by its column
        self.player = 0
        self.roll()

    def num_players(self):
        return len(self.progress)

    def roll(self):
        self.dice = self.chance(ROLLS)
        while not self.climbs():  # bust
            self.end_turn()
            self.dice = self.chance(ROLLS)

    def end_turn(self):
        self.runners, self.dice = {}, None
        self.player = (self.player + 1) % len(self.progress)

    def height(self, column):
        return self.runners.get(column, self.progress[self.player][column])

    def can_climb(self, *columns):
        return len(self.runners.keys() | set(columns)) <= 3 and all(
            column not in self.owners
            and self.height(column) + columns.count(column) <= HEIGHTS[column]
            for column in columns
        )

    def climbs(self):
        a, b, c, d = self.dice
        found = set()
        for pair in ((a + b, c + d), (a + c, b + d), (a + d, b + c)):
            if self.can_climb(*pair):
                found.add(tuple(sorted(pair)))
            else:
                found.update((column,) for column in pair if self.can_climb(column))
        return found

    def legal_moves(self):
        return self.climbs() if self.dice else ["roll", "stop"]

    def play(self, move):
        if move == "stop":
            self.progress[self.player].update(self.runners)
            for column, height in self.runners.items():
                if height == HEIGHTS[column]:
                    self.owners[column] = self.player
            self.end_turn()
        if move not in ("roll", "stop"):
            for column in move:
                self.runners[column] = self.height(column) + 1
            self.dice = None
        elif self.result() is None:
            self.roll()

    def current_player(self):
        return self.player

    def result(self):
        for winner, count in Counter(self.owners.values()).items():
            if count >= 3:
                return [1 if player == winner else -1 for player in range(len(self.progress))]
