"""Go's count in words."""

from typing import NamedTuple

import numpy as np


class Count(NamedTuple):
    """By area, with every stone alive."""

    stones: np.ndarray  # [size, size]: 1 for Black and -1 for White
    territory: np.ndarray  # the same, on the empty points that reach only one colour
    komi: float

    @property
    def lead(self) -> float:
        """Black's."""
        return float(self.stones.sum(dtype=int) + self.territory.sum()) - self.komi

    def describe(self) -> str:
        black, white = (
            f"{(self.stones == side).sum()} stones and {(self.territory == side).sum()} points of "
            "territory"
            for side in (1, -1)
        )
        return (
            f"Black has {black}. White has {white}, and {self.komi:g} komi. {self._verdict('wins')}"
        )

    def warning_before_a_pass(self, mover: int, ends_the_game: bool) -> str:
        """For the side `mover`, 1 or -1. Empty if the pass can do no harm."""
        is_settled = ((self.stones != 0) | (self.territory != 0)).all()
        is_at_stake = mover * self.lead <= 0 or (ends_the_game and not is_settled)
        if not is_at_stake or not (self.stones == -mover).any():
            return ""
        when = "This pass ends the game" if ends_the_game else "If both pass, the game ends"
        return (
            f"{when}, and every stone counts as alive. {self._verdict('would win')} Capture any "
            "dead stones first."
        )

    def _verdict(self, verb: str) -> str:
        winner = "Black" if self.lead > 0 else "White"
        return f"{winner} {verb} by {abs(self.lead):g}." if self.lead else "That is level."


def count(stones: np.ndarray, komi: float) -> Count:
    """Of a board with 1 for Black's stones, and -1 for White's."""
    black, white = (_reach(stones == side, stones == 0) for side in (1, -1))
    return Count(stones, (stones == 0) * (black.astype(int) - white), komi)


def _reach(points: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """These points, and the empty ones that connect to them. Without SciPy, which a page lacks."""
    while True:
        wide = np.pad(points, 1)
        beside = wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]
        if not (new := beside & empty & ~points).any():
            return points
        points = points | new
