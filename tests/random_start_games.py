"""A game in alpha-zero-general's style that draws its start."""

import random

import numpy as np

from general_games import Pile


class RandomPile(Pile):
    def __init__(self, dice="fair"):
        super().__init__(5)
        self.dice = dice

    def getInitBoard(self):
        draws = {
            "fair": lambda: np.random.randint(3, 6),
            "loaded": lambda: random.choice([3, 3, 3, 4]),
            "many": lambda: random.randrange(1, 500),
            "own": lambda: np.random.default_rng().integers(1, 500),
        }
        return np.array([draws[self.dice]()])
