"""How many play a game, whether it has chance, and the range of its results."""

import math
import numbers
from dataclasses import dataclass
from typing import Any

from paxzero.base.errors import UserError

MOST_PLAYERS = 16


@dataclass(frozen=True)
class GameType:
    """Inside the engine, rewards and values are divided by `scale`, so they lie within ±1."""

    num_players: int = 2
    has_chance: bool = False
    lowest: float = -1.0
    highest: float = 1.0
    is_win_or_lose: bool = False  # does a winner always get `highest`, as far as was measured?

    @property
    def scale(self) -> float:
        span = self.highest - self.lowest if self.num_players == 1 else 0
        is_usual = (self.lowest, self.highest) == (-1, 1)
        return 1.0 if is_usual else max(abs(self.lowest), abs(self.highest), span)

    @property
    def is_classic(self) -> bool:
        """Two players, no chance and no scores: a game in which results can be proven."""
        return self.num_players == 2 and not self.has_chance and not self.is_scored

    @property
    def is_scored(self) -> bool:
        """Can the differences that matter be a tiny part of the range?"""
        return self.num_players == 1 or (self.scale != 1 and not self.is_win_or_lose)

    @property
    def stretch(self) -> float:
        """What makes a win and a loss differ by 2, as they do for two players."""
        is_narrow = self.num_players > 2 and not self.is_scored
        return 2 * self.scale / (self.highest - self.lowest) if is_narrow else 1.0

    @property
    def value_shape(self) -> tuple[int, ...]:
        """Of the reward that `step` gives: up to two players get only the mover's."""
        return (self.num_players,) if self.num_players > 2 else ()


def read_game_type(game: Any, name: str, has_chance: bool) -> GameType:
    """From the optional methods of a plain or a compiled game, whose class is `name`."""

    def ask(method: str, default: Any) -> Any:
        return getattr(game, method)() if callable(getattr(type(game), method, None)) else default

    count, ends = ask("num_players", 2), ask("return_range", (-1, 1))
    if not isinstance(count, numbers.Integral) or not 1 <= int(count) <= MOST_PLAYERS:
        raise UserError(
            f"{name}.num_players must give a Python int from 1 to {MOST_PLAYERS}, not {count!r}."
        )
    match ends:
        case (numbers.Real() as lowest, numbers.Real() as highest):
            if 0 < float(highest) - float(lowest) < math.inf:
                return GameType(int(count), has_chance, float(lowest), float(highest))
    raise UserError(
        f"{name}.return_range must give two finite Python numbers, the lowest total and then the "
        f"highest, not {ends!r:.60}."
    )
