"""Boards of pgx's games as text, and chess moves in UCI notation."""

import importlib
import re
from typing import Any

import jax
import numpy as np

_PLANES = 73  # pgx's chess action is 73 times the square that a piece leaves, plus its way
_UNDERPROMOTIONS = "rbn"  # three ways each, before all others
# The pieces of the first planes of an observation: the mover's, then as many for the other side
_PIECES = {"chess": "pnbrqk", "gardner_chess": "pnbrqk", "animal_shogi": "ceglh"}
_TURNS_THE_BOARD = {"chess": np.flipud, "gardner_chess": np.flipud}


def draw(name: str, state: Any, observation: jax.Array, player: int) -> str:
    """Capitals, or X, are the first player's."""
    if name == "shogi":
        sfen = importlib.import_module("pgx.experimental.shogi").to_sfen(state)
        board, _, hands, _ = sfen.split()
        rows = [re.findall(r"\+?\D", _spell_out(row)) for row in board.split("/")]
        lines = ["".join(f"{piece:>3}" for piece in row) for row in rows]
        return "\n".join([*lines, f"In hand: {hands}"])

    pieces = _PIECES.get(name, "")
    sides = [pieces.upper(), pieces] if pieces else ["X", "O"]
    letters = np.array([".", *sides[player], *sides[1 - player]])
    planes = np.asarray(observation)[..., : len(letters) - 1] > 0
    board = letters[planes @ np.arange(1, len(letters))]
    if pieces and player:
        board = _TURNS_THE_BOARD.get(name, np.flip)(board)
    lines = [" ".join(row) for row in board]
    if name == "chess":
        return "\n".join([*(f"{8 - i}  {x}" for i, x in enumerate(lines)), "   a b c d e f g h"])
    if name == "animal_shogi":
        # Two planes for each piece that can be held say "at least one" and "two".
        counts = np.asarray(observation)[0, 0, 10:22].reshape(6, 2).sum(1).astype(int)
        held = np.repeat([*sides[player][:3], *sides[1 - player][:3]], counts)
        lines.append(f"In hand: {''.join(sorted(held)) or '-'}")
    return "\n".join(lines)


def _spell_out(row: str) -> str:
    return re.sub(r"\d", lambda digit: "." * int(digit[0]), row)


def format_chess_move(state: Any, action: int) -> str:
    """Such as e2e4, e1g1 to castle, or a7a8q."""
    return _chess_moves(state, [action])[0]


def parse_chess_move(state: Any, text: str) -> int:
    """The reverse, among the legal moves. A promotion with no piece named gives a queen."""
    legal = np.flatnonzero(state.legal_action_mask).tolist()
    actions = dict(zip(_chess_moves(state, legal), legal, strict=True))
    text = text.strip().lower()
    if (action := actions.get(text, actions.get(text + "q"))) is None:
        raise ValueError(f"{text!r} is not a legal move.")
    return action


def _chess_moves(state: Any, actions: list[int]) -> list[str]:
    chess = importlib.import_module("pgx._src.games.chess")
    targets, board, is_black = jax.device_get((chess.FROM_PLANE, state._x.board, state._x.color))

    def square(number: int) -> str:
        file, rank = divmod(number, 8)  # as the mover sees it
        return f"{'abcdefgh'[file]}{8 - rank if is_black else rank + 1}"

    def name(action: int) -> str:
        start, way = divmod(action, _PLANES)
        promotes = board[start] == chess.PAWN and start % 8 == 6
        piece = _UNDERPROMOTIONS[way // 3] if way < 9 else "q" * bool(promotes)
        return f"{square(start)}{square(int(targets[start, way]))}{piece}"

    return [name(action) for action in actions]
