"""Games that were written for other projects."""

import json
import pickle
import random

import jax
import numpy as np
import pyspiel
import pytest

from agents.mlp import ResidualMLP
from helpers import MLP, NIM, SMALL, play_out, run_python
from paxzero.base.game import has_hook
from paxzero.storage.blueprint import checked_game

GENERAL, OPEN_SPIEL = "plain_games.GeneralTicTacToe", "games.open_spiel_adapter.OpenSpielGame"


@pytest.mark.parametrize(
    ("moves", "reward"), [("3 0 4 1 5", 1), ("0 3 1 4 8 5", 1), ("0 1 2 4 3 5 7 6 8", 0)]
)
def test_alpha_zero_general_s_results_are_read_rightly(moves, reward):
    env, rewards = play_out(checked_game(GENERAL, {"n": 3})[1], map(int, moves.split()))
    assert env.is_terminated() and rewards[-1] == reward and not any(rewards[:-1])
    assert has_hook(env, "symmetries")


def test_a_game_in_alpha_zero_general_s_style_trains_and_is_drawn(cli):
    game = ["--game", GENERAL, "--game-args", "n=3"]
    assert "needs a value for n" in cli("train", *game[:2]).refusal()
    flags = ["--agent", MLP, *SMALL, "--num-iterations", 1, "--eval-interval", 0]
    assert "Warning, on" not in cli("train", *game, *flags).success()
    out = cli("analyze", *game, "--moves", "0 4 1", "--num-simulations", 200).success()
    assert out.startswith("XX./.O./...\n") and "best move 2" in out


@pytest.mark.parametrize("name", ["breakthrough(rows=6,columns=5)", "mancala", "dots_and_boxes"])
def test_open_spiel_s_games_come_through_whole(name):
    _, env = checked_game(OPEN_SPIEL, {"name": name})
    state, dice = pyspiel.load_game(name).new_initial_state(), random.Random(0)
    while not state.is_terminal():
        mover, action = state.current_player(), dice.choice(state.legal_actions())
        assert np.flatnonzero(~env.invalid_actions()).tolist() == state.legal_actions()
        assert env.canonical_observation().ravel().tolist() == state.observation_tensor()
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
