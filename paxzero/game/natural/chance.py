"""Turns calls to `self.chance` into moves of chance.

A move is made again with the outcomes so far, and is stopped at the first call that has none.
"""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from paxzero.base.errors import UserError
from paxzero.game.natural.values import in_order, is_fixed, word
from paxzero.game.plain_game import PlainGame, chance_handler

_MOST_OPTIONS = 100_000
_MOST_REMEMBERED = 2**14


class Outcome(NamedTuple):
    """One of those that a call can give. Equal options are one outcome."""

    key: str  # by which outcomes are sorted
    value: Any
    probability: float


class Undecided(BaseException):
    """Stops a move at a call to `chance`. No `except Exception` in the rules catches it."""

    def __init__(self, game: PlainGame, call: int, outcomes: Sequence[Outcome]) -> None:
        self.game, self.call, self.outcomes = game, call, outcomes


Handler = Callable[[PlainGame, Any], Any]
"""Answers `game.chance(options)`."""

_keys: dict[Any, str] = {}


def outcomes_of(options: Any) -> Sequence[Outcome]:
    """The possible ones, in an order that does not depend on how the options were listed."""
    if isinstance(options, range | str):
        return _remembered_outcomes(options)
    return _outcomes(options)


def _outcomes(options: Any) -> list[Outcome]:
    try:
        if hasattr(options, "__len__") and len(options) > _MOST_OPTIONS:
            raise UserError(
                f"self.chance is given {len(options):,} options, which is over the limit of "
                f"{_MOST_OPTIONS:,}. Draw in several smaller steps, such as one card at a time."
            )
        pairs = options.items() if isinstance(options, Mapping) else [(o, 1) for o in options]
        weights = [float(weight) for _, weight in pairs]
    except (TypeError, ValueError):
        weights = []
    total = math.fsum(weights)
    if not (0 < total < math.inf and min(weights) >= 0):
        raise UserError(
            f"self.chance is given {options!r:.60}. It takes a sequence with at least one entry, "
            "or a dict from outcomes to weights, which are not negative and not all 0."
        )
    merged: dict[str, list[Any]] = {}
    for (value, _), weight in zip(pairs, weights, strict=True):
        if weight:
            merged.setdefault(_key(value), [value, 0])[1] += weight
    return [Outcome(key, merged[key][0], merged[key][1] / total) for key in sorted(merged)]


_remembered_outcomes = functools.lru_cache(maxsize=256)(_outcomes)


def _key(value: Any) -> str:
    try:
        return _keys[value]
    except (KeyError, TypeError):
        key = in_order(word(value))
    if len(_keys) < _MOST_REMEMBERED and is_fixed(value):
        _keys[value] = key
    return key


def replaying(drawn: Mapping[int, Outcome]) -> Handler:
    """Answers the calls with these indexes, and those with one outcome. Others raise Undecided."""
    calls = itertools.count()

    def handle(game: PlainGame, options: Any) -> Any:
        if (call := next(calls)) not in drawn:
            outcomes = outcomes_of(options)
            if len(outcomes) > 1:
                raise Undecided(game, call, outcomes)
            return outcomes[0].value
        for option in options:
            if _key(option) == drawn[call].key:
                return option
        raise UserError(
            "The same move, with the same outcomes so far, gives self.chance other options than "
            "before. The rules must not call random, or go by the order of a set."
        )

    return handle


def refusing(game: PlainGame, options: Any) -> NoReturn:
    """For the methods that only look at a position."""
    raise UserError(
        f"{type(game).__name__} calls self.chance outside play and __init__. To roll at the start "
        "of a turn, roll at the end of play and of __init__, and keep the roll in an attribute."
    )


def with_handler(handler: Handler, function: Callable[..., Any], *arguments: Any) -> Any:
    """What `function` gives while the `handler` answers its calls to `chance`."""
    token = chance_handler.set(handler)
    try:
        return function(*arguments)
    finally:
        chance_handler.reset(token)
