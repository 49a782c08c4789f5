"""Views in the terminal."""

import pytest

from examples.dots_and_boxes import DotsAndBoxes
from examples.hex import Hex
from helpers import play_out
from paxzero import kit
from paxzero.picture.text import as_text, names_by_cells


def test_edges_and_dots_are_drawn_round_their_boxes():
    env, _ = play_out(DotsAndBoxes(), [0, 4, 20, 21, 3])
    assert as_text(env.board_view(3)).splitlines()[:4] == [
        "   a   b   c   d   e",
        " 1 +---+   +   +---+",
        "   | o | .   .   .",
        " 2 +---+   +   +   +",
    ]


def test_rows_of_hexagons_slant():
    env, _ = play_out(Hex(), [0, 8])
    assert [line[:14] for line in as_text(env.board_view(8)).splitlines()[1:3]] == [
        " 1   X   .   .",
        "   2   .  [O] ",
    ]


def test_heights_symbols_and_panels_are_written():
    view = kit.grid_view("squares", ("White", "Black"), [[1, 0, -1]], None)
    view = kit.fill_cells(view, level=[2, 1, 0], symbol=[None, None, "♚"])
    view["panels"] = [
        {"label": "Hand", "items": [{"card": "Tiger"}, {"colour": "red", "count": 2}]}
    ]
    assert as_text(view) == " 2X   1  O♚\nX is White, O is Black.\nHand: Tiger, red x2"


@pytest.mark.parametrize(
    ("moves", "names"),
    [([(0, 1), (2,)], {0: "a2b2", 1: "a1"}), ([(0, 1), (0, 1)], {}), ([(0, "queen")], {})],
)
def test_moves_are_named_by_their_cells_where_those_tell_them_apart(moves, names):
    view = kit.grid_view("discs", "XO", [[0, 0], [0, 0]], None, ((2, 1), "ab"))
    view["targets"] = [kit.move_target(view, i, *clicks) for i, clicks in enumerate(moves)]
    assert names_by_cells(view) == names
