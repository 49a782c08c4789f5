"""The yardsticks themselves."""

from argparse import Namespace

import numpy as np
import pyspiel
import pytest

import othello_endgames
import othello_solver
import own_games
import repeats
import time_ratio
from brute_force import SMALL_GAMES, solve
from examples.breakthrough import Breakthrough
from games.connect_four import Connect4Game
from games.othello import OthelloGame
from helpers import CONNECT_TWO, ROOT, TIC_TAC_TOE, save_stand_in, stand_in
from outside_opponents import ROWS, measure
from parts import CHANGES
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.notation.referee import Referee
from paxzero.storage.models import open_model
from paxzero.storage.run_folder import RunFolder
from paxzero.study.playouts import GameRunner
from solved_positions import SolvedPosition, read_positions, write_positions
from strength import mistakes
from training_run import train
from utils import import_class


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
    options = Namespace(simulations=0, levels=[300], games=6, match_seed=0, katago_network=None)
    (result,) = measure(ROWS["kalah"], model, options)
    assert (result["wins"], result["losses"], result["distinct_games"]) == (0, 6, 6)


def best_return(state):
    """Black's, by minimax over OpenSpiel's rules."""
    if state.is_terminal():
        return state.returns()[0]
    choose = min if state.current_player() else max
    return choose(best_return(state.child(action)) for action in state.legal_actions())


def test_the_othello_solver_agrees_with_minimax():
    referee, generator, found = Referee(OthelloGame(), 80), np.random.default_rng(0), []
    states = [pyspiel.load_game("othello").new_initial_state() for _ in range(80)]
    boards = [referee.start] * 80
    for _ in range(54):
        actions = [int(generator.choice(state.legal_actions())) for state in states]
        states = list(map(pyspiel.State.child, states, actions))
        boards = referee.play(boards, actions)
    for state, board in zip(states, boards, strict=True):
        found.append(othello_solver.outcome(*othello_endgames.discs(board)))
        assert found[-1] == best_return(state) * (1 - 2 * board.player)
    assert set(found) == {-1, 0, 1}


def test_muon_trains_in_place_of_soap(tmp_path):
    train(CONNECT_TWO, tmp_path / "run", "--num-iterations", 3, script=CHANGES["muon"].script)
    first, *_, last = RunFolder(tmp_path / "run").read_metrics()
    assert last["value_loss"] < first["value_loss"] / 2


def test_a_repeat_counts_for_the_nearest_place_where_it_was_seen():
    first, second = [[1, 2], [3, None]], [[3, 1], [3, None], [4, 5], [4, 4]]
    found = repeats.shares([first, second])
    assert found == {
        "over": 12.5,
        "same_search": 25,
        "last_search": 12.5,
        "same_round": 25,
        "new": 25,
    }


def test_the_time_ratio_is_where_the_scores_cross_a_half():
    shares = np.array([1, 0.5, 0.25])
    chances = 1 / (1 + np.exp(-0.6 * np.log2(3 * shares)))  # level with a third of the time
    points = np.random.default_rng(0).random((3, 2000)) < chances[:, None]
    found = time_ratio.with_interval(time_ratio.log_ratios(shares, points))
    assert 2.5 < found["low"] < 3 < found["high"] < 3.6


@pytest.mark.parametrize("name", [name for name, row in own_games.ROWS.items() if row.built_in])
def test_an_example_has_the_rules_of_the_built_in_game_that_it_meets(name):
    game, _, built_in = own_games.ROWS[name]
    ours, theirs = (GameRunner(import_class(path)()) for path in (game, built_in))
    games = ours.play_randomly(np.random.default_rng(0))
    again = theirs.play(lambda ply, _: games.actions[ply], len(games.actions))
    np.testing.assert_array_equal(games.reached, again.reached)
    np.testing.assert_array_equal(games.facts.reward, again.facts.reward)
    going = games.reached & ~games.facts.terminated
    np.testing.assert_array_equal(games.facts.legal[going], again.facts.legal[going])


def test_a_match_across_two_classes_of_one_game_is_won_by_the_stronger():
    shipped = open_model(Connect4Game().shipped_model(), ModelOptions())
    result = own_games.match(stand_in(own_games.ROWS["connect_four"].game), shipped, 10, 0)
    assert result["losses"] >= 9 and result["score"] <= 10


def test_breakthrough_agrees_with_open_spiel():
    games = GameRunner(Breakthrough()).play_randomly(np.random.default_rng(0))
    for game in range(30):
        state = pyspiel.load_game("breakthrough(rows=6,columns=6)").new_initial_state()
        for ply in range(games.moved[:, game].sum()):
            names = {state.action_to_string(a)[:4]: a for a in state.legal_actions()}
            legal = {pawn_move(a, ply): a for a in np.flatnonzero(games.facts.legal[ply, game])}
            assert legal.keys() == names.keys()
            state.apply_action(names[pawn_move(games.actions[ply, game], ply)])
        assert state.returns()[ply % 2] == games.facts.reward[ply + 1, game] == 1


def pawn_move(action, ply):
    row, column, way = np.unravel_index(action, (6, 6, 3))
    ends = ((row, column), (row + (-1) ** ply, column + way - 1))
    return "".join(f"{'abcdef'[c]}{6 - r}" for r, c in ends)
