"""What a release wrote must open in every later one. Add a fixture for each new version."""

import json
import shutil

import jax
import numpy as np
import pytest

import paxzero
from agents.resnet import ResNet
from games.tic_tac_toe import TicTacToeGame
from helpers import ROOT, TIC_TAC_TOE, read_metrics, run_python
from paxzero.base.settings import ModelOptions
from paxzero.game.positions import start_positions
from paxzero.models.building import DEFAULT_AGENT, build
from paxzero.models.stored_networks import agent_of_bare_weights
from paxzero.storage import files
from paxzero.storage.records import SpecRecord
from paxzero.storage.run_folder import RunFolder
from paxzero.training.state import migrated
from utils import env_step, import_class, save_model

FIXTURES = ROOT / "tests/fixtures"
# What each model answered when it was written; between them they cover every built-in network.
ANSWERS = json.loads((FIXTURES / "answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
def test_a_stored_model_gives_the_same_answer(cli, name):
    flags = ["--moves", ANSWERS[name]["moves"], "--num-simulations", 0, "--json"]
    flags += ["--game", ANSWERS[name]["game"]] if "game" in ANSWERS[name] else []
    answer = json.loads(cli("analyze", FIXTURES / name, *flags).success())
    for key in ("value", "policy"):
        assert answer[key] == pytest.approx(ANSWERS[name][key], abs=1e-4)


@pytest.mark.parametrize("name", ["run_v1", "small_connect_four_v1"])
def test_a_stored_run_resumes_whole(cli, tmp_path, name):
    shutil.copytree(FIXTURES / name, "run")
    out = cli("train", "--save-path", "run", "--num-iterations", 2).success()
    assert "whole training state" in out and "do not fit" not in out
    assert [m["positions"] for m in read_metrics(tmp_path / "run")] == [128, 256]
    as_it_began = dict(replay_candidates=1, shallow_search=False, branching=0, value_loss="squared")
    as_it_began |= {"varied_openings": False, "hindsight": 0, "sparring": False}
    assert as_it_began.items() <= RunFolder("run").read_record().settings.items()


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("dice_v2", "games.pig.PigGame"),
        ("plain_v2", "examples.plain_connect_four.ConnectFour"),
        ("branching_v3", "examples.connect_four.ConnectFour"),
    ],
)
def test_a_stored_run_with_dice_plain_rules_or_branches_resumes_whole(cli, name, game):
    shutil.copytree(FIXTURES / name, "run")
    out = cli("train", "--game", game, "--save-path", "run", "--num-iterations", 2).success()
    assert "whole training state" in out and "do not fit" not in out and "changes from" not in out
    assert RunFolder("run").read_record().settings["hindsight"] == 0


def test_a_stored_run_with_lists_of_named_moves_resumes_whole(cli):
    shutil.copytree(FIXTURES / "named_moves_v5", "run")
    assert "replay/moves/context/actions" in RunFolder("run").read_state(1).arrays
    out = cli("train", "--save-path", "run", "--num-iterations", 2).success()
    assert "whole training state" in out and "do not fit" not in out and "changes from" not in out
    assert "keeps the size" in cli("train", "--save-path", "run", "--size", 2).refusal()


def test_a_stored_run_for_one_player_gives_its_positions_their_scores_so_far(cli):
    shutil.copytree(FIXTURES / "solo_v3", "run")
    assert RunFolder("run").read_state(1).arrays["games/reward"].all()
    out = cli("train", "--save-path", "run", "--num-iterations", 2).success()
    assert "whole training state" in out and "do not fit" not in out and "changes from" not in out
    arrays = RunFolder("run").read_state(2).arrays
    assert arrays["games/positions/past/totals"].shape[1] == 1


def migrated_and_stored(name):
    """The arrays of a fixture's state, as this release takes them and as they are in the file."""
    model, stored = paxzero.open_model(FIXTURES / name), RunFolder(FIXTURES / name).read_state(1)
    return migrated(stored.arrays, start_positions(model.env, 1)), stored.arrays


def test_a_stored_score_so_far_is_kept():
    now, stored = migrated_and_stored("solo_v3")
    np.testing.assert_array_equal(now["games/positions/past/totals"][:, 0], stored["games/reward"])


@pytest.mark.parametrize("name", ["run_v1", "small_connect_four_v1"])
def test_a_stored_value_goes_to_the_seat_that_was_to_move(name):
    now, stored = migrated_and_stored(name)
    seat, values = now["replay/moves/context/seat"], now["replay/value_target"]
    own = np.take_along_axis(values, seat[..., None].astype(int), -1)[..., 0]
    assert own.any() and not values.sum(-1).any()
    np.testing.assert_array_equal(own, stored["replay/value_target"])
    # A negative carry marked a move after which the turn passed.
    passes = np.array(stored["replay/moves/carry"] < 0)
    passes[stored["replay/num_written"].max() % len(passes) - 1] = False  # the newest row
    assert passes.any() and (seat != np.roll(seat, -1, 0))[passes].all()


def test_a_stored_run_with_novices_and_recent_games_resumes_whole(cli):
    shutil.copytree(FIXTURES / "sparring_v4", "run")
    before = RunFolder("run").read_state(1).arrays
    assert "recent_games/digests" in before and "games/novices/novice" in before
    game = ["--game", "examples.connect_four.ConnectFour"]
    out = cli("train", *game, "--save-path", "run", "--num-iterations", 2).success()
    assert "whole training state" in out and "do not fit" not in out and "changes from" not in out


@pytest.mark.parametrize("name", ["many_actions_v1", "many_actions_v2"])
def test_a_stored_run_of_many_actions_keeps_its_policies(cli, tmp_path, name):
    """Version 1 of the state has a number for each action, and version 2 the likeliest moves."""
    shutil.copytree(FIXTURES / name, "run")
    game = ["--game", "examples.clobber.Clobber"]
    out = cli("train", *game, "--save-path", "run", "--num-iterations", 2).success()
    assert "whole training state" in out and "do not fit" not in out and "changes from" not in out
    before, after = (RunFolder("run").read_state(n).arrays for n in (1, 2))

    def first_row(arrays):
        """A number for each action."""
        row = {name: array[0] for name, array in arrays.items() if name.startswith("replay/moves")}
        policy = row.get("replay/moves/policy", row.get("replay/moves/policy/shares"))
        actions = row.get("replay/moves/context/actions", row.get("replay/moves/policy/actions"))
        if actions is None:
            return policy
        whole = np.zeros((len(policy), before["replay/moves/legal"].shape[-1]))
        np.add.at(whole, (np.arange(len(policy))[:, None], actions), policy)
        return whole

    assert first_row(before).any()
    np.testing.assert_allclose(first_row(before), first_row(after), atol=1e-6)


@pytest.mark.parametrize("name", ["gomoku", "hex", "othello"])
def test_a_bare_pickle_opens_though_its_game_s_default_network_has_changed(tmp_path, name):
    model = paxzero.open_model(FIXTURES / f"{name}_v1.safetensors")
    save_model(model.agent, tmp_path, 1)
    bare = paxzero.open_model(tmp_path, **model.blueprint.model_dump(exclude={"agent"}))
    assert bare.blueprint == model.blueprint


def test_a_retired_network_keeps_its_dotted_path_beside_a_user_s_own_agents(tmp_path):
    (tmp_path / "agents.py").touch()
    script = (
        "import sys, paxzero; model = paxzero.open_model(sys.argv[1]);"
        "from agents.hex_net import HexNet; assert type(model.agent) is HexNet;"
        "print(model.blueprint.agent, sys.modules[HexNet.__module__].__file__)"
    )
    found = run_python("-c", script, FIXTURES / "hex_v1.safetensors", cwd=tmp_path)
    assert found == (0, f"agents.hex_net.HexNet {ROOT / 'agents/retired/hex_net.py'}\n")


def test_a_dropped_setting_is_left_out_of_a_run_s_record_and_of_its_spec(tmp_path):
    run = RunFolder(FIXTURES / "sparring_v4")
    stored = json.loads(run.record_path.read_text())["settings"]
    assert stored.keys() - run.read_record().settings.keys() == {"wandering"}
    (spec := tmp_path / "spec.json").write_text('{"settings": {"wandering": 0.2, "seed": 1}}')
    assert files.read_record(spec, SpecRecord).settings == {"seed": 1}


def test_a_bare_pickle_of_go_s_earlier_network_opens_without_the_new_one_s_arguments(tmp_path):
    save_model(ResNet((7, 7, 16), 50), tmp_path, 1)
    assert isinstance(paxzero.open_model(tmp_path, game="games.go.Go7x7").agent, ResNet)


@pytest.mark.parametrize(("trained_on", "opened_on"), [("cpu", "gpu"), ("gpu", "cpu")])
def test_a_bare_pickle_opens_on_a_machine_with_another_default(
    monkeypatch, tmp_path, trained_on, opened_on
):
    defaults = {
        "cpu": {"agent": DEFAULT_AGENT, "agent_args": {"gated": True, "tower_only": True}},
        "gpu": {"agent": "agents.resnet.ResNet", "agent_args": {"channels": 6, "num_blocks": 1}},
    }
    monkeypatch.setattr(TicTacToeGame, "default_settings", lambda _: defaults[trained_on])
    blueprint, _, agent = build(TIC_TAC_TOE, {}, None, {})
    save_model(agent, tmp_path, 1)
    monkeypatch.setattr(TicTacToeGame, "default_settings", lambda _: defaults[opened_on])
    for named in (None, blueprint.agent):
        assert paxzero.open_model(tmp_path, game=TIC_TAC_TOE, agent=named).blueprint == blueprint


def test_a_bare_pickle_s_empty_layers_do_not_make_its_network_larger():
    weights = {f"blocks/{n}/first/weight": np.zeros(0) for n in range(64)}
    weights["stem/weight"] = np.zeros((0, 1024))
    _, sizes = agent_of_bare_weights(weights, ModelOptions(agent="agents.resnet.ResNet"))
    assert sizes["num_blocks"] == 0


def test_a_released_go_pickle_opens_beside_a_gpu(monkeypatch, tmp_path):
    save_model(ResNet((9, 9, 16), 82), tmp_path, 1)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    assert len(paxzero.open_model(tmp_path, game="games.go.Go9x9").agent.blocks) == 4


def test_a_game_s_new_choice_of_arguments_leaves_its_stored_models_alone(monkeypatch):
    choice = {"agent_args": {"gated": True, "tower_only": True}}
    monkeypatch.setattr("examples.hex.Hex.default_settings", lambda _: choice)
    model = paxzero.open_model(FIXTURES / "game_net_hex_v1.safetensors", game="examples.hex.Hex")
    assert not model.blueprint.agent_args["gated"]


GAMES = ["connect_four.Connect4Game", "go.Go5x5", "gomoku.GomokuGame", "hex.HexGame"]
GAMES += ["kalah.KalahGame", "othello.OthelloGame"]


def in_mid_game(game):
    """The arrays of a game's state after some moves, and its observation, by name."""
    env = import_class(f"games.{game}")()
    look = jax.jit(lambda env: (env.invalid_actions(), env.canonical_observation()))
    for ply in range(14):
        legal = np.flatnonzero(~np.asarray(look(env)[0]))
        env, _ = env_step(env, int(legal[(5 * ply**2 + 1) % len(legal)]))
    arrays = jax.tree.leaves_with_path({"state": env.state_dict(), "observation": look(env)[1]})
    return {game + jax.tree_util.keystr(path): np.asarray(array) for path, array in arrays}


@pytest.mark.parametrize("game", GAMES)
def test_a_game_keeps_the_state_that_runs_store_and_the_observation_that_models_expect(game):
    with np.load(FIXTURES / "games_v1.npz") as file:
        stored = {name: file[name] for name in file if name.startswith(game)}
    now = in_mid_game(game)
    assert now.keys() == stored.keys()
    for name, array in stored.items():
        np.testing.assert_allclose(now[name], array, rtol=0, atol=1e-6, strict=True)


def test_a_stored_export_resumes_whole(cli):
    flags = ["--resume-from", FIXTURES / "steps_v1.tar.gz", "--num-iterations", 2]
    out = cli("train", *flags).success()
    assert "whole training state" in out and "do not fit" not in out


def test_a_sweep_s_run_remembers_a_key_that_its_spec_has_lost(cli, tmp_path):
    folder = shutil.copytree(FIXTURES / "run_v1", tmp_path / "runs/s/seed=0")
    shutil.copy(FIXTURES / "spec_v1.json", folder / "spec.json")
    (tmp_path / "s.toml").write_text('[s]\ngame = "games.connect_two.Connect2Game"')
    assert "trained with gate 0.55, and the spec now says unset" in cli("run", "s.toml").err


def test_a_stored_position_loads():
    env, moves = paxzero.load_position(FIXTURES / "position_v1.json")
    assert moves == ["3", "3", "4"] and env.observation()[-1].tolist() == [0, 0, 0, 1, 1, 0, 0]
