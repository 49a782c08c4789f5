"""The yardsticks themselves."""

import json
import re
import shlex
import shutil
from argparse import Namespace

import numpy as np
import pyspiel
import pytest

from benchmarks import against_release, chess_strength
from benchmarks.__main__ import SOURCES, main
from benchmarks.connect_four import mistakes
from benchmarks.judges.brute_force import SMALL_GAMES, solve
from benchmarks.judges.chess_puzzles import read_puzzles, solve_puzzles
from benchmarks.judges.solved_positions import SolvedPosition, read_positions, write_positions
from benchmarks.shared import training
from benchmarks.shared.matches import match
from examples.breakthrough import Breakthrough
from games.connect_four import Connect4Game
from helpers import CONNECT_TWO, ROOT, TIC_TAC_TOE, save_stand_in, stand_in
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.models.loading import open_model
from paxzero.study.playouts import GameRunner
from utils import import_class

COMMANDS = re.findall(
    r"^python -m benchmarks ([a-z].*)", (ROOT / "docs/benchmarks.md").read_text(), re.M
)


def test_the_manual_and_the_list_have_every_benchmark(capsys):
    assert {command.split()[0] for command in COMMANDS} == set(SOURCES)
    assert main([]) == 0 and main(["strenght"]) == 2
    assert "memory            What do ten times" in capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_s_commands_are_understood(command, monkeypatch, capsys):
    name, *flags = shlex.split(command, comments=True)
    benchmark = pytest.importorskip(f"benchmarks.{name}", exc_type=ModuleNotFoundError)
    monkeypatch.setattr(benchmark, "measure", lambda options: [{"left": options.training_flags}])
    assert main([name, *flags]) == 0
    assert capsys.readouterr().out == "left []\n"


def test_a_run_is_used_again_only_if_it_was_finished_with_the_same_flags(
    reference_run, tmp_path, monkeypatch
):
    started = []

    def train(game, folder, *flags, checkout):
        started.append(flags)
        shutil.copytree(reference_run, folder)
        if len(started) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "_train", train)
    options = Namespace(save_path=tmp_path, training_flags=["--seed", "1"])
    with pytest.raises(KeyboardInterrupt):
        training.trained(CONNECT_TWO, 1, options)
    for minutes in (1, 1, 2):
        training.trained(CONNECT_TWO, minutes, options)
    assert started == [("--minutes", minutes, "--seed", "1") for minutes in "112"]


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


def test_open_spiel_beats_an_untrained_network_where_turns_and_actions_differ(tmp_path, capsys):
    model = save_stand_in(tmp_path / "kalah.pkl", "games.kalah.KalahGame")
    flags = "--simulations 0 --levels 300 --match-games 6 --json"
    assert main(["outside_engines", "kalah", "--models", str(model), *flags.split()]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["wins"], result["losses"], result["distinct_games"]) == (0, 6, 6)


def test_a_ladder_s_elo_is_that_of_the_player_whose_games_it_sees():
    levels = np.array([1350, 1600, 1850])
    chances = 1 / (1 + 10 ** ((levels - 1700) / 400))
    points = np.random.default_rng(0).random((3, 500, 2)) < chances[:, None, None]
    found = chess_strength.elo(levels, points)
    assert 1660 < found["elo_low"] < 1700 < found["elo_high"] < 1740
    assert chess_strength.elo([1350], np.zeros((1, 50, 2)))["elo"] is None


@pytest.mark.slow
def test_a_puzzle_is_solved_by_all_of_its_moves_or_by_any_mate(tmp_path):
    rows = [
        "Rating,FEN,Moves",
        "400,6k1/p4ppp/8/8/8/8/8/1R1R2K1 b - - 0 1,a7a6 b1b8",
        "400,6k1/p4ppp/8/8/8/8/8/1R1R2K1 b - - 0 1,a7a6 d1d8",
        "900,k7/8/8/8/8/2r5/6PP/R6K b - - 0 1,c3a3 a1a3 a8b7 h2h3 b7b6 a3a8",
    ]
    (tmp_path / "puzzles.csv").write_text("\n".join(rows))
    puzzles = read_puzzles(tmp_path / "puzzles.csv")
    solved = solve_puzzles(stand_in("games.chess.ChessGame"), puzzles, 100)
    assert solved.tolist() == [True, True, False]


@pytest.mark.parametrize(("game", "built_in"), against_release.BUILT_IN.items())
def test_an_example_has_the_rules_of_the_built_in_game_that_it_meets(game, built_in):
    ours, theirs = (GameRunner(import_class(path)()) for path in (game, built_in))
    games = ours.play_randomly(np.random.default_rng(0))
    again = theirs.play(lambda ply, _: games.actions[ply], len(games.actions))
    np.testing.assert_array_equal(games.reached, again.reached)
    np.testing.assert_array_equal(games.facts.reward, again.facts.reward)
    going = games.reached & ~games.facts.terminated
    np.testing.assert_array_equal(games.facts.legal[going], again.facts.legal[going])


def test_a_match_across_two_classes_of_one_game_is_won_by_the_stronger():
    shipped = open_model(Connect4Game().shipped_model(), ModelOptions())
    result = match(stand_in("examples.connect_four.ConnectFour"), shipped, 10, 0)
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
