"""Which well-known game a class plays, as it declares for record formats and outside programs."""

from pathlib import Path
from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook

GO, HEX, OTHELLO, CHESS = "Go", "Hex", "Othello", "Chess"


class StandardRules(NamedTuple):
    """The keys that a game's `standard_rules` may give."""

    name: str = ""
    size: int | None = None  # of a square board
    komi: float | None = None


def standard_rules(env: Enviroment) -> StandardRules:
    """With an empty name if the game declares none."""
    declared = env.standard_rules() if has_hook(env, "standard_rules") else {}
    if not isinstance(declared, dict) or declared.keys() - set(StandardRules._fields):
        raise UserError(
            f"{type(env).__name__}.standard_rules must give a dict with some of the keys "
            f"{', '.join(StandardRules._fields)}, not {declared!r:.100}."
        )
    return StandardRules(**declared)


def is_go(env: Enviroment) -> bool:
    """By its own account."""
    return standard_rules(env).name == GO


def rules_for_format(path: Path, env: Enviroment, format_name: str, *names: str) -> StandardRules:
    """Raises UserError unless the game is one of those that the format is used for."""
    rules = standard_rules(env)
    if rules.name not in names or not rules.size:
        raise UserError(
            f"{path}: paxzero reads {format_name} only for {' or '.join(names)}, and this game is "
            f"{type(env).__name__}. If it is the same game, give its name and size in a method "
            "standard_rules. Otherwise write the moves as a line of text."
        )
    return rules


def check_board_size(columns: int, rows: int, rules: StandardRules) -> None:
    """Refuse a record from another board."""
    if (columns, rows) != (rules.size, rules.size):
        raise UserError(
            f"its board is {columns}x{rows}, but the game's is {rules.size}x{rules.size}."
        )
