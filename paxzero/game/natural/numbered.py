"""Natural rules as an ordinary plain game, with numbered actions and a table of chances."""

import copy
import functools
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from paxzero.base.classes import call_with_those_it_takes
from paxzero.base.errors import UserError
from paxzero.game.module_state import ModuleState
from paxzero.game.natural import chance
from paxzero.game.natural.asking import defines, legal_moves_of, player_of
from paxzero.game.natural.encoding import OUTCOMES, PENDING_MOVE, Encoding
from paxzero.game.natural.numbering import MORE, NUM_SPARE_WORDS, Numbering, paged
from paxzero.game.natural.observation import Observer
from paxzero.game.natural.results import results_of, within
from paxzero.game.natural.values import attributes, bare_name, is_fixed, tidy_name
from paxzero.game.plain.cloning import CopiedOnWrite, clone
from paxzero.game.plain_game import PlainGame


class _Pending(NamedTuple):
    """A move, or the set-up, that has stopped at a call to `chance`."""

    move: Any
    drawn: dict[int, chance.Outcome]  # by the index of the call
    call: int
    outcomes: Any  # the possible ones
    stopped: Any  # the user's game, as the call found it
    parts: bytes  # of the moves that were legal, since the network is shown the one that was made


class _Turn(NamedTuple):
    """What the rules say of a position."""

    player: int | None
    results: list[float] | None
    moves: dict[int, Any]
    parts: bytes


class NumberedGame(CopiedOnWrite, PlainGame):
    """`numbered_class` makes a subclass for one game.

    Copies share the user's object until one of them moves. That one then clones the object together
    with the move, so a move may refer to the game's own pieces.
    """

    encoding: ClassVar[Encoding]
    name: ClassVar[str]
    make: ClassVar[Callable[[], Any]]
    observer: ClassVar[Observer]
    numberings: ClassVar[list[Numbering]]  # by seat
    has_own_observation: ClassVar[bool]
    uses_own_copy = False

    def __init__(self, game: Any = None) -> None:
        """At the start, or in the position of the user's `game`."""
        self.game = game  # None during the set-up. While chance is to move: as before the move.
        self.last_move: Any = None
        self._pending: _Pending | None = None
        self._turn: _Turn | None = None
        self._page, self._mover, self._owns_game = 0, 0, game is None
        if game is None:
            self._attempt(None, {}, b"")

    def sharing(self) -> Self:
        twin = object.__new__(type(self))
        self._owns_game = False
        twin.__dict__.update(self.__dict__)
        return twin

    def own_game(self) -> Any:
        """A new object of the user's class. During a set-up by chance, one that is half made."""
        return clone(self.shown_game, self.shared)

    @property
    def shown_game(self) -> Any:
        """For the methods that describe a position to people, which must not change it."""
        return self._pending.stopped if self._pending and self.game is None else self.game

    def num_actions(self) -> int:
        return self.encoding.moves.num_actions

    def max_num_steps(self) -> int:
        return self.encoding.max_num_steps

    def num_players(self) -> int:
        return len(self.encoding.views)

    def return_range(self) -> tuple[float, float]:
        return self.encoding.return_range

    def legal_actions(self) -> list[int]:
        return list(self._asked().moves)

    def moves(self) -> Mapping[int, Any]:
        """The legal moves by action."""
        return self._asked().moves

    def current_player(self) -> int:
        player = self._asked().player
        return -1 if player is None else player

    def result(self) -> list[float] | None:
        return self._asked().results

    def play(self, action: int) -> None:
        if pending := self._pending:
            outcomes, has_more = paged(pending.outcomes, self.encoding.num_outcomes, self._page)
            if has_more and action == len(outcomes):
                self._page += 1
            else:
                drawn = pending.drawn | {pending.call: outcomes[action]}
                self._attempt(pending.move, drawn, pending.parts)
            return
        player, _, moves, parts = self._asked()
        if moves[action] is MORE:
            self._page, self._turn = self._page + 1, None
        else:
            self.last_move, self._mover = moves[action], player or 0
            self._attempt(moves[action], {}, parts)

    def _attempt(self, move: Any, drawn: dict[int, chance.Outcome], parts: bytes) -> None:
        """Make the move, or set the game up, with these outcomes."""
        game, own_move = self.game, move
        if game is not None and (self.encoding.num_outcomes or not self._owns_game):
            game, own_move = self._copy_for(move)
        handler = chance.replaying(drawn)
        self._pending, self._turn, self._page = None, None, 0
        try:
            if game is None:
                game = chance.with_handler(handler, type(self).make)
            else:
                chance.with_handler(handler, game.play, own_move)
        except chance.Undecided as stop:
            if not self.encoding.num_outcomes:
                raise UserError(
                    f"{self.name} calls self.chance, which it did not when this model's training "
                    "began. Train a new model."
                ) from None
            stopped = stop.game if game is None else game
            self._pending = _Pending(move, drawn, stop.call, stop.outcomes, stopped, parts)
        else:
            self.game, self._owns_game = game, True

    def _copy_for(self, move: Any) -> tuple[Any, Any]:
        """Of the user's game, with the move as it applies to that copy."""
        if self.uses_own_copy and is_fixed(move):
            return self.game.copy(), move
        game, own_move = clone([self.game, move], self.shared)
        return game, own_move

    def _asked(self) -> _Turn:
        if self._turn is None:
            self._turn = chance.with_handler(chance.refusing, self._ask)
        return self._turn

    def _ask(self) -> _Turn:
        count = self.num_players()
        if self._pending:
            player = player_of(self._pending.stopped, count)
            return _Turn(self._mover if player is None else player, None, {}, self._pending.parts)
        if (result := self.game.result()) is not None:
            results = results_of(result, count, self.name)
            kept = within(results, self.encoding.return_range, self.encoding.compares_scores)
            return _Turn(player_of(self.game, count), kept, {}, b"")
        player, moves = legal_moves_of(self.game, count)
        return _Turn(player, None, *self.numberings[player].number(moves, self._page))

    def observation(self) -> np.ndarray:
        (player, results, *_), pending = self._asked(), self._pending
        seat = (self._mover + 1) % self.num_players() if player is None else player
        named = (
            {}
            if self.has_own_observation
            else attributes(pending.stopped if pending else self.game)
        )
        if pending:
            drawn = [outcome.value for outcome in pending.drawn.values()]
            named = named | {PENDING_MOVE: pending.move, OUTCOMES: drawn}
        if self._page:
            named = named | {"(page)": self._page}
        if not self.has_own_observation:
            return self.observer.observe(named, seat, results is not None)
        own = self._own_observation()
        has_more = self.encoding.num_outcomes
        return np.append(own, self.observer.observe(named, seat)) if has_more else own

    def _own_observation(self) -> np.ndarray:
        """During the set-up there is no game to ask yet."""
        if self.game is None:
            return np.zeros(self.encoding.own_observation_size)
        return self.game.observation()

    def outcomes(self) -> list[tuple[Any, float]]:
        """Those that chance can give next, each with its probability."""
        if not self._pending:
            return []
        room, outcomes = self.encoding.num_outcomes, self._pending.outcomes
        if len(outcomes) <= room:
            return [outcome[1:] for outcome in outcomes]
        shown, has_more = paged(outcomes, room, self._page)
        total = sum(outcome.probability for outcome in outcomes[self._page * (room - 1) :])
        listed = [(outcome.value, outcome.probability / total) for outcome in shown]
        later = sum(outcome.probability for outcome in outcomes[(self._page + 1) * (room - 1) :])
        return listed + [(MORE, later / total)] * has_more

    def format_action(self, action: int) -> str:
        return self._names().get(action, f"@{action}")

    def parse_action(self, text: str) -> int:
        """A move's name, `str(move)`, or the same words and numbers in any case and punctuation."""
        moves, names = self.moves(), self._names()
        if found := [action for action, name in names.items() if name == text]:
            return found[0]
        others = [
            {action: write(move) for action, move in moves.items()} for write in (str, tidy_name)
        ]
        for simplified in (str, str.casefold, bare_name):
            wanted = simplified(text.strip())
            for written in (names, *others):
                fitting = [a for a, name in written.items() if simplified(name) == wanted]
                if wanted and len(fitting) == 1:
                    return fitting[0]
        if hasattr(self.game, "parse_action") and moves:
            move = self.game.parse_action(text)
            return next((action for action in moves if moves[action] == move), self.num_actions())
        raise ValueError(text)

    def name_of(self, value: Any) -> str:
        """Of a move or an outcome. Where cells can be below zero, a hyphen would read as a sign."""
        joint = "/" if min(self.encoding.board.origin) < 0 else "-"
        return tidy_name(value, self.encoding.known_by_name, joint)

    def _names(self) -> dict[int, str]:
        """Of the legal moves. Those that would share a name are told apart by a number."""
        turn = self._asked()
        if vars(self).get("_named", (None,))[0] is not turn:
            own = getattr(self.game, "format_action", None)
            names: dict[int, str] = {}
            counts: dict[str, int] = {}
            for action, move in sorted(turn.moves.items()):
                name = self.name_of(own(move) if own and move is not MORE else move)
                counts[name] = counts.get(name, 0) + 1
                names[action] = name if counts[name] == 1 else f"{name}~{counts[name]}"
            self._named = turn, names
        return self._named[1]


def _chance_probabilities(game: NumberedGame) -> list[float]:
    listed = [probability for _, probability in game.outcomes()]
    return listed + [0.0] * (game.encoding.num_outcomes - len(listed))


def _format_outcome(game: NumberedGame, outcome: int) -> str:
    return game.name_of(game.outcomes()[outcome][0])


def _action_parts(game: NumberedGame) -> np.ndarray:
    return game.numberings[0].table(game._asked().parts)


def _copy(game: NumberedGame) -> NumberedGame:
    twin = game.sharing()
    twin.uses_own_copy = True
    return twin


def _effect_of(game: NumberedGame, action: int) -> str:
    move = game.moves().get(action, MORE)
    return "" if move is MORE else game.own_game().effect_of(move)


def _format_uci(game: NumberedGame, action: int) -> str:
    return game.game.format_uci(game.moves()[action])


def _remarks(game: NumberedGame) -> dict[int, str]:
    by_move = game.game.remarks() if game.moves() else {}
    return {action: by_move[move] for action, move in game.moves().items() if move in by_move}


def _with_position(game: NumberedGame, text: str) -> NumberedGame:
    return type(game)(_asked_for_people("with_position")(game, text))


def _asked_for_people(hook: str) -> Callable[..., Any]:
    """A hook that takes `last_action` is given the last move itself."""

    def ask(game: NumberedGame, *arguments: Any, last_action: Any = None, seat: int = 0) -> Any:
        shown = game.own_game() if game.game is not None else _finished_set_up(game)
        method = getattr(shown, hook)
        if hook in ("board_view", "commentary"):
            return method(game.last_move)
        if hook == "render":
            return call_with_those_it_takes(method, last_action=game.last_move, seat=seat)
        return method(*arguments)

    return ask


def _finished_set_up(game: NumberedGame) -> Any:
    """The user's methods need a whole object, so the rest of the set-up gets the first outcomes."""
    finished = game.sharing()
    while finished.game is None:
        finished.play(0)
    return finished.game


_AS_THEY_ARE = (
    *("render", "__str__", "board_view", "title", "aim", "commentary", "position_text"),
    *("standard_rules", "default_settings", "shipped_model", "adjustable_arguments"),
    "has_perfect_information",
)
_TRANSLATED = {
    "effect_of": _effect_of,
    "format_uci": _format_uci,
    "remarks": _remarks,
    "with_position": _with_position,
    "copy": _copy,
}


def numbered_class(
    game_class: type, arguments: Mapping[str, Any], encoding: Encoding
) -> type[NumberedGame]:
    """It has those optional methods that apply."""
    observer, moves = Observer(encoding), encoding.moves
    members: dict[str, Any] = {
        "encoding": encoding,
        "name": game_class.__name__,
        "make": staticmethod(lambda: game_class(**copy.deepcopy(arguments))),
        "observer": observer,
        "numberings": [Numbering(encoding.board, view, moves) for view in encoding.views],
        "has_own_observation": bool(encoding.own_observation_size),
        "shared": ModuleState(game_class).objects,
    }
    has = functools.partial(defines, game_class)
    members |= {hook: _asked_for_people(hook) for hook in _AS_THEY_ARE if has(hook)}
    members |= {hook: method for hook, method in _TRANSLATED.items() if has(hook)}
    if encoding.num_outcomes:
        members |= {
            "chance_probabilities": _chance_probabilities,
            "format_outcome": _format_outcome,
        }
    if not encoding.own_observation_size:
        members["board_shape"] = lambda _: observer.board_shape
    if not moves.numbered:
        members["action_parts"] = _action_parts
        members["num_words"] = lambda _: len(moves.words) + NUM_SPARE_WORDS
    elif any(max(cells) >= 0 for cells in moves.numbered_cells):
        spare = [(-1, -1, -1)] * (moves.num_actions - len(moves.numbered))
        members["action_cells"] = lambda _: np.array([*moves.numbered_cells, *spare])
    return type(game_class.__name__, (NumberedGame,), members)
