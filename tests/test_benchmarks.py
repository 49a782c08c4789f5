"""The yardsticks themselves."""

from argparse import Namespace

import pytest

from brute_force import SMALL_GAMES, solve
from helpers import CONNECT_TWO, ROOT, TIC_TAC_TOE, save_stand_in
from outside_opponents import ROWS, measure
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.storage.models import open_model
from solved_positions import SolvedPosition, read_positions, write_positions
from strength import mistakes


def test_minimax_finds_the_known_results():
    start = {game: solve(SMALL_GAMES[game])[-1] for game in SMALL_GAMES}
    assert start[TIC_TAC_TOE].scores == dict.fromkeys(range(9), 0)
    assert [start[CONNECT_TWO].is_mistake(cell) for cell in range(4)] == [True, False, False, True]


def test_mistakes_are_counted_by_set():
    # The first player wins at once in column 0, which these made-up outcomes praise or blame.
    positions = [
        SolvedPosition(name, "0 1 0 1 0 2", outcomes)
        for name, outcomes in [
            ("a", "WLLLLLL"),
            ("a", "DWLLLLL"),
            ("b", "LLLLLLx"),
            ("b", "DDLLLLL"),
        ]
    ]
    model = open_model(ROOT / "tests/fixtures/connect_four_v1", ModelOptions())
    assert mistakes(model, positions, 64) == {"all": 25, "a": 50, "b": 0}


def test_a_positions_file_round_trips_and_a_bad_row_is_named(tmp_path):
    path, positions = tmp_path / "solved.tsv", [SolvedPosition("a", "3 3", "LLDWDLx")]
    write_positions(path, positions)
    assert read_positions(path) == positions
    path.write_text(path.read_text() + "\nb\t3\tWW\n")
    with pytest.raises(UserError, match="line 4"):
        read_positions(path)
    path.write_text('My positions\r\n\r\nOutcomes;note;Moves;set;\r\nLLDWDLx;;"3 3";a;\r\n')
    assert read_positions(path) == positions


def test_open_spiel_beats_an_untrained_network_where_turns_and_actions_differ(tmp_path):
    model = save_stand_in(tmp_path / "kalah.pkl", ROWS["kalah"].game)
    options = Namespace(simulations=0, rollouts=300, games=6, match_seed=0)
    result = measure(ROWS["kalah"], model, options)
    assert (result["wins"], result["losses"], result["distinct_games"]) == (0, 6, 6)
