"""Boards that no game draws, and what games say of their positions."""

import functools
import math

import pytest

from helpers import stand_in
from paxzero.analysis.searcher import Searcher
from paxzero.base.errors import UserError
from paxzero.notation.pictures import cell_names, draw_board
from paxzero.notation.written_moves import typed_position
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.levels import Level
from paxzero.play.terminal import _typed_action
from paxzero.play.web.views import describe_game

WALLS = " ".join(f"F{row} G{row}" for row in range(1, 10))


@functools.cache
def searcher(game):
    return Searcher(stand_in(game))


def after(game, moves, human=0):
    playing = GameInProgress(searcher(game), Level(0, math.inf), human)
    playing.set_up(typed_position(moves, "moves"))
    return playing


def test_a_bare_game_gets_a_board_in_which_sides_keep_their_colours():
    history = after("examples.connect_four.ConnectFour", "3 3 4").history
    assert draw_board(history[-1], history[-2]).splitlines()[-3:] == [
        " 2  .  .  .  O  .  .  .",
        " 1  .  .  .  X [X] .  .",
        "X is Red, O is Yellow.",
    ]
    view = describe_game(after("examples.connect_four.ConnectFour", "3 3 4 4 5 5 6"))["view"]
    assert [i for i, cell in enumerate(view["cells"]) if cell["is_marked"]] == [38, 39, 40, 41]


def test_moves_from_cell_to_cell_are_found_for_both_sides():
    game = after("examples.breakthrough.Breakthrough", "")
    for rows in ("54", "23"):
        names = cell_names(game.board)
        assert len(names) == 16 and {name[1::2] for name in names.values()} == {rows}
        game.play(next(iter(names)))


def test_a_typed_cell_is_played_or_the_terminal_says_why_not():
    assert _typed_action(after("examples.hex.Hex", "").board, "B1") == 1
    with pytest.raises(UserError, match=r"only numbers.*format_action.*Legal moves: 0 1"):
        _typed_action(after("variants.CountedNim", "").board, "b1")


def test_go_warns_before_a_pass_and_counts_the_end():
    *_, passing = describe_game(after("games.go.Go9x9", f"{WALLS} C3 A9"))["legal"]
    assert "White would win by" in passing["warning"] and "dead stones" in passing["warning"]
    assert describe_game(after("games.go.Go9x9", WALLS))["legal"][-1]["warning"] is None
    end = describe_game(after("games.go.Go9x9", f"{WALLS} pass pass"))
    assert "9 stones and 45 points" in end["news"] and "Black wins by 19.5" in end["news"]
    assert [cell["territory"] for cell in end["view"]["cells"][:9]] == [0] * 5 + [None] * 2 + [
        1
    ] * 2
