"""Runs that use the default network."""

import json
import pickle
import shutil

import numpy as np
import pytest

import paxzero
from game_nets import BREAKTHROUGH, HEX, TINY
from helpers import SMALL, assert_same_arrays, read_metrics
from paxzero.models.building import DEFAULT_AGENT
from utils import load_model, save_model


@pytest.mark.slow
@pytest.mark.parametrize("game", ["variants.LoudNim", "variants.CountedNim"])
def test_nim_is_learned_from_numbers_in_the_hundreds_and_thousands(cli, game):
    flags = ["--num-iterations", 3, "--eval-interval", 0, "--agent-args", "width=32,depth=1"]
    out = cli("train", "--game", game, *flags, "--save-path", "run").success()
    assert "Found in 1,024 random games" in out and "Play against it" in out
    policy, env = paxzero.load_policy("run", game=game), paxzero.open_model("run", game=game).env
    for stones in (n for n in range(1, 16) if n % 4):
        assert policy(None, env.replace(stones=np.array(stones)), None) + 1 == stones % 4


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (
            ["--game-args", "reward=0"],
            "not clearly better than chance. Nearly every game was drawn",
        ),
        (
            ["--game-args", "stones=500", "--eval-interval", 0, "--skip-check"],
            "No game was played to its end",
        ),
    ],
)
def test_a_run_that_has_not_learned_says_so(cli, flags, cause):
    command = ["train", "--game", "variants.LoudNim", "--agent", "agents.mlp.ResidualMLP", *SMALL]
    for _ in range(2):  # also when there is nothing left to do
        out = cli(*command, *flags, "--num-iterations", 2).success()
        assert cause in out and "Play against it" not in out


def test_a_run_resumes_bit_for_bit_and_its_structure_travels_with_its_weights(
    cli, monkeypatch, tmp_path
):
    sizes = ",".join(f"{name}={size}" for name, size in TINY.items())
    train = ["train", "--game", BREAKTHROUGH, "--agent-args", sizes, *SMALL, "--eval-interval", 0]
    cli(*train, "--num-iterations", 2, "--save-path", "whole").success()
    shutil.copytree("whole", "parts")
    (tmp_path / "parts/model_iteration_2.pkl").unlink()
    for module in ("runs.start", "models.building"):
        monkeypatch.setattr(f"paxzero.{module}.study_game", None)
    assert (
        "whole training state" in cli("train", "--game", BREAKTHROUGH, "--save-path", "parts").out
    )
    whole, parts = (tmp_path / name / "model_iteration_2.pkl" for name in ("whole", "parts"))
    assert whole.read_bytes() == parts.read_bytes() and len(read_metrics(parts.parent)) == 2
    assert (
        json.loads(pickle.loads(whole.read_bytes())["structure"].tobytes())["format_version"] == 2
    )

    model = paxzero.open_model("whole", game=BREAKTHROUGH)
    for name in ("orbax", "m.safetensors"):
        cli("export", "whole", name, "--game", BREAKTHROUGH).success()
        assert_same_arrays(paxzero.open_model(name, game=BREAKTHROUGH).agent, model.agent)
    save_model(model.agent, "bare", 1)
    assert_same_arrays(
        paxzero.open_model("bare", game=BREAKTHROUGH, agent_args=TINY).agent, model.agent
    )
    assert_same_arrays(load_model(BREAKTHROUGH, DEFAULT_AGENT, "whole", 2), model.agent)
    refusal = cli("analyze", "bare", "--game", HEX, "--agent-args", sizes).refusal()
    assert "observation of shape (6, 6), but Hex has an observation of shape (7, 7)" in refusal
