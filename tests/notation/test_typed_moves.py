"""Lines of moves as people and spreadsheets write them."""

import functools

import pytest

from helpers import CONNECT_FOUR
from paxzero.base.errors import UserError
from paxzero.models.building import checked_game
from paxzero.notation.referee import Referee
from paxzero.notation.replay import history_of
from paxzero.notation.written_moves import typed_position, write_moves

OTHELLO = "games.othello.OthelloGame"
BEFORE_A_PASS = "e6 f6 d3 e7 e8 d8 g6 f8"


@functools.cache
def referee(game):
    return Referee(checked_game(game, {})[1], 1)


def read(game, text):
    return " ".join(write_moves(history_of(referee(game), typed_position(text, "line 1"))))


@pytest.mark.parametrize(
    ("game", "text", "moves"),
    [
        (OTHELLO, "f5d6c3", "f5 d6 c3"),
        (OTHELLO, "F5D6 C3", "f5 d6 c3"),
        (OTHELLO, f"{BEFORE_A_PASS} e3", f"{BEFORE_A_PASS} pass e3"),
        (OTHELLO, f"{BEFORE_A_PASS} pass e3", f"{BEFORE_A_PASS} pass e3"),
        (CONNECT_FOUR, "0003", "0 0 0 3"),
        (CONNECT_FOUR, "4457", "3 3 4 6"),
        (CONNECT_FOUR, "3.0,4.00,,", "3 4"),
    ],
)
def test_a_line_is_read_as_it_was_meant(game, text, moves):
    assert read(game, text) == moves


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4453", "`4 4 5 3` if from 0, or `3 3 4 2` if from 1"),
        ("3,,4", "the cell for move 2 is empty"),
        ("3\t3\t\t4", "the cell for move 3 is empty"),
        ("\t3\t4", "the cell for move 1 is empty"),
        ("3 17 4", "'17' is not a move"),
        ("3,0;4,0", "decimal commas"),
        ("3.5", "is not a move"),
    ],
)
def test_an_unclear_line_is_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        read(CONNECT_FOUR, text)
