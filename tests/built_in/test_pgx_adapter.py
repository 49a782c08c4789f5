import json
import sys

import jax
import numpy as np
import pgx
import pyspiel
import pytest

from games import pgx_adapter
from games.pgx_adapter import PgxGame
from helpers import SMALL, read_metrics
from paxzero.game.shapes import check_game
from rules_agreement import PAIRINGS, compare
from utils import env_step

ADAPTER = "games.pgx_adapter.PgxGame"
FIT = ["animal_shogi", "chess", "connect_four", "gardner_chess", "go_9x9", "go_19x19", "hex"]
FIT += ["othello", "shogi", "tic_tac_toe"]


@pytest.mark.parametrize("name", ["tic_tac_toe", "connect_four"])
def test_turns_and_rewards_agree_with_open_spiel(name):
    pairing = PAIRINGS[name]._replace(ours=lambda: PgxGame(name))
    assert compare(pairing, 20)["wins"] > 0


@pytest.mark.parametrize("name", FIT)
def test_every_fit_game_builds_and_draws_its_start(name):
    env = PgxGame(name)
    check_game(env)
    assert "." in env.render() and env.current_player() == 0


@pytest.mark.parametrize(
    "name", sorted({*pgx.available_envs(), "bridge_bidding"} - {*FIT, "2048", "backgammon"})
)
def test_the_others_are_refused_by_name(cli, name):
    message = cli("train", "--game", ADAPTER, "--game-args", json.dumps({"name": name})).refusal()
    assert f"pgx's {name} has" in message


def test_a_misspelled_game_and_a_missing_pgx_are_explained(cli, monkeypatch):
    assert "Did you mean chess?" in cli("check-game", ADAPTER, "--game-args", "name=ches").refusal()
    monkeypatch.setitem(sys.modules, "pgx", None)
    monkeypatch.setattr(pgx_adapter, "_rules", pgx_adapter._rules.__wrapped__)
    assert "pip install pgx" in cli("check-game", ADAPTER).refusal()


def test_chess_notation_and_board_agree_with_open_spiel():
    # Castling on both sides, en passant, an underpromotion and a promotion
    moves = "e2e4 d7d5 e4e5 f7f5 e5f6 b8c6 f6g7 c8e6 g7h8n d8d7 g1f3 e8c8 f1e2 d5d4 e1g1 d4d3"
    moves += " a2a3 d3c2 a3a4 c2b1q"
    env, oracle = PgxGame("chess"), pyspiel.load_game("chess").new_initial_state()
    for move in moves.split():
        legal = np.flatnonzero(~np.asarray(env.invalid_actions())).tolist()
        theirs = {
            pyspiel.chess.action_to_move(action, oracle.board()).to_lan(): action
            for action in oracle.legal_actions()
        }
        assert sorted(env.format_action(action) for action in legal) == sorted(theirs)
        env, _ = env_step(env, env.parse_action(move.upper()))
        oracle.apply_action(theirs[move])
        ranks = str(oracle).split()[0].split("/")
        wanted = ["".join("." * int(c) if c.isdigit() else c for c in rank) for rank in ranks]
        assert ["".join(line.split()[1:]) for line in env.render().splitlines()[:8]] == wanted


@pytest.mark.slow
def test_chess_trains_and_plays(cli, tmp_path):
    flags = ["--game", ADAPTER, "--game-args", "name=chess", "--agent-args", "width=8,depth=0"]
    flags += ["--agent", "agents.mlp.ResidualMLP", "--skip-check"]
    cli("train", *flags, *SMALL, "--eval-interval", 0, "--num-iterations", 2).success()
    assert len(read_metrics(tmp_path / "runs/PgxGame")) == 2
    out = cli("play", "--human-first", "--num-simulations", 0, typed="e2e5\ne2e4\n").success()
    assert "'e2e5' is not a move" in out and "The agent plays" in out and " 4  .  .  .  .  P" in out


def test_the_observation_is_pgx_s_own():
    rules = pgx.make("connect_four")
    env, state = PgxGame("connect_four"), jax.jit(rules.init)(jax.random.key(3))
    for action in (3, 3, 4):
        env, state = env_step(env, action)[0], jax.jit(rules.step)(state, action)
    np.testing.assert_array_equal(env.canonical_observation(), state.observation)
