"""What a game's author may use, and all that the built-in games do use. See docs/kit.md."""

from paxzero.base.errors import UserError, check_range, did_you_mean
from paxzero.kit import bitboards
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
from paxzero.kit.views import View, draw_cells, grid_view, mark_cells, mark_lines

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
    "flood_fill",
    "grid_symmetries",
    "grid_view",
    "has_line",
    "lines",
    "mark_cells",
    "mark_lines",
    "neighbours",
    "shift",
]
