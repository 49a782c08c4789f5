"""Specs, sweeps and reports."""

import json
import re
from pathlib import Path

import psutil
import pytest

from helpers import CONNECT_FOUR, CONNECT_TWO, ROOT, read_metrics, save_stand_in, start_python
from paxzero.experiments import sweeps
from paxzero.experiments.specs import read_spec
from paxzero.storage.run_folder import RunFolder

QUICK = {
    "game": CONNECT_TWO,
    "agent_args": {"width": 16, "depth": 1},
    "num_games": 8,
    "moves_per_round": 4,
    "rounds_per_iteration": 2,
    "replay_size": 96,
    "batch_size": 32,
    "num_simulations": 4,
}


def write_spec(**values):
    Path("specs.json").write_text(json.dumps({"mine": QUICK | values, "other": {}}))
    return Path("specs.json")


def test_the_shipped_specs_pass(cli):
    assert cli("check-specs", ROOT / "specs").success().count("ok  ") == 3


def test_json_and_toml_expand_alike(cli):
    sweep = {"learning_rate": [0.1, 0.2], "agent_args.width": [4, 8, 9]}
    Path("a.json").write_text(json.dumps({"s": {"game": "g.G", "seeds": [3, 1], "sweep": sweep}}))
    Path("B.TOML").write_bytes(
        b'\xef\xbb\xbf[s]\r\nGame = "g.G"\r\nseeds = [3, 1]\r\n\r\n[s.sweep]\r\n'
        b"learning-rate = [0.1, 0.2]\r\nagent_args.width = [4, 8, 9]\r\n"
    )
    spec = read_spec(Path("a.json"), "s")
    assert spec.trials == read_spec(Path("B.TOML"), None).trials
    runs = sweeps.plan_runs(spec, Path("out"), "train")
    assert len({run.folder.path for run in runs}) == 12
    assert str(runs[-1].folder.path) == "out/learning_rate=0.2,agent_args.width=9,seed=1"
    assert runs[-1].settings.agent_args == {"width": 9}
    brief = sweeps.plan_runs(spec, Path("out"), "dev")
    assert len(brief) == 6 and {(r.settings.minutes, r.folder.path.parts[1]) for r in brief} == {
        (1, "dev")
    }


def test_values_cannot_lead_out_of_the_folder_or_share_one(cli):
    spec = read_spec(write_spec(sweep={"opponent": ["../../a", ".._.._a", "x" * 300]}), "mine")
    folders = {run.folder.path for run in sweeps.plan_runs(spec, Path("out"), "train")}
    assert len(folders) == 3 and all(f.parent == Path("out") and len(f.name) < 200 for f in folders)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"num_simulation": 3}, "Unknown key num_simulation. Did you mean num_simulations?"),
        ({"sweeps": {}}, "Did you mean sweep?"),
        ({"sweep": {"learning_rat": [1]}}, "Did you mean learning_rate?"),
        ({"sweep": {"minutes": [1, -1]}}, "minutes cannot be -1"),
        ({"sweep": {"minutes": 1}}, "sweep.minutes must be a list"),
        ({"sweep": {"seed": [1]}}, "Use the key seeds"),
        ({"seeds": [1, 1.0]}, "seeds has a value twice"),
        ({"num_iterations": True}, "num_iterations cannot be True"),
        ({"num-games": 4}, "num_games is there twice"),
        (
            {"sweep": {k: list(range(1, 99)) for k in ("minutes", "num_games", "batch_size")}},
            "10,000",
        ),
        ({"sweep": {"agent_args.widht": [1]}}, "agent_args: ResidualMLP has no argument widht"),
        ({"game": "games.connect_two.Connect2"}, f"Did you mean {CONNECT_TWO}?"),
    ],
)
def test_an_error_names_the_file_the_spec_and_the_key(cli, values, cause):
    result = cli("check-specs", write_spec(**values))
    mine, other = result.out.splitlines()
    assert mine.startswith("FAILED  specs.json, spec mine: ") and cause in mine
    assert "game is missing" in other and "2 marked" in result.refusal()


def test_a_bad_file_or_name_is_explained(cli):
    assert "It has: mine, other" in cli("run", write_spec(), "mien").refusal()
    for text, cause in (('{"a": {},\n}', "line 2"), ('{"game": "x"}', "each under its name")):
        Path("specs.json").write_text(text)
        assert cause in cli("run", "specs.json", "a").refusal()


@pytest.mark.slow
def test_a_sweep_survives_a_kill_and_a_failed_run_and_is_ranked(cli, tmp_path):
    write_spec(num_iterations=60, sweep={"learning_rate": [0.01, 1e30, 1e-9]})
    command = ["run", "specs.json", "mine", "--jobs", 2, "--num-simulations", 0]
    first = RunFolder("runs/mine/learning_rate=0.01,seed=0")
    on_absent_gpus = ["-m", "paxzero", *command, "--gpus", "5,7"]
    with start_python(*on_absent_gpus, cwd=tmp_path, JAX_PLATFORMS="cpu") as process:
        assert "is training" in process.stdout.readline() and process.stdout.readline()
        workers = psutil.Process(process.pid).children()
        assert sorted(worker.environ()["CUDA_VISIBLE_DEVICES"] for worker in workers) == ["5", "7"]
        while not first.iterations():
            assert not psutil.wait_procs([psutil.Process(process.pid)], 0.05)[0]
        process.kill()
    _, alive = psutil.wait_procs(workers, 5)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    assert first.iterations()[-1] < 60

    result = cli(*command)
    assert "1 of 3 runs" in result.refusal() and "The loss became non-finite" in result.err
    assert [m["iteration"] for m in read_metrics(first.path)] == list(range(1, 61))
    assert "whole training state" in (first.path / "train.log").read_text()
    assert len(re.findall(r"learning_rate=\S+ +[+-]\d+ +[+-]\d+ to", result.out)) == 2

    write_spec(num_iterations=60, sweep={"learning_rate": [0.01]})
    assert "was finished already" in cli(*command).err
    write_spec(num_iterations=60, batch_size=64, sweep={"learning_rate": [0.01]})
    assert "trained with batch_size 32, and the spec now says 64" in cli(*command).err


def test_eval_ranks_trials_with_the_spread_over_seeds(cli):
    four = "games.connect_four.Connect4Game"
    Path("s.toml").write_text(f'[s]\ngame = "{four}"\nseeds = [0, 1]\nsweep.minutes = [1, 10]')
    for seed in (0, 1):
        for minutes, model in (
            (1, "tests/fixtures/connect_four_v1"),
            (10, "games/_connect_four.safetensors"),
        ):
            cli(
                "export",
                ROOT / model,
                f"runs/s/minutes={minutes},seed={seed}/model_iteration_1.pkl",
            ).success()
    out = cli(
        "run", "s.toml", "--mode", "eval", "--num-simulations", 0, "--num-games", 20, "--json"
    )
    strong, weak = json.loads(out.success())["trials"]
    assert strong["trial"] == "minutes=10" and strong["elo_low"] > weak["elo_high"]
    assert list(strong["by_seed"]) == ["0", "1"] and strong["deviation"] < 50


@pytest.mark.slow
def test_a_smoke_test_trains_one_run_apart_from_the_real_ones(cli):
    assert (
        "trains"
        in cli("run", write_spec(minutes=99, seeds=[4, 5]), "mine", "--mode", "test").success()
    )
    assert [str(p) for p in Path("runs").rglob("*.pkl")] == [
        "runs/mine/test/seed=4/model_iteration_1.pkl"
    ]


def test_variants_of_a_game_are_not_ranked_against_each_other(cli):
    spec = f'[s]\ngame = "{CONNECT_FOUR}"\nsweep.game_args.num_cols = [4, 5]'
    Path("s.toml").write_text(spec)
    for columns in (4, 5):
        (folder := Path(f"runs/s/game_args.num_cols={columns},seed=0")).mkdir(parents=True)
        save_stand_in(folder / "model_iteration_1.pkl", CONNECT_FOUR, num_cols=columns)
    flags = ["--mode", "eval", "--num-simulations", 0, "--num-games", 4]
    out = cli("run", "s.toml", *flags).success()
    assert out.count("(random moves)") == 2 and "do not rank the games" in out
