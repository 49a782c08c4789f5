"""A class in the style of alpha-zero-general's `Game`, as a plain game."""

import copy
import random
from typing import Any, Self

import numpy as np

from paxzero.base.plain_game import PlainGame

METHODS = (
    *("getInitBoard", "getActionSize", "getNextState"),
    *("getValidMoves", "getGameEnded", "getCanonicalForm"),
)
_LARGEST_DRAW = 0.5  # such a game tells a draw from an unfinished game by a small number
# It has no cap on its moves, so the longest of a few random games sets one.
_GAMES_FOR_THE_CAP, _MARGIN, _LARGEST_CAP = 8, 3, 2048


def is_in_its_style(game_class: type) -> bool:
    """True if the class looks like an alpha-zero-general `Game`, even with methods missing."""
    return hasattr(game_class, "getNextState") and not issubclass(game_class, PlainGame)


def adapt(rules: Any) -> PlainGame:
    """The start of a game by these rules."""
    return _AdaptedGame(rules)


class _AdaptedGame(PlainGame):
    """As that project's own search does, it asks every question of the canonical board."""

    def __init__(self, rules: Any) -> None:
        self.rules = rules
        self._set(rules.getInitBoard(), 1)

    def __getattr__(self, name: str) -> Any:
        """The optional methods, which depend on the rules."""
        if name == "render" and hasattr(self.rules, "display"):
            return lambda: self.rules.display(self.board)
        # That project makes every game list its forms. Where it lists one, the study finds them.
        if name == "symmetries" and len(self._forms(self.canonical, [0] * self.num_actions())) > 1:
            return self._forms
        raise AttributeError(name)

    def _set(self, board: Any, colour: int) -> None:
        self.board, self.colour = board, colour
        self.canonical = self.rules.getCanonicalForm(copy.deepcopy(board), colour)

    def num_actions(self) -> int:
        return self.rules.getActionSize()

    def max_num_steps(self) -> int:
        dice, longest = random.Random(0), 1
        for _ in range(_GAMES_FOR_THE_CAP):
            game, length = _AdaptedGame(self.rules), 0
            while game.result() is None and (legal := game.legal_actions()):
                game.play(legal[int(dice.random() * len(legal))])
                if (length := length + 1) * _MARGIN > _LARGEST_CAP:
                    return _LARGEST_CAP
            longest = max(longest, length)
        return 2 ** (_MARGIN * longest - 1).bit_length()

    def legal_actions(self) -> list[int]:
        return np.flatnonzero(self.rules.getValidMoves(self.canonical, 1)).tolist()

    def play(self, action: int) -> None:
        self._set(*self.rules.getNextState(self.board, self.colour, action))

    def current_player(self) -> int:
        return int(self.colour != 1)

    def result(self) -> tuple[float, float] | None:
        ended = self.rules.getGameEnded(self.canonical, 1)
        if not ended:
            return None
        first = float(np.sign(ended)) * self.colour if abs(ended) > _LARGEST_DRAW else 0
        return first, -first

    def observation(self) -> Any:
        return self.canonical

    def copy(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), board=copy.deepcopy(self.board))
        return other

    def _forms(self, state: Any, weights: Any) -> list[Any]:
        listing = getattr(self.rules, "getSymmetries", lambda *_: None)
        return list(listing(state, list(weights)) or ())
