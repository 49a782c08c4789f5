"""The ways to get a position again, so that a search can try another move from it."""

import copy
import functools
import pickle
from collections.abc import Callable, Sequence

from paxzero.base.plain_game import PlainGame

Maker = Callable[[], PlainGame]
"""Gives a new game in the same position each time."""

Way = Callable[[PlainGame, Maker, Sequence[int]], Maker]
"""From a game, the maker of its start, and the actions since."""


def replay(start: Maker, actions: Sequence[int]) -> PlainGame:
    """The game after these actions."""
    game = start()
    for action in actions:
        game.play(action)
    return game


OWN_COPY, PICKLE, DEEP_COPY, REPLAY = "its copy method", "pickling", "deepcopy", "replaying"
WAYS: dict[str, Way] = {
    OWN_COPY: lambda game, *_: game.copy,
    # These bytes never leave the process.
    PICKLE: lambda game, *_: functools.partial(pickle.loads, pickle.dumps(game, protocol=5)),
    DEEP_COPY: lambda game, *_: functools.partial(copy.deepcopy, game),
    REPLAY: lambda _, start, actions: functools.partial(replay, start, actions),
}


def has_own_copy(game: PlainGame) -> bool:
    """Other than the deep copy that every plain game inherits."""
    return getattr(type(game), "copy", PlainGame.copy) is not PlainGame.copy
