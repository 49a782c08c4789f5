"""Games that were written for other projects."""

import importlib.util
import json
import pickle
import random
import shutil

import jax
import numpy as np
import pyspiel
import pytest

import general_games
import random_start_games
from agents.mlp import ResidualMLP
from games.open_spiel_adapter import OpenSpielGame
from helpers import MLP, NIM, SMALL, play_out, run_python
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import has_hook
from paxzero.game.plain.alpha_zero_general import adapt
from paxzero.models.building import checked_game
from paxzero.storage.state_file import read_state, write_state
from paxzero.study.study import study_game

GENERAL, OPEN_SPIEL = "plain_games.GeneralTicTacToe", "games.open_spiel_adapter.OpenSpielGame"
SEATS = [(1, -1), (0, 1), (1, 2)]


@pytest.mark.parametrize(
    ("moves", "reward"), [("3 0 4 1 5", 1), ("0 3 1 4 8 5", 1), ("0 1 2 4 3 5 7 6 8", 0)]
)
def test_alpha_zero_general_s_results_are_read_rightly(moves, reward):
    env, rewards = play_out(checked_game(GENERAL, {"n": 3})[1], map(int, moves.split()))
    assert env.is_terminated() and rewards[-1] == reward and not any(rewards[:-1])
    assert has_hook(env, "symmetries")


@pytest.mark.slow
def test_a_game_in_alpha_zero_general_s_style_trains_and_is_drawn(cli, tmp_path):
    game = ["--game", GENERAL, "--game-args", "n=3"]
    assert "needs a value for n" in cli("train", *game[:2]).refusal()
    flags = ["--agent", MLP, *SMALL, "--num-iterations", 1, "--eval-interval", 0]
    assert "Warning, on" not in cli("train", *game, *flags).success()
    out = cli("analyze", *game, "--moves", "0 4 1", "--num-simulations", 200).success()
    assert out.startswith("XX./.O./...\n") and "best move 2" in out

    (path,) = tmp_path.rglob("training_state_1.npz")
    state = read_state(path)  # as version 0.2.0 wrote it, with a cap of 32
    lines = {name: a[:, :32] for name, a in state.arrays.items() if name.endswith("/env/actions")}
    write_state(path, state._replace(arrays={**state.arrays, **lines}))
    out = cli("train", *game, *flags[:-4], "--num-iterations", 2, *flags[-2:]).success()
    assert lines and "the whole training state" in out and "do not fit" not in out


def played_beside_its_rules(rules, players, seed):
    """The adapter's result of a random game, with the last board and player by the rules alone."""
    game, dice, board, player = adapt(rules), random.Random(seed), rules.getInitBoard(), players[0]
    while not np.any(rules.getGameEnded(board, player)):
        legal = np.flatnonzero(rules.getValidMoves(board, player)).tolist()
        assert game.result() is None and game.legal_actions() == legal
        assert game.current_player() == players.index(player)
        game.play(action := dice.choice(legal))
        board, player = rules.getNextState(board, player, action)
    return list(game.result()), board, player


def test_the_winner_is_right_where_the_canonical_form_does_not_swap_sides():
    ends = set()
    for seed in range(30):
        result, board, player = played_beside_its_rules(general_games.Siege(), (1, -1), seed)
        assert result == ([1, -1] if board[0] % 2 else [-1, 1])
        ends.add((player, result[0]))
    assert len(ends) == 4


@pytest.mark.parametrize(
    ("rules", "players"),
    [
        *((general_games.Pile(other=players[0] + players[1] - 1), players) for players in SEATS),
        (general_games.PileOfStones(), (1, -1)),
    ],
)
def test_whoever_takes_the_last_stone_wins_in_every_style(rules, players):
    for seed in range(10):
        result, _, loser = played_beside_its_rules(rules, players, seed)
        assert result == [-1 if player == loser else 1 for player in players]


@pytest.mark.parametrize("count", [2, 3])
def test_the_multiplayer_forks_have_a_result_for_each_seat(count):
    for seed in range(10):
        result, board, _ = played_beside_its_rules(general_games.Race(count), range(count), seed)
        assert result == [1 if place >= 6 else -1 for place in board]


@pytest.mark.parametrize("name", ["Race", "PileOfStones", "PileWithFalseSymmetry"])
def test_the_checker_passes_other_styles(cli, name):
    out = cli("check-game", f"general_games.{name}").success()
    assert "passes" in out and "Did you mean" not in out


@pytest.mark.parametrize(
    ("dice", "expected"), [("fair", {3: 1 / 3, 4: 1 / 3, 5: 1 / 3}), ("loaded", {3: 0.75, 4: 0.25})]
)
def test_a_random_start_is_a_move_of_chance(dice, expected):
    before, start, found = random.getstate(), adapt(random_start_games.RandomPile(dice)), {}
    for outcome, chance in enumerate(start.chance_probabilities()):
        (game := start.copy()).play(outcome)
        assert not any(game.chance_probabilities())
        found[len(game.legal_actions())] = chance
    assert found == pytest.approx(expected, abs=0.04 if dice == "loaded" else 1e-9)
    assert random.getstate() == before


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        (
            "random_start_games.RandomPile",
            {"dice": "many"},
            "getInitBoard draws from more than 64 starts",
        ),
        (
            "random_start_games.RandomPile",
            {"dice": "own"},
            "getInitBoard .* a generator of its own",
        ),
        ("general_games.SiegeThatNamesNoWinner", {}, "getGameEnded ignores its player"),
        ("general_games.Pile", {"other": 7}, "getNextState gives 7 as the next player"),
    ],
)
def test_a_game_with_no_right_reading_is_refused_with_the_cause(name, arguments, cause):
    with pytest.raises(UserError, match=cause):
        checked_game(name, arguments)


def test_a_game_may_last_far_longer_than_random_ones():
    env, rewards = play_out(checked_game("general_games.Pile", {"size": 65})[1], [0] * 65)
    assert env.is_terminated() and rewards[-1] == 1


@pytest.mark.parametrize(
    "name",
    [
        *("hex(board_size=3,swap=true)", "cursor_go(board_size=2,max_cursor_moves=1)"),
        *("chinese_checkers", "2048(max_tile=16)", "2048(max_tile=24)", "maedn(players=4)"),
        *("cliff_walking(horizon=5)", "pig(players=3,winscore=9)", "python_tic_tac_toe"),
    ],
)
def test_open_spiel_s_own_games_stay_within_the_cap_and_the_range(name):
    game, dice = OpenSpielGame(name), random.Random(1)
    lowest, highest = game.return_range()
    for _ in range(20):
        state = pyspiel.load_game(name).new_initial_state()
        while not state.is_terminal():
            state.apply_action(dice.choice(state.legal_actions()))
        assert len(state.history()) <= game.max_num_steps()
        assert lowest <= min(state.returns()) <= max(state.returns()) <= highest


def test_a_copy_of_a_state_in_python_keeps_its_game():
    game = OpenSpielGame("python_hangman")
    game.play(0)
    np.testing.assert_array_equal(game.copy().observation(), game.observation())


def test_two_players_of_maedn_only_win_or_lose():
    assert OpenSpielGame("maedn").return_range() == (-1, 1)


@pytest.mark.parametrize(
    "name", ["hex({})", "hex({},plain_obs_tensor=true)", "misere(game=hex({}))"]
)
@pytest.mark.parametrize(("rows", "columns"), [(3, 5), (5, 3)])
def test_hex_with_unequal_sides_has_its_true_board(name, rows, columns):
    game = OpenSpielGame(name.format(f"num_rows={rows},num_cols={columns}"))
    for action in random.Random(0).sample(range(15), 4):
        game.play(action)
    picture = np.array([line.split() for line in game.render().splitlines()])
    planes = game.observation()[:-1]
    black, empty = (planes[0], planes[2]) if "plain" in name else (planes[5:].sum(0), planes[4])
    np.testing.assert_array_equal(black, np.isin(picture, list("xyz")))
    np.testing.assert_array_equal(empty, picture == ".")


def test_the_observation_tells_three_seats_apart():
    game, marks = OpenSpielGame("pig(players=3)"), []
    for _ in range(3):
        marks.append(game.observation()[1:].mean((1, 2)).tolist())
        game.play(game.parse_action("stop"))
    assert marks == [[0, 0], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"name": "go", "board_size": 5.0, "komi": 7}, {"board_size": 5, "komi": 7}),
        ({"name": "Go(board_size=5, komi=7)"}, {"board_size": 5, "komi": 7}),
        ({"name": 2048, "max_tile": 16}, {"max_tile": 16}),
        ({"name": "nim", "pile_sizes": 5, "is_misere": 0}, {"pile_sizes": "5", "is_misere": False}),
        ({"name": "maedn(twoPlayersOpposite=False)"}, {"twoPlayersOpposite": False}),
    ],
)
def test_arguments_get_the_types_that_open_spiel_wants(arguments, expected):
    game = checked_game(OPEN_SPIEL, arguments)[1].plain_game().game
    assert game.get_parameters().items() >= expected.items()


def test_open_spiel_s_warning_is_given_once(capfd):
    with pytest.warns(UserWarning, match="known issues") as given:
        env = checked_game(OPEN_SPIEL, {"name": "quoridor(board_size=3)"})[1]
    game = env.plain_game()
    game.play(game.legal_actions()[0])
    assert pickle.loads(pickle.dumps(game)).render() == game.render()
    assert len(given) == 1 and "known issues" not in capfd.readouterr().err


def test_a_run_from_before_the_seat_was_shown_keeps_its_observation(cli, tmp_path):
    game = ["--game", OPEN_SPIEL, "--game-args"]
    flags = ["--agent", MLP, *SMALL, "--eval-interval", 0, "--skip-check", "--save-path", "run"]
    cli("train", *game, "name=nim,adapter_version=1", *flags, "--num-iterations", 1).success()
    record = json.loads((tmp_path / "run/run.json").read_text())
    del record["game_args"]["adapter_version"]
    record["rules_fingerprint"] = "32:62ddeb7694d28655b2bc28e82b37636f"  # as version 0.2.0 gave it
    (tmp_path / "run/run.json").write_text(json.dumps(record))
    out = cli("train", *game, "name=nim", *flags, "--num-iterations", 2).success()
    assert "the whole training state" in out and "changes" not in out
    cli("arena", "run", "random", *game, "name=nim", "--num-games", 2).success()


@pytest.mark.parametrize("name", ["breakthrough(rows=6,columns=5)", "mancala", "dots_and_boxes"])
def test_open_spiel_s_games_come_through_whole(name):
    _, env = checked_game(OPEN_SPIEL, {"name": name})
    state, dice = pyspiel.load_game(name).new_initial_state(), random.Random(0)
    while not state.is_terminal():
        mover, action = state.current_player(), dice.choice(state.legal_actions())
        assert np.flatnonzero(~env.invalid_actions()).tolist() == state.legal_actions()
        tensor, seen = state.observation_tensor(), env.canonical_observation().ravel().tolist()
        assert seen[: len(tensor)] == tensor and set(seen[len(tensor) :]) == {mover}
        assert env.current_player() == mover
        assert env.parse_action(env.format_action(action)) == action
        state.apply_action(action)
        env, (reward,) = play_out(env, [action])
    assert env.is_terminated() and reward == state.returns()[mover]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("name=kuhn_poker", "has hidden information"),
        ("name=matrix_rps", "move at the same time"),
        ("name=breakthru", "Did you mean breakthrough?"),
        ("name=breakthrough,row=6", "has no parameter row"),
        ("name=hex(board_size=5,colour=1)", "cannot make hex(board_size=5,colour=1)"),
    ],
)
def test_another_kind_of_open_spiel_game_is_refused_with_the_reason(cli, arguments, cause):
    assert cause in cli("check-game", OPEN_SPIEL, "--game-args", arguments).refusal()


def test_the_plane_for_the_seat_is_not_taken_for_stones():
    name = "connect_four(rows=4,columns=5)"
    found = study_game(checked_game(OPEN_SPIEL, {"name": name})[1]).structure
    assert found.stones == (0, 1) and found.action_cells.drops and found.lines.length == 4


@pytest.mark.parametrize(
    ("game", "arguments"), [("spiel_games.Climb", {}), (OPEN_SPIEL, {"name": "climb"})]
)
def test_a_user_s_game_in_python_runs_in_workers_too(game, arguments, monkeypatch, tmp_path):
    importlib.import_module("spiel_games")
    monkeypatch.chdir(tmp_path)
    _, env = checked_game(game, {"top": 7, **arguments})
    assert env.return_range() == (-2, 2)
    lines = np.array([[0, 0, 0, 0, 0, 0, 1]] * 16, np.int8)
    assert env.host.describe(np.zeros(16, int), lines)["results"].tolist() == [[2, -2]] * 16


def test_a_game_that_a_local_file_registers_is_found_by_name(tmp_path):
    shutil.copy(importlib.util.find_spec("spiel_games").origin, tmp_path / "mine.py")
    script = "from games.open_spiel_adapter import OpenSpielGame as G; print(G('climb').render())"
    assert run_python("-c", script, cwd=tmp_path) == (0, "6 to go\n")


def test_a_project_in_a0_jax_s_style_opens_its_own_checkpoint(tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "games/__init__.py").touch()
    (tmp_path / "games/env.py").write_text("import pax\nclass Enviroment(pax.Module): ...")
    (tmp_path / "games/nim.py").write_text("from utils import THEIRS\n" + NIM)
    (tmp_path / "utils.py").write_text("THEIRS = 1")
    agent = ResidualMLP((15,), 3)
    saved = {"agent": agent.state_dict(), "optim": {"count": np.int32(4)}, "iter": 12}
    (tmp_path / "agent.ckpt").write_bytes(pickle.dumps(jax.device_get(saved)))
    flags = ["--game", "games.nim.Nim", "--agent", MLP, "--num-simulations", 0, "--json"]
    status, output = run_python("-m", "paxzero", "analyze", "agent.ckpt", *flags, cwd=tmp_path)
    assert status == 0, output
    assert json.loads(output)["value"] == pytest.approx(float(agent(np.ones(15))[1]), abs=1e-5)
