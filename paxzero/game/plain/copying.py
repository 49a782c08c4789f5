"""The ways to get a position again, so that a search can try another move from it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from paxzero.game.plain.cloning import clone
from paxzero.game.plain_game import PlainGame

Maker = Callable[[], PlainGame]
"""Gives a new game in the same position each time."""

OWN_COPY, CLONING, REPLAY = "its copy method", "cloning", "replaying"
WAYS = (OWN_COPY, CLONING, REPLAY)  # each is true of more games than the one before


def replay(start: Maker, actions: Sequence[int]) -> PlainGame:
    """The game after these actions, played on one object."""
    game = start()
    for action in actions:
        game.play(action)
    return game


class Copier(NamedTuple):
    """For the games that begin at `start`."""

    way: str
    start: Maker
    shared: Mapping[int, object]  # by id: the objects that belong to modules, and not to any game

    def copy(self, game: PlainGame, actions: Sequence[int]) -> PlainGame:
        """Another object in the position of `game`, to which `actions` have led."""
        if self.way == CLONING:
            return clone(game, self.shared)
        return game.copy() if self.way == OWN_COPY else replay(self.start, actions)


def has_own_copy(game: PlainGame) -> bool:
    """Other than the deep copy that every plain game inherits."""
    return getattr(type(game), "copy", PlainGame.copy) is not PlainGame.copy
