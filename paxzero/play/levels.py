"""How strongly a model plays against a person. Nothing here loads JAX."""

import math
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator

LevelName = Annotated[
    Literal["beginner", "easy", "medium", "hard", "strong", "full"],
    BeforeValidator(lambda name: name.lower() if isinstance(name, str) else name),
]


class Level(NamedTuple):
    """The search ends at whichever limit comes first."""

    num_simulations: float
    seconds: float
    slips: float = 0  # the chance of a move that is drawn nearly at random


LEVELS = {
    "beginner": Level(0, math.inf, slips=0.8),
    "easy": Level(0, math.inf, slips=0.4),
    "medium": Level(8, 0.6, slips=0.15),
    "hard": Level(100, 0.6),
    "strong": Level(10_000, 0.6),
    "full": Level(math.inf, 5),
}
DEFAULT_LEVEL: LevelName = "strong"


def choose_level(name: str, num_simulations: int | None, seconds: float | None) -> Level:
    """Simulations or seconds, where given, take the place of the named level."""
    if num_simulations is None and seconds is None:
        return LEVELS[name]
    return Level(math.inf if num_simulations is None else num_simulations, seconds or math.inf)


def describe_level(level: Level) -> str:
    """Its name, or its limits."""
    limits = [f"{level.num_simulations:g} simulations", f"{level.seconds:g} s"]
    finite = (text for text, limit in zip(limits, level, strict=False) if limit < math.inf)
    names = (f"level {name}" for name, named in LEVELS.items() if named == level)
    return next(names, f"{' or '.join(finite)} a move")
