"""Natural rules in the commands and functions."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import natural_games as games
import paxzero
from helpers import MLP, ROOT, SMALL, assert_same_arrays, run_python
from paxzero.game.natural.survey import survey
from paxzero.game.plain import host

TRAIN = ["train", "--agent", MLP, *SMALL, "--eval-interval", 0, "--game"]
STORED = ROOT / "tests/fixtures/natural_v1"
RACE = ["--game", "natural_games.Race"]


def test_a_stored_model_keeps_its_encoding_in_every_command(cli, monkeypatch):
    monkeypatch.setattr(host, "survey", None)
    cli("export", STORED, "race.safetensors", *RACE).success()
    game = games.Race()
    game.places = {"red": 18, "blue": 19}
    assert paxzero.analyze("race.safetensors", game, 32, game=games.Race).action == "walk"
    out = cli(
        "play", STORED, *RACE, "--human-first", "--num-simulations", 4, typed="gamble\n"
    ).success()
    assert "Red rolls" in out


@pytest.mark.slow
def test_a_run_resumes_bit_for_bit(cli):
    train = [*TRAIN, "natural_games.Market", "--num-games", 16, "--num-iterations", 2]
    assert "Read from the rules" in cli(*train, "--save-path", "whole").success()
    shutil.copytree("whole", "cut")
    Path("cut/model_iteration_2.pkl").unlink()
    host.Host._pools.popitem()[1].close()
    assert "whole training state" in cli(*train, "--save-path", "cut").success()
    with np.load("whole/training_state_2.npz") as a, np.load("cut/training_state_2.npz") as b:
        assert_same_arrays(*({n: each[n] for n in each if n != "header"} for each in (a, b)))


def test_a_new_game_passes_its_test_and_overwrites_nothing(cli):
    assert "check-game my_game.MyGame" in cli("new-game", "MyGame").success()
    code = "import test_my_game as t; t.test_three_in_a_row_win(); t.test_random_games_end()"
    assert run_python("-c", code, cwd=Path.cwd()) == (0, "")
    assert "already exists" in cli("new-game", "my-game").refusal()
    assert "would hide" in cli("new-game", "random").refusal()
    assert "cannot name" in cli("new-game", "../2048").refusal()


def test_the_encoding_is_the_same_under_another_hash_seed():
    code = "from paxzero.game.natural.survey import survey; import natural_games as g"
    code += "; print(survey(g.Stacks, {}).to_json())"
    _, theirs = run_python("-c", code, cwd=ROOT / "tests", PYTHONHASHSEED="7")
    assert json.loads(theirs) == json.loads(survey(games.Stacks, {}).to_json())
