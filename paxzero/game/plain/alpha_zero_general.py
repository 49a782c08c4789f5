"""A class in the style of alpha-zero-general's `Game`, as a plain game."""

import copy
import inspect
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.plain.random_starts import possible_starts
from paxzero.game.plain_game import PlainGame

METHODS = (
    *("getInitBoard", "getActionSize", "getNextState"),
    *("getValidMoves", "getGameEnded", "getCanonicalForm"),
)
_LARGEST_DRAW = 0.5  # such a game tells a draw from an unfinished game by a small number
# It has no cap on its moves, and good play can last far longer than random play.
_SMALLEST_CAP, _MARGIN, _LONGEST_RANDOM_GAME = 2048, 3, 8192
_GAMES_FOR_THE_CAP, _GAMES_FOR_THE_WINNER = 8, 32
_STARTS_COMPARED, _POSITIONS_FOR_SYMMETRIES = 4, 16


def is_in_its_style(game_class: type) -> bool:
    """True if the class looks like an alpha-zero-general `Game`, even with methods missing."""
    return hasattr(game_class, "getNextState") and not issubclass(game_class, PlainGame)


def adapt(rules: Any) -> PlainGame:
    """The start of a game by these rules."""
    return _AdaptedGame(rules)


class _AdaptedGame(PlainGame):
    """It plays as that project's Arena does. A random start is a move of chance."""

    def __init__(self, rules: Any) -> None:
        self.rules, self.name = rules, type(rules).__name__
        attributes = getattr(rules, "__dict__", {}).values()
        variant: Any = type(rules), *(a for a in attributes if isinstance(a, int | float | str))
        self.starts = possible_starts(rules.getInitBoard, f"{self.name}.getInitBoard", variant)
        board = copy.deepcopy(self.starts.boards[0])
        self.players = _player_numbers(rules, board)  # what the rules call each seat
        self.has_fixed_view = True  # until a canonical form differs from its board
        self.awaits_start = len(self.starts.boards) > 1
        self._set(board, self.players[0])
        if not self.awaits_start:
            self._refuse_an_unseen_generator()

    def __getattr__(self, name: str) -> Any:
        """The optional methods, which depend on the rules."""
        if name == "chance_probabilities" and len(self.starts.boards) > 1:
            return lambda: [chance * self.awaits_start for chance in self.starts.probabilities]
        if name == "render":
            for method in ("display", "printBoard"):
                if show := getattr(self.rules, method, None):
                    return lambda: "Not set up yet." if self.awaits_start else show(self.board)
        if name == "symmetries" and self._has_true_symmetries():
            return self._forms
        raise AttributeError(name)

    def _set(self, board: Any, player: int) -> None:
        if player not in self.players:
            raise UserError(
                f"{self.name}.getNextState gives {player!r} as the next player, but the players "
                f"are {', '.join(map(str, self.players))}."
            )
        self.board, self.player = board, player
        self.canonical = self.rules.getCanonicalForm(copy.deepcopy(board), player)
        if self.has_fixed_view:
            self.has_fixed_view = _look_alike(self.canonical, board)

    def num_players(self) -> int:
        return len(self.players)

    def num_actions(self) -> int:
        return self.rules.getActionSize()

    def max_num_steps(self) -> int:
        """The engine asks only once, so the check that needs whole games is made here too."""
        self._refuse_an_unclear_winner()
        if hasattr(self.rules, "max_num_steps"):
            return self.rules.max_num_steps()
        longest = 0
        for seed in range(_GAMES_FOR_THE_CAP):
            length = sum(1 for _ in self._random_game(seed))
            if length > _LONGEST_RANDOM_GAME:
                break  # it may never end, and a higher cap would only cost time
            longest = max(longest, length)
        return max(_SMALLEST_CAP, _MARGIN * longest)

    def legal_actions(self) -> list[int]:
        return np.flatnonzero(self._valid_moves(self.canonical)).tolist()

    def _valid_moves(self, canonical: Any) -> Any:
        """The first player stands for the mover only where the canonical form swaps sides."""
        player = self.player if self.has_fixed_view else self.players[0]
        return self.rules.getValidMoves(canonical, player)

    def play(self, action: int) -> None:
        if self.awaits_start:
            self.awaits_start = False
            self._set(copy.deepcopy(self.starts.boards[action]), self.player)
        else:
            self._set(*self.rules.getNextState(self.board, self.player, action))

    def current_player(self) -> int:
        return self.players.index(self.player)

    def result(self) -> Sequence[float] | None:
        ended: Any = 0 if self.awaits_start else self._ended()
        if np.ndim(ended):  # a number for each seat
            if not np.any(ended):
                return None
            if len(ended) != 2:
                return list(ended)
            first = _win_or_loss(float(ended[0]) - float(ended[1]))
        elif not ended:
            return None
        else:
            first = _win_or_loss(ended) * (-1 if self.current_player() else 1)
        return first, -first

    def _ended(self) -> Any:
        """For the player to move, unless it has a number for each seat.

        Some games, such as Gobang, ignore `player` and answer for the first one. Only the
        canonical board, on which the mover is the first player, gets the mover's answer from them.
        """
        ask, first = self.rules.getGameEnded, self.players[0]
        ended = ask(self.board, self.player)
        if self.player == first or self.has_fixed_view or np.ndim(ended):
            return ended
        swapped = ask(self.canonical, first)
        return swapped if swapped != ended and ask(self.board, first) == ended else ended

    def observation(self) -> Any:
        numbers = _numbers(self.canonical)
        return np.zeros_like(numbers) if self.awaits_start else numbers

    def copy(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), board=copy.deepcopy(self.board))
        return other

    def _random_game(self, seed: int) -> Iterator[Self]:
        """One copy of this game, at each position in which a player has moved or is to move."""
        dice, game = random.Random(seed), self.copy()
        if game.awaits_start:
            game.play(seed % len(self.starts.boards))
        yield game
        for _ in range(_LONGEST_RANDOM_GAME):
            if game.result() is not None or not (legal := game.legal_actions()):
                return
            game.play(legal[int(dice.random() * len(legal))])
            yield game

    def _forms(self, state: Any, weights: Any) -> list[Any]:
        return list(self.rules.getSymmetries(state, list(weights)) or ())

    def _has_true_symmetries(self) -> bool:
        """That project makes every game list some, and never checks them. Else the study looks."""
        listing = getattr(self.rules, "getSymmetries", None)
        if listing is None or "valid_actions" in inspect.signature(listing).parameters:
            return False
        if not isinstance(self.canonical, np.ndarray | list | tuple):
            return False  # the engine has only the board's numbers to give it
        for game in itertools.islice(self._random_game(0), _POSITIONS_FOR_SYMMETRIES):
            if game.result() is not None:
                break
            forms = self._forms(np.array(game.canonical), game._valid_moves(game.canonical))
            if len(forms) < 2 or not all(
                np.array_equal(np.flatnonzero(game._valid_moves(form)), np.flatnonzero(valid))
                for form, valid in forms
            ):
                return False
        return True

    def _refuse_an_unclear_winner(self) -> None:
        """With pieces in fixed colours, 1 may mean that the mover has won, or the first player."""
        answers, has_colours = set(), False
        for seed in range(_GAMES_FOR_THE_WINNER):
            for game in self._random_game(seed):
                if not game.has_fixed_view:
                    return
                if seed == 0 and not has_colours and game.current_player() == 1:
                    has_colours = game._moves_depend_on_the_player()
            ended, *others = (self.rules.getGameEnded(game.board, p) for p in self.players)
            if not has_colours or np.ndim(ended) or (_win_or_loss(ended) and others != [ended]):
                return
            answers.add(_win_or_loss(ended))
        if answers >= {1, -1}:
            raise UserError(
                f"{self.name}.getGameEnded ignores its player, and getCanonicalForm does not swap "
                "sides, so nothing says whose win a result of 1 is. Make getGameEnded give 1 if "
                "the player that it is given has won, and -1 if that player has lost."
            )

    def _moves_depend_on_the_player(self) -> bool:
        """Tries a move that is legal for both, once for each."""
        if self.result() is not None:
            return False
        valid = [self.rules.getValidMoves(self.board, player) for player in self.players[:2]]
        for action in np.flatnonzero(np.all(valid, axis=0))[:1].tolist():
            first, second = (
                self.rules.getNextState(copy.deepcopy(self.board), player, action)[0]
                for player in self.players[:2]
            )
            return not _look_alike(first, second)
        return True

    def _refuse_an_unseen_generator(self) -> None:
        for _ in range(_STARTS_COMPARED):
            start = self.rules.getCanonicalForm(self.rules.getInitBoard(), self.player)
            if not _look_alike(start, self.canonical):
                raise UserError(
                    f"{self.name}.getInitBoard gives different boards, and paxzero cannot repeat "
                    "its draws. Let it draw with the functions of random or numpy.random, such as "
                    "np.random.choice, and not with a generator of its own."
                )


def _player_numbers(rules: Any, start: Any) -> tuple[int, ...]:
    """1 and -1 in that project. Its multiplayer forks count from 0, and give a result for each."""
    count = rules.getNumberOfPlayers() if hasattr(rules, "getNumberOfPlayers") else 2
    if count != 2:
        return tuple(range(count))
    if np.ndim(ended := rules.getGameEnded(start, 1)):
        return tuple(range(len(ended)))
    legal = np.flatnonzero(rules.getValidMoves(rules.getCanonicalForm(copy.deepcopy(start), 1), 1))
    other = rules.getNextState(copy.deepcopy(start), 1, int(legal[0]))[1] if len(legal) else -1
    return {0: (0, 1), 2: (1, 2)}.get(other, (1, -1))


def _win_or_loss(ended: float) -> float:
    return float(np.sign(ended)) if abs(ended) > _LARGEST_DRAW else 0.0


def _numbers(board: Any) -> Any:
    """That project's networks read a board with `astype`, so it need be no array."""
    return board.astype(np.float32) if hasattr(board, "astype") else board


def _look_alike(board: Any, other: Any) -> bool:
    return type(board) is type(other) and np.array_equal(_numbers(board), _numbers(other))
