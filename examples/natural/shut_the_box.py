"""Shut the Box, for one: roll two dice, and shut open tiles that add up to the roll.

The game ends with a roll that no tiles add up to. The score is the sum of the shut tiles.
"""

from itertools import combinations

from games.env import PlainGame


class ShutTheBox(PlainGame):
    def __init__(self, tiles=9):
        self.open = set(range(1, tiles + 1))
        self.score = 0
        self.roll()

    def num_players(self):
        return 1

    def roll(self):
        self.total = None
        self.total = self.chance([a + b for a in range(1, 7) for b in range(1, 7)])

    def legal_moves(self):
        choices = (c for count in (1, 2, 3, 4) for c in combinations(sorted(self.open), count))
        return [tiles for tiles in choices if sum(tiles) == self.total]

    def play(self, tiles):
        self.open -= set(tiles)
        self.score += sum(tiles)
        self.roll()

    def current_player(self):
        return 0

    def result(self):
        return None if self.legal_moves() else self.score
