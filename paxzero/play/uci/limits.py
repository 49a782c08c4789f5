"""What the command `go` asks for, and how long the engine may think."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from paxzero.base.errors import UserError

_WITH_A_NUMBER = (
    "wtime",
    "btime",
    "winc",
    "binc",
    "movestogo",
    "depth",
    "nodes",
    "mate",
    "movetime",
)
_OTHERS = ("searchmoves", "ponder", "infinite")
_MOVES_AHEAD = 30  # that the time must last for, unless the GUI says how many
_SHARE_OF_THE_INCREMENT, _MOST_OF_THE_CLOCK = 0.8, 0.5
_DEEPEST = 40


class Limits(NamedTuple):
    """The search ends at whichever comes first."""

    num_simulations: float
    seconds: float
    room: int  # the simulations that were asked for exactly, which the tree must hold; or 0
    is_infinite: bool  # must the move wait for `stop`?
    is_pondering: bool  # must the move and the clock wait for `ponderhit`?
    moves: list[str]  # to choose among, or none for all


def read_limits(words: Sequence[str], player: int, overhead: float) -> Limits:
    """`overhead` is the seconds that a move loses outside the engine. Player 0 is White."""
    given: dict[str, list[str]] = {}
    values: list[str] = []
    for word in words:
        if word in (*_WITH_A_NUMBER, *_OTHERS):
            given[word] = values = []
        else:
            values.append(word)
    numbers = {name: _number(name, given[name]) for name in _WITH_A_NUMBER if name in given}
    seconds, side = numbers.get("movetime", math.inf) / 1000, "wb"[player]
    if f"{side}time" in numbers:
        left, increment = numbers[f"{side}time"] / 1000, numbers.get(f"{side}inc", 0) / 1000
        share = left / min(numbers.get("movestogo") or _MOVES_AHEAD, _MOVES_AHEAD)
        share = min(share + _SHARE_OF_THE_INCREMENT * increment, _MOST_OF_THE_CLOCK * left)
        seconds = min(seconds, share - overhead)
    by_depth = 2 ** min(numbers["depth"], _DEEPEST) if "depth" in numbers else math.inf
    return Limits(
        num_simulations=min(numbers.get("nodes", math.inf), by_depth),
        seconds=max(seconds, 0),
        room=numbers.get("nodes", 0) if seconds == by_depth == math.inf else 0,
        is_infinite="infinite" in given,
        is_pondering="ponder" in given,
        moves=given.get("searchmoves", []),
    )


def depth_of(num_simulations: int) -> int:
    """The search has no one depth, so each doubling of its simulations counts as one more."""
    return max(num_simulations.bit_length() - 1, 1)


def _number(name: str, values: Sequence[str]) -> int:
    """A clock that has run out can be negative, and counts as 0."""
    if not values or not re.fullmatch(r"-?[0-9]{1,18}", values[0]):
        raise UserError(f"go {name} needs a whole number.")
    return max(int(values[0]), 0)
