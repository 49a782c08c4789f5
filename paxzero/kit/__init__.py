"""What a game's author may use, and all that the built-in games do use. See docs/kit.md."""

import importlib
from typing import TYPE_CHECKING, Any

from paxzero.base.errors import UserError, check_range, did_you_mean
from paxzero.kit.views import (
    View,
    draw_cells,
    fill_cells,
    grid_view,
    mark_cells,
    mark_lines,
    move_target,
)

if TYPE_CHECKING:
    from paxzero.kit import bitboards
    from paxzero.kit.board_text import player_by_count, read_board, write_board
    from paxzero.kit.grid_game import MAX_SIDE, GridGame
    from paxzero.kit.grids import (
        EIGHT_NEIGHBOURS,
        FOUR_NEIGHBOURS,
        LINE_DIRECTIONS,
        SIX_NEIGHBOURS,
        Forms,
        flood_fill,
        grid_symmetries,
        has_line,
        lines,
        neighbours,
        shift,
    )
    from paxzero.kit.in_a_row_game import InARowGame
    from paxzero.kit.turn_game import TurnGame
    from paxzero.kit.two_player_game import TwoPlayerGame

__all__ = [
    "EIGHT_NEIGHBOURS",
    "FOUR_NEIGHBOURS",
    "LINE_DIRECTIONS",
    "MAX_SIDE",
    "SIX_NEIGHBOURS",
    "Forms",
    "GridGame",
    "InARowGame",
    "TurnGame",
    "TwoPlayerGame",
    "UserError",
    "View",
    "bitboards",
    "check_range",
    "did_you_mean",
    "draw_cells",
    "fill_cells",
    "flood_fill",
    "grid_symmetries",
    "grid_view",
    "has_line",
    "lines",
    "mark_cells",
    "mark_lines",
    "move_target",
    "neighbours",
    "player_by_count",
    "read_board",
    "shift",
    "write_board",
]
_MODULES_WITH_JAX = (
    "board_text",
    "grids",
    "turn_game",
    "two_player_game",
    "grid_game",
    "in_a_row_game",
)


def __getattr__(name: str) -> Any:
    """JAX is loaded only for the names that need it, so that plain rules can draw without it."""
    if name not in __all__:
        raise AttributeError(f"module 'paxzero.kit' has no attribute {name!r}")
    if name == "bitboards":
        return importlib.import_module("paxzero.kit.bitboards")
    modules = (importlib.import_module(f"paxzero.kit.{module}") for module in _MODULES_WITH_JAX)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
