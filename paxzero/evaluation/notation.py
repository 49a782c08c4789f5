"""Positions as people write and see them: moves in the game's notation, and its picture."""

import contextlib
import inspect
import io
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment
from paxzero.evaluation.referee import Board, Referee
from paxzero.storage.files import read_text

_MAX_FILE_BYTES = 16 * 2**20
_MOST_MOVES_LISTED = 30


class WrittenPosition(NamedTuple):
    """A list of moves that has not been checked yet."""

    moves: list[str]
    origin: str  # where the user wrote it, for messages


def split_moves(text: str) -> list[str]:
    """The moves in one line. Quotes and semicolons, which spreadsheets add, separate too."""
    moves = re.findall(r'[^\s,;"]+', text)
    return moves[1:] if moves and moves[0].lower() == "start" else moves


def read_positions_file(path: Path) -> list[WrittenPosition]:
    """One position a line. Lines that are empty or begin with "# " are skipped."""
    positions = [
        WrittenPosition(split_moves(line), f"{path}, line {number}")
        for number, line in enumerate(read_text(path, _MAX_FILE_BYTES).splitlines(), start=1)
        if not re.match(r'[\s,;"]*($|#+(\s|$))', line)  # a spreadsheet's #REF! is no comment
    ]
    if not positions:
        raise UserError(f"{path} holds no position. Write one a line, such as `start` or `3 3 4`.")
    return positions


def parse_move(board: Board, text: str) -> int:
    """The legal action that `text` names."""
    if not board.legal.any():
        raise UserError(f"{text[:40]!r} comes after the end of the game.")
    action = read_action(board, text)
    if action is None or not 0 <= action < len(board.legal):
        raise UserError(f"{text[:40]!r} is not a move. {list_legal_moves(board)}")
    if not board.legal[action]:
        raise UserError(f"{text!r} is not legal here. {list_legal_moves(board)}")
    return action


def read_action(board: Board, text: str) -> int | None:
    """The action that `text` names, legal or not. None if it names none."""
    return _read_action(_speaker(board), text)


def format_move(board: Board, action: int) -> str:
    """Text that `parse_move` reads as `action`, also if the game only defines how to parse."""
    env = _speaker(board)
    guesses = (env.format_action(action), str(action + 1))
    return next((text for text in guesses if _read_action(env, text) == action), f"@{action}")


def list_legal_moves(board: Board) -> str:
    """A sentence that names the moves that can be played."""
    actions = np.flatnonzero(board.legal).tolist()
    names = " ".join(format_move(board, action) for action in actions[:_MOST_MOVES_LISTED])
    return f"Legal moves: {names}{' ...' if len(actions) > _MOST_MOVES_LISTED else ''}"


def draw_board(board: Board) -> str:
    """The game's own picture, whether its `render` returns it or prints it."""
    render = jax.device_put(board.env).render
    marks_last_move = "last_action" in inspect.signature(render).parameters
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        returned = render(last_action=board.last_action) if marks_last_move else render()
    return (printed.getvalue() if returned is None else str(returned)).rstrip("\n")


def _speaker(board: Board) -> Enviroment:
    """The game, with the JAX arrays that a notation of its own may expect. They take time."""
    kind = type(board.env)
    is_plain = all(
        getattr(kind, m) is getattr(Enviroment, m) for m in ("parse_action", "format_action")
    )
    return board.env if is_plain else jax.device_put(board.env)


def _read_action(env: Enviroment, text: str) -> int | None:
    try:
        return int(text[1:] if re.fullmatch(r"@\d+", text) else env.parse_action(text))
    except (ValueError, LookupError, TypeError, AssertionError):
        return None


def set_up(referee: Referee, positions: Sequence[WrittenPosition]) -> list[Board]:
    """The board after each list of moves. Raises UserError for a move that cannot be played."""
    boards = [referee.start] * len(positions)
    unfinished = list(range(len(positions)))
    for ply in itertools.count():
        unfinished = [i for i in unfinished if ply < len(positions[i].moves)]
        if not unfinished:
            break
        for first in range(0, len(unfinished), referee.batch_size):
            batch = unfinished[first : first + referee.batch_size]
            actions = [_next_action(boards[i], positions[i]) for i in batch]
            for i, board in zip(
                batch, referee.play([boards[i] for i in batch], actions), strict=True
            ):
                boards[i] = board
    return boards


def _next_action(board: Board, position: WrittenPosition) -> int:
    try:
        return parse_move(board, position.moves[board.num_moves])
    except UserError as error:
        raise UserError(f"{position.origin}, move {board.num_moves + 1}: {error}") from None
