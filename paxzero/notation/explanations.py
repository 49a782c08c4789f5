"""What a game says about itself and about a position, through its optional methods."""

import re
from typing import Any

import jax

from paxzero.game.compiled_game import has_hook
from paxzero.notation.referee import Board


def title(board: Board) -> str:
    """Such as "Tic Tac Toe" for the class TicTacToeGame, unless the game gives a name."""
    name = type(board.env).__name__
    words = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", name.removesuffix("Game") or name)
    return str(_ask(board, "title") or words)


def aim(board: Board) -> str:
    """Empty if the game does not say."""
    return str(_ask(board, "aim") or "")


def commentary(board: Board) -> str:
    """Likewise."""
    return str(_ask(board, "commentary", board.last_choice) or "")


def effect(board: Board, action: int) -> str:
    """What a legal action does beyond its name, if the game says."""
    return str(_ask(board, "effect_of", action) or "")


def remarks(board: Board) -> dict[int, str]:
    """By action, where a player is to move."""
    found = None if board.is_over or board.is_chance else _ask(board, "remarks")
    return {int(action): str(text) for action, text in (found or {}).items()}


def own_view(board: Board) -> dict[str, Any] | None:
    """The game's `board_view`, if it has one."""
    return _ask(board, "board_view", board.last_choice)


def _ask(board: Board, hook: str, *arguments: Any) -> Any:
    if not has_hook(board.env, hook):
        return None
    return getattr(jax.device_put(board.env), hook)(*arguments)
