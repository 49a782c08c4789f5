"""Positions as people write and see them: moves in the game's notation, and its picture."""

import contextlib
import functools
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.notation.explanations import remarks
from paxzero.notation.history import History
from paxzero.notation.numbering import Numbering
from paxzero.notation.referee import Board
from paxzero.notation.typed_moves import SHARED_LINK, check_length, moves_in_word, split_moves
from paxzero.storage.trees import named_leaves

HAND_OVER = "--"  # in a list of moves: the other player moves next
_MOST_MOVES_LISTED = 30
_NO_SUCH_MOVE = (ValueError, LookupError, TypeError, AssertionError)  # from `parse_action`


class WrittenPosition(NamedTuple):
    """A list of moves that has not been checked yet."""

    moves: list[str]
    origin: str  # where the user wrote it, for messages
    state: Mapping[str, Any] | None = None  # what a file says that they lead to
    move_starts: Sequence[int] = ()  # in a game record: the entries that its players chose
    is_typed: bool = False  # may it join moves up, and leave out forced passes?
    board: str | None = None  # where the moves begin, in place of the game's start
    line: str = ""  # as it was typed, until the game has said whether that is a board
    why_it_is_no_board: str = ""  # to add to the message, if that line is no moves either


def typed_position(text: str, origin: str) -> WrittenPosition:
    """From one line that a person or a spreadsheet wrote."""
    try:
        moves = split_moves(text)
    except UserError as error:
        raise UserError(f"{origin}: {error}") from None
    check_length(len(moves), origin)
    return WrittenPosition(moves, origin, is_typed=True, line=text)


def numbering_of(start: Board) -> Numbering:
    """How the game numbers its moves, by those at its `start`."""
    if len(start.chances):  # its outcomes have numbers too
        return Numbering(range(0), has_digit_moves=False)
    legal, count = np.flatnonzero(start.legal).tolist(), start.env.num_actions()
    for first in (1, 0):
        if all(read_action(start, str(action + first)) == action for action in legal):
            return Numbering(range(first, first + count), has_digit_moves=first + count <= 10)
    has_digits = all(re.fullmatch("[0-9]", format_move(start, action)) for action in legal)
    return Numbering(range(0), has_digits and not is_move(start, "10"))


def reads_as_moves(start: Board, text: str) -> bool:
    """Does `text` begin with something that the game reads as a move, legal or not?"""
    is_one = functools.partial(is_move, start)
    word = re.split(r'[\s,;"]+', text.strip(' "'), maxsplit=1)[0]
    if word.lower() == "start" or SHARED_LINK.match(word):
        return True
    return is_one(moves_in_word(word, is_one)[0])


def is_move(board: Board, text: str) -> bool:
    """Whether or not it is legal."""
    count = len(board.legal) if board.is_chance else board.env.num_actions()
    return read_action(board, text) in range(count)


def parse_move(board: Board, text: str) -> int:
    """The legal action that `text` names."""
    if not board.legal.any():
        raise UserError(f"{text[:40]!r} comes after the end of the game.")
    action = read_action(board, text)
    count = len(board.legal) if board.is_chance else board.env.num_actions()
    if action is None or not 0 <= action < count:
        reason = _why_it_is_no_move(board, text) or list_legal_moves(board)
        raise UserError(f"{text[:40]!r} is not a move. {reason}")
    if not board.legal[action]:
        reason = remarks(board).get(action) or list_legal_moves(board)
        raise UserError(f"{text!r} is not legal here. {reason}")
    return action


def read_action(board: Board, text: str) -> int | None:
    """The action that `text` names, legal or not. None if it names none."""
    env = board.env
    if board.is_chance:
        return _read_outcome(board, text)
    if _only_writes(env):  # its legal moves' names are looked up
        legal = np.flatnonzero(board.legal).tolist()
        if (
            action := _look_up({a: str(call_hook(env, "format_action", a)) for a in legal}, text)
        ) is not None:
            return action
    return _read_action(env, text)


def format_move(board: Board, action: int) -> str:
    """Text that `parse_move` reads as `action`, also if the game defines only one of the two."""
    env = board.env
    if (outcome := action - env.num_actions()) >= 0:
        names = _outcome_names(board)
        return (
            names[action]
            if list(names.values()).count(names.get(action, "")) == 1
            else f"@{outcome}"
        )
    if _only_writes(env):
        return str(call_hook(env, "format_action", action))
    guesses = (call_hook(env, "format_action", action), str(action + 1))
    return next((text for text in guesses if _read_action(env, text) == action), f"@{action}")


def list_legal_moves(board: Board) -> str:
    """A sentence that names the moves that can be played."""
    actions = np.flatnonzero(board.legal).tolist()
    names = " ".join(format_move(board, action) for action in actions[:_MOST_MOVES_LISTED])
    what = "Chance moves next. Its outcomes" if board.is_chance else "Legal moves"
    return f"{what}: {names}{' ...' if len(actions) > _MOST_MOVES_LISTED else ''}"


def call_hook(env: Enviroment, name: str, *arguments: Any) -> Any:
    """With the board's NumPy arrays, which is quick, unless the method needs JAX's."""
    try:
        return getattr(env, name)(*arguments)
    except (AttributeError, TypeError, ValueError) as error:
        # NumPy's arrays have no `.at`, take no traced index, and are changed in place by `+=`.
        if isinstance(error, ValueError) and "read-only" not in str(error):
            raise
    return getattr(jax.device_put(env), name)(*arguments)


def _why_it_is_no_move(board: Board, text: str) -> str:
    """The game's own reason, which it gives by raising UserError. Empty if it has none."""
    with contextlib.suppress(*_NO_SUCH_MOVE):
        try:
            call_hook(board.env, "parse_action", text)
        except UserError as error:
            return "" if board.is_chance else str(error)
    return ""


def _outcome_names(board: Board) -> dict[int, str]:
    """The game's own, for the moves of chance that are possible."""
    env, moves = board.env, np.flatnonzero(board.legal).tolist()
    has_names = has_hook(env, "format_outcome")
    return {
        m: str(call_hook(env, "format_outcome", m - env.num_actions())) for m in moves if has_names
    }


def _look_up(names: Mapping[int, str], text: str) -> int | None:
    """In either letter case, unless that tells two names apart."""
    alike = [move for move, name in names.items() if name.lower() == text.lower()]
    return next((move for move in alike if names[move] == text), alike[0] if alike else None)


def _read_outcome(board: Board, text: str) -> int | None:
    if (move := _look_up(_outcome_names(board), text)) is not None:
        return move
    number = re.fullmatch(
        r"@([0-9]{1,9})" if has_hook(board.env, "format_outcome") else r"@?([0-9]{1,9})", text
    )
    return board.env.num_actions() + int(number[1]) if number else None


def _only_writes(env: Enviroment) -> bool:
    return has_hook(env, "format_action") and not has_hook(env, "parse_action")


def _read_action(env: Enviroment, text: str) -> int | None:
    try:
        return int(
            text[1:] if re.fullmatch(r"@\d+", text) else call_hook(env, "parse_action", text)
        )
    except _NO_SUCH_MOVE:
        return None


def write_moves(history: History) -> list[str]:
    """The moves that lead from each board of a game to the next."""
    return [
        HAND_OVER if after.last_action is None else format_move(before, after.last_action)
        for before, after in itertools.pairwise(history)
    ]


def state_of(board: Board) -> dict[str, Any]:
    """The game's arrays by name, as nested lists. A plain game's own attributes are not known."""
    env = board.env
    arrays = {"observation": env.observation()} if env.RULES_RUN_ON_THE_HOST else named_leaves(env)
    return {name: np.asarray(array).tolist() for name, array in arrays.items()}


def check_state(board: Board, claimed: Mapping[str, Any], origin: str) -> None:
    """Refuse a file whose moves lead to other arrays than it says."""
    real = state_of(board)
    for name in real | dict(claimed):
        if name not in real or name not in claimed:
            problem = "is missing" if name in real else "is no part of this game's state"
        elif _is_close(claimed[name], real[name]):
            continue
        else:
            problem = f"is {claimed[name]!s:.100}, but the moves lead to {real[name]!s:.100}"
        raise UserError(
            f"{origin} is not consistent: in its state, {name:.80} {problem}. Remove the state to "
            "go by the moves alone."
        )


def _is_close(claimed: Any, real: Any) -> bool:
    if isinstance(real, list):
        same_length = isinstance(claimed, list) and len(claimed) == len(real)
        return same_length and all(map(_is_close, claimed, real))
    if isinstance(real, float) and not math.isfinite(real):
        return claimed is None  # JSON has no such numbers
    if isinstance(real, float) and isinstance(claimed, float):
        return math.isclose(claimed, real, rel_tol=1e-4, abs_tol=1e-6)  # another CPU's rounding
    return claimed == real
