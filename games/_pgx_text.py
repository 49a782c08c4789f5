"""Boards of pgx's games as text."""

import importlib
import re
from typing import Any

import jax
import numpy as np

# The pieces of the first planes of an observation: the mover's, then as many for the other side
_PIECES = {"animal_shogi": "ceglh"}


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
        board = np.flip(board)
    lines = [" ".join(row) for row in board]
    if name == "animal_shogi":
        # Two planes for each piece that can be held say "at least one" and "two".
        counts = np.asarray(observation)[0, 0, 10:22].reshape(6, 2).sum(1).astype(int)
        held = np.repeat([*sides[player][:3], *sides[1 - player][:3]], counts)
        lines.append(f"In hand: {''.join(sorted(held)) or '-'}")
    return "\n".join(lines)


def _spell_out(row: str) -> str:
    return re.sub(r"\d", lambda digit: "." * int(digit[0]), row)
