"""Calls the methods of natural rules, and refuses answers that they must not give."""

from typing import Any

from paxzero.base.errors import UserError
from paxzero.game.natural.values import is_number
from paxzero.game.plain_game import PlainGame


def is_natural(game_class: type) -> bool:
    """Does it list moves, and not the numbers of actions?"""
    return defines(game_class, "legal_moves") and not defines(game_class, "legal_actions")


def defines(game_class: type, method: str) -> bool:
    """Has it a method of that name, other than the one that every plain game inherits?"""
    found = getattr(game_class, method, None)
    return callable(found) and found is not getattr(PlainGame, method, None)


def player_of(game: Any, num_players: int) -> int | None:
    """In a game that is over or in the middle of a move, where the rules need not name anyone."""
    try:
        player = game.current_player()
    except Exception:
        return None
    return int(player) if is_number(player) and player in range(num_players) else None


def legal_moves_of(game: Any, num_players: int) -> tuple[int, list[Any]]:
    """The player to move in an unfinished game, and their moves."""
    name, player, moves = type(game).__name__, game.current_player(), game.legal_moves()
    if not (is_number(player) and player in range(num_players)):
        raise UserError(
            f"{name}.current_player must give a number from 0 to {num_players - 1}, not "
            f"{player!r:.60}. num_players sets how many play."
        )
    if not hasattr(moves, "__iter__"):
        raise UserError(f"{name}.legal_moves must give a list of moves, not {moves!r:.60}.")
    if not (moves := list(moves)):
        raise UserError(
            f"{name}.legal_moves is empty, though result is None. Where a player cannot move, end "
            'the game in result, or offer a move such as "pass".'
        )
    return int(player), moves
