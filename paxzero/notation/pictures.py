"""A board as the game draws it, or else as `paxzero.picture` does."""

import contextlib
import functools
import io
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.base.classes import call_with_those_it_takes
from paxzero.game.compiled_game import has_hook
from paxzero.game.functional import reset_env
from paxzero.game.move_values import is_natural, move_value
from paxzero.game.natural.values import attributes
from paxzero.kit.views import View
from paxzero.notation.explanations import own_view
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_moves import format_move
from paxzero.picture.clicks import labelled_parts, parts_of_name
from paxzero.picture.look import Look
from paxzero.picture.position import Game, Move
from paxzero.picture.text import as_text, names_by_cells
from paxzero.picture.values import is_a_card, plain_value

_NUM_GAMES, _MOST_MOVES = 8, 100  # that are played at random to learn a game's look
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_MOST_KNOWN = 16
_MOST_NUMBERS = 300  # in the arrays of a compiled game, for panels to show them
known: dict[object, tuple[Look, Referee]] = {}  # by the structure of a game's tree


def view_of(history: History, has_targets: bool = True) -> View:
    """Of the last board. If it `is_blank`, people need `draw_board`'s text."""
    board = history[-1]
    if has_hook(board.env, "board_view"):
        return own_view(board) or {}
    look, referee = _look_of(board)
    legal = np.flatnonzero(board.legal[: board.env.num_actions()]).tolist()

    def play(moves: Sequence[Move]) -> list[_Position]:
        return list(map(_Position, referee.play([board] * len(moves), [m.action for m in moves])))

    before = _Position(history[-2]) if len(history) > 1 else None
    moves = [_move(board, action) for action in legal] if has_targets else []
    return look.view(_Position(board), before, moves, play)


def cell_names(board: Board) -> dict[int, str]:
    """Such as c3 or b1b2, for the legal actions of a game whose moves have only numbers.

    A game's own `render` may have other coordinates, so with that there are none.
    """
    if not has_only_numbers(board) or has_hook(board.env, "render"):
        return {}
    names = names_by_cells(view_of([board]))
    return {action: name for action, name in names.items() if board.legal[action]}


def has_only_numbers(board: Board) -> bool:
    """As the names of its moves."""
    return not any(has_hook(board.env, hook) for hook in ("format_action", "parse_action"))


def is_blank(view: View) -> bool:
    return not any(view.get(key) for key in ("cells", "edges", "labels", "panels"))


def draw_board(board: Board, before: Board | None = None, *, seat: int = 0) -> str:
    """The game's own text, whether its `render` returns it or prints it, or else its view's.

    The board `before` the last move lets that be marked. `seat` is the viewer's.
    """
    if not has_hook(board.env, "render"):
        view = view_of([before, board] if before else [board], has_targets=False)
        if not is_blank(view):
            return as_text(view)
    return _render(board, board.last_choice, seat)


def text_for_a_page(board: Board, view: View) -> str | None:
    """In the place of a blank `view`, and without a terminal's colours."""
    return _COLOUR_CODE.sub("", draw_board(board)) if is_blank(view) else None


def _render(board: Board, last_action: int | None, seat: int = 0) -> str:
    render = jax.device_put(board.env).render
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        returned = call_with_those_it_takes(render, last_action=last_action, seat=seat)
    return (printed.getvalue() if returned is None else str(returned)).rstrip("\n")


class _Position:
    """A board as a `paxzero.picture.position.Position`."""

    def __init__(self, board: Board) -> None:
        self._board, self.player = board, board.player
        self.is_chance, self.is_over = board.is_chance, board.is_over
        best = [seat for seat, total in enumerate(board.totals) if total == max(board.totals)]
        self.winner = best[0] if self.is_over and len(best) == 1 < len(board.totals) else None

    @functools.cached_property
    def fields(self) -> Mapping[str, Any]:
        env: Any = self._board.env
        return attributes(env.plain_game()) if env.RULES_RUN_ON_THE_HOST else {}

    @functools.cached_property
    def attributes(self) -> dict[str, Any]:
        env = self._board.env
        if env.RULES_RUN_ON_THE_HOST:
            fields = self.fields
        elif env.SHOWS_ITS_ARRAYS and sum(map(np.size, jax.tree.leaves(env))) <= _MOST_NUMBERS:
            arrays = ((name, a) for name, a in vars(env).items() if isinstance(a, np.ndarray))
            fields = {name: a for name, a in arrays if a.dtype != np.uint32}  # no sets of bits
        else:
            fields = {}
        return {name: plain_value(value) for name, value in fields.items()}

    @functools.cached_property
    def text(self) -> str:
        has_text = has_hook(self._board.env, "render")
        return _COLOUR_CODE.sub("", _render(self._board, None)) if has_text else ""

    @functools.cached_property
    def observation(self) -> Any:
        if is_natural(self._board.env):  # which is made from the attributes
            return None
        return np.asarray(_observe()(self._board.env)).tolist()


@functools.cache
def _observe() -> Any:
    def observe(env: Any) -> Any:
        return env.observation()

    return jit(observe)


def _move(board: Board, action: int) -> Move:
    """A move that is a text, or has one of its own, is taken apart as it is written."""
    value = move_value(board.env, action)
    plain = plain_value(value)
    if isinstance(plain, tuple) and not is_a_card(plain) and (parts := labelled_parts(plain)):
        return Move(action, value, *zip(*parts, strict=True))
    return Move(action, value, parts_of_name(format_move(board, action)))


def _look_of(board: Board) -> tuple[Look, Referee]:
    if (key := jax.tree.structure(board.env)) not in known:
        if len(known) >= _MOST_KNOWN:
            known.clear()
        referee = Referee(reset_env(jax.device_put(board.env)), _NUM_GAMES)
        host = getattr(board.env, "host", None) if board.env.RULES_RUN_ON_THE_HOST else None
        constants = list(host.module_state.objects.values()) if host else []
        known[key] = Look.find(_random_games(referee), len(board.totals), constants), referee
    return known[key]


def _random_games(referee: Referee) -> list[Game]:
    generator, histories = np.random.default_rng(0), [[referee.start] for _ in range(_NUM_GAMES)]
    for _ in range(_MOST_MOVES):
        going_on = [history for history in histories if not history[-1].is_over]
        boards = [history[-1] for history in going_on]
        actions = [int(generator.choice(np.flatnonzero(board.legal))) for board in boards]
        for history, board in zip(going_on, referee.play(boards, actions), strict=True):
            history.append(board)
    return [
        Game(
            list(map(_Position, history)),
            [
                Move(0, None, ()) if before.is_chance else _move(before, after.last_action or 0)
                for before, after in itertools.pairwise(history)
            ],
        )
        for history in histories
    ]
