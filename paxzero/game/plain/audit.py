"""Spot checks of the answers that come from copies and from workers.

The truth is what the user's class gives in this process, when the moves are played on one object.
That is too slow for every position, so a sample is checked for as long as the game is in use.
"""

import time
from collections.abc import Sequence

import numpy as np

from paxzero.game.plain import copying
from paxzero.game.plain.errors import explain
from paxzero.game.plain.rules import Rules
from paxzero.game.plain.watchdog import Watched

_SHARE_OF_THE_TIME = 0.005
_SECONDS_AT_ONCE = 0.1


def true_description(rules: Rules, start: copying.Maker, actions: Sequence[int]) -> bytes:
    """Of the position after `actions`, with no copy made."""
    try:
        with Watched(rules.name, lambda: actions):
            return rules.describe(copying.replay(start, actions))
    except Exception as error:
        raise explain(error, rules.name, actions) from None


def actions_of(line: np.ndarray) -> list[int]:
    """From int[T], which is filled up with -1."""
    return line[line >= 0].tolist()


class Audit:
    """Endings have an allowance of their own, since they are rare and decide the winner."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._generator = rules, np.random.default_rng(0)
        # For other positions and for endings: the time up to which the allowance has been spent
        self._spent_until = [-np.inf, -np.inf]

    def find_untrue(
        self, start: copying.Maker, lines: np.ndarray, found: np.ndarray, every_ending: bool
    ) -> int | None:
        """A row of the int[B, T] `lines` whose description in `found` [B] proves to be wrong.

        A small batch is worth `every_ending`, since people are shown its results and proofs.
        """
        if every_ending:
            self._spent_until[True] = -np.inf
        for is_over in (True, False):
            if time.monotonic() < self._spent_until[is_over]:
                continue
            for row in self._generator.permutation(np.flatnonzero(found["is_over"] == is_over)):
                began = time.monotonic()
                if began < self._spent_until[is_over]:
                    break
                if not self.is_true(start, lines[row], found[row]):
                    return int(row)
                saved_up = began - _SECONDS_AT_ONCE / _SHARE_OF_THE_TIME
                cost = (time.monotonic() - began) / _SHARE_OF_THE_TIME
                self._spent_until[is_over] = max(self._spent_until[is_over], saved_up) + cost
        return None

    def is_true(self, start: copying.Maker, line: np.ndarray, found: np.void) -> bool:
        """Workers compute on one thread, and so may round in another way."""
        truth = true_description(self._rules, start, actions_of(line))
        return truth == found.tobytes() or all(
            np.allclose(self._rules.read(truth)[name], found[name], 1e-6, 1e-9, equal_nan=True)
            for name in found.dtype.names or ()
        )
