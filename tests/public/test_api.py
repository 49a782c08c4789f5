"""The Python functions, and positions as JSON."""

import json
import re
from pathlib import Path

import jax
import numpy as np
import pytest

import paxzero
from games.connect_four import Connect4Game
from games.connect_two import Connect2Game
from helpers import CONNECT_FOUR, ROOT, assert_same_arrays, play_out, stand_in
from paxzero.base.errors import UserError
from utils import env_step, import_class


def test_the_manual_s_example_runs(cli, capsys):
    (example,) = re.findall(
        r"```python\n(import paxzero\n.*?)```", (ROOT / "docs/python.md").read_text(), re.S
    )
    exec(example, names := {})
    assert names["analysis"].move == "2" and names["action"] in (1, 2)
    assert capsys.readouterr() == ("", "")
    with pytest.raises(UserError, match="Did you mean minutes"):
        paxzero.train(CONNECT_FOUR, minuts=1)


def test_with_progress_a_run_s_notes_are_shown(run, capsys):
    paxzero.train(save_path=run, progress=True)
    assert "nothing left to do" in capsys.readouterr().out


@pytest.mark.parametrize("weight", [1, 1e30])
def test_a_policy_always_gives_a_legal_action(weight):
    model = stand_in(CONNECT_FOUR)
    policy = paxzero.load_policy(
        model._replace(agent=jax.tree.map(lambda w: weight * w, model.agent))
    )
    generator, env = np.random.default_rng(0), Connect4Game()
    for moves in ([0] * 6 + [1] * 6 + [2] * 6, [6] * 6 + [5] * 6 + [4] * 6):
        env, _ = play_out(Connect4Game(), moves)
        while not env.is_terminated():
            action = policy(env.canonical_observation(), env, generator)
            assert type(action) is int and not env.invalid_actions()[action]
            env, _ = env_step(env, action)
    with pytest.raises(UserError, match="game is over"):
        policy(None, env, None)
    with pytest.raises(UserError, match="not one game of"):
        policy(None, Connect2Game(), None)


@pytest.mark.parametrize(
    ("game", "arguments", "moves", "actions"),
    [
        (CONNECT_FOUR, {"num_rows": 3, "num_cols": 5}, "start", []),
        ("games.kalah.KalahGame", {}, [2, "5", 0], [2, 5, 0]),
        ("games.go.Go5x5", {}, "c3 pass A5", [12, 25, 0]),
    ],
)
def test_a_position_comes_back_as_it_was(tmp_path, game, arguments, moves, actions):
    paxzero.save_position(tmp_path / "p.json", game, moves, arguments)
    env, names = paxzero.load_position(tmp_path / "p.json")
    assert_same_arrays(env, play_out(import_class(game)(**arguments), actions)[0])
    assert list(map(env.parse_action, names)) == actions


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda p: p["state"].update(player=0), "player is 0, but the moves lead to 1"),
        (lambda p: p["state"].pop("stones"), "stones is missing"),
        (lambda p: p["state"].update(score=1), "score is no part of this game's state"),
        (lambda p: p["moves"].append("0"), "is not consistent"),
        (lambda p: p["moves"].append(7), "move 4: '@7' is not a move"),
        (lambda p: p.update(game_args={"num_rows": 5}), "is a position of"),
        (lambda p: p.update(game="os.system"), "is a position of os.system"),
        (lambda p: p.update(format_version=3), "newer format 3"),
        (lambda p: p.update(mooves=p.pop("moves")), "mooves"),
    ],
)
def test_what_is_not_consistent_is_named(cli, change, cause):
    position = json.loads((ROOT / "tests/fixtures/position_v1.json").read_text())
    change(position)
    Path("p.json").write_text(json.dumps(position))
    model = ROOT / "tests/fixtures/connect_four_v1"
    assert cause in cli("analyze", model, "--positions", "p.json").refusal()
    with pytest.raises(UserError):
        paxzero.load_position("p.json")


def test_a_saved_or_typed_position_is_analysed_as_its_moves_are(cli, reference_run):
    command = ["analyze", reference_run, "--num-simulations", 32, "--json"]
    wanted = cli(*command, "--moves", "1 0", "--save", "saved.json").success()
    assert "--force" in cli(*command, "--save", "saved.json").refusal()
    typed = '\ufeff{"game": "games.connect_two.Connect2Game",\r\n"moves": [1, "0"]}'
    Path("TYPED.JSON").write_text(typed, encoding="utf-8")
    for name in ("saved.json", "TYPED.JSON"):
        assert cli(*command, "--positions", name).success() == wanted
