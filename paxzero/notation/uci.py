"""A game in the words of the Universal Chess Interface, for both ends of that protocol."""

import re

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.notation.referee import Board
from paxzero.notation.standard_rules import standard_rules
from paxzero.notation.written_moves import call_hook

ORTHODOX = "chess"


def speaks_uci(env: Enviroment) -> bool:
    """Does the game write its moves as that protocol does?"""
    return has_hook(env, "format_uci")


def check_speaks_uci(env: Enviroment) -> None:
    """Raises UserError if it does not."""
    if not speaks_uci(env):
        raise UserError(
            f"UCI is for chess and its variants, and this game is {type(env).__name__}. A class of "
            "your own needs a method format_uci, and a parse_action that reads what it writes."
        )


def format_uci(board: Board, action: int) -> str:
    """Such as e2e4."""
    return str(call_hook(board.env, "format_uci", action))


def uci_variant(env: Enviroment) -> str:
    """The game's name as the option UCI_Variant has it, such as losalamos."""
    return re.sub(r"[^a-z0-9]", "", standard_rules(env).name.lower()) or ORTHODOX
