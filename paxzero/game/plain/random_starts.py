"""The starts that a function draws at random, with their probabilities, for a move of chance."""

import math
import pickle
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from paxzero.base.errors import UserError

_NUM_DRAWS, _DRAWS_COMPARED = 1024, 8
_MOST_STARTS = 64  # with more, the draws would miss some
_NOISE = 4  # standard deviations


class Starts(NamedTuple):
    """In the same order in every process."""

    boards: list[Any]
    probabilities: list[float]


_measured: dict[Hashable, Starts] = {}


def possible_starts(draw: Callable[[], Any], name: str, variant: Hashable) -> Starts:
    """Of the function `name`, which may call `random` and `numpy.random`.

    They are measured once for each `variant` of the game, and again if the first draws change.
    """
    with _seeded_generators():
        before, first = _generator_states(), draw()
        if _generator_states() == before:
            return Starts([first], [1.0])
        key = variant, *(pickle.dumps(draw()) for _ in range(_DRAWS_COMPARED))
        if key not in _measured:
            _measured[key] = _measure(draw, name)
    return _measured[key]


def _measure(draw: Callable[[], Any], name: str) -> Starts:
    """Probabilities that differ only by noise are taken to be equal."""
    counts = Counter(pickle.dumps(draw()) for _ in range(_NUM_DRAWS))
    if len(counts) > _MOST_STARTS:
        raise UserError(
            f"{name} draws from more than {_MOST_STARTS} starts, which are too many to find by "
            f"sampling. Make {name} give one of a few, in a subclass if you like. Or write a "
            "PlainGame, in which each step of the set-up is a move of chance."
        )
    boards, mean = sorted(counts), _NUM_DRAWS / len(counts)
    are_equal = all(abs(count - mean) <= _NOISE * math.sqrt(mean) for count in counts.values())
    return Starts(
        [pickle.loads(board) for board in boards],  # these bytes never left the process
        [(mean if are_equal else counts[board]) / _NUM_DRAWS for board in boards],
    )


@contextmanager
def _seeded_generators() -> Iterator[None]:
    of_python, of_numpy = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(of_python)
        np.random.set_state(of_numpy)


def _generator_states() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))
