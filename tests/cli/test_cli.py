"""Bad input gets one message, before any work."""

import os

import pytest

from helpers import CONNECT_FOUR, CONNECT_TWO, MLP, ROOT, run_python
from paxzero.base.settings import TrainSettings, flag
from paxzero.cli import progress
from paxzero.cli.arguments import parse_arguments
from paxzero.cli.options import AnalyzeOptions
from paxzero.runs.reports import Progress

TRAIN = f"train --game {CONNECT_TWO}"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("trian", "Did you mean train?"),
        ("train", "Name the game"),
        ("train --save-path somewhere/new", "Name the game"),
        ("train --game", "--game needs a value"),
        (f"{TRAIN} --save-path --seed 1", "--save-path needs a value"),
        (f"{TRAIN} --num-iteration 3", "Did you mean --num-iterations?"),
        (f"{TRAIN} --minuts=3", "Did you mean --minutes?"),
        (f"{TRAIN} --nogame", "Unknown flag --nogame"),
        (f"{TRAIN} extra", "Did not expect 'extra'"),
        (f"{TRAIN} -- --interactive", "Did not expect '--'"),
        (f"{TRAIN} - x", "Did not expect '-'"),
        (f"{TRAIN} --num-iterations many", "--num-iterations cannot be 'many'"),
        (f"{TRAIN} --num-iterations three", "--num-iterations cannot be 'three': input should be"),
        (f"{TRAIN} --num-iterations 2.5", "--num-iterations cannot be '2.5'"),
        (f"{TRAIN} --num-iterations 0", "greater than or equal to 1"),
        (f"{TRAIN} --minutes -1", "greater than 0"),
        (f"{TRAIN} --minutes nan", "finite"),
        (f"{TRAIN} --seed true", "--seed cannot be 'true'"),
        (f"{TRAIN} --num-games 1e6 --num-simulations 1e6", "Lower --num-games or --num-simul"),
        (f"{TRAIN} --resume-from gone.pkl", "There is no model at gone.pkl"),
        (f"{TRAIN} --resume-from {ROOT}/README.md", "not a model's pickle"),
        (f"{TRAIN} --save-path {ROOT}/README.md", "Cannot use the run folder"),
        (f"{TRAIN} --game-args size=3", "Connect2Game has no argument size"),
        (f"{TRAIN} --agent-args widht=3", "Did you mean width?"),
        (f"{TRAIN} --agent-args width=wide", "width must be int"),
        (f"{TRAIN} --agent-args width=0", "width must be from 1"),
        (f"{TRAIN} --agent-args 64", "name=value"),
        (f"{TRAIN} --agent-args width=print(1)", "name=value"),
        (f"{TRAIN} --agent {CONNECT_TWO}", "is not an agent"),
        (f"{TRAIN} --agent agents.connect_four_net.ConnectFourNet", "one action for each column"),
        (f"{TRAIN} --agent agents.gomoku_net.GomokuNet", "one action for each cell"),
        (f"{TRAIN} --agent agents.hex_net.HexNet", "the actions of games.hex.HexGame"),
        (f"{TRAIN} --agent agents.othello_net.OthelloNet", "needs Othello's board"),
        (f"{TRAIN} --agent agents.mlp.MLP", f"Did you mean {MLP}?"),
        (f"train --game {CONNECT_FOUR} --game-args num_rows=0", "num_rows must be from 1 to 32"),
        ("train --game games.conect_two.Connect2Game", f"Did you mean {CONNECT_TWO}?"),
        ("train --game games.connect_four.ConnectFourGame", f"Did you mean {CONNECT_FOUR}?"),
        ("train --game connect4game", f"Did you mean {CONNECT_FOUR}?"),
        ("train --game games/connect_four.py", f"Did you mean {CONNECT_FOUR}?"),
        ("train --game zzz.Q", "There is no module zzz"),
        (f"train --game {MLP}", "is not a game"),
        ("train --game games.env.Enviroment", "must define reset, step"),
        ("play --level expert", "'beginner', 'easy'"),
        (f"play --game {CONNECT_TWO}", f"--game {CONNECT_TWO}"),
        ("play --game games.connect_two.Connect2", "Did you mean"),
        ("play --human-first=perhaps", "--human-first cannot be"),
        (f"analyze --game {CONNECT_TWO}", "There is no trained model in runs/Connect2Game"),
        (f"{TRAIN} --save-path gs://bucket/run", "gs://bucket/run is an address"),
        ("analyze s3://bucket/run", "s3://bucket/run is an address"),
        ("export x y.h5", "cannot write .h5 files"),
        ("export x y.PT", "cannot write .PT files"),
        ("analyze nowhere", "There is no model at nowhere"),
        ("analyze .", "holds no model"),
        ("analyze x --num-simulations -1", "greater than or equal to 0"),
        ("analyze x --moves 1 --positions p.txt", "not both"),
        (f"analyze {ROOT}/tests/fixtures/run_v1 --positions p.txt", "Cannot read p.txt"),
        ("export x", "OUT is missing"),
        ("export x y --format torch", "'orbax'"),
        ("export x y --format archive", "OUT must end in .zip or .tar.gz"),
        ("export x y.tar", "OUT must end in .zip or .tar.gz"),
        ("export x y.pbz2 --with-state", "export as orbax or as an archive"),
        ("analyze wandb:name", "wandb:entity/project/name:version"),
        (f"{TRAIN} --init-from a --resume-from b", "not both"),
        (f"{TRAIN} --opponent nobody", "There is no model at nobody"),
        (f"{TRAIN} --opponent {ROOT}/tests/fixtures/export_v1", "not this run's game"),
        (f"{TRAIN} --coordinator 7000", "write HOST:PORT"),
        (f"{TRAIN} --num-processes 2", "also needs --coordinator and --process-id"),
        ("arena", "PLAYERS is missing"),
        ("arena random", "two players or more"),
        ("arena random random", "name the game with --game"),
        ("arena random rollout:many", "rollout:many needs a number of simulations"),
        ("arena random ls", "There is no model at ls"),
        (f"arena random gtp:no-such-engine --game {CONNECT_TWO}", "Cannot start the engine"),
        ("run specs.toml", "Cannot read specs.toml"),
        ("check-specs .", "holds no .json or .toml file"),
        ("report .", "is not a run folder"),
        (f"gtp {ROOT}/tests/fixtures/run_v1", "GTP is for Go"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_trace(cli, command, cause):
    result = cli(*command.split())
    assert cause in result.refusal()
    assert result.out == "" and os.listdir() == []


@pytest.mark.parametrize("text", ["2024_01", "1.10", "run#2", "true", "[a]", "my run", "-"])
def test_text_stays_as_typed(text):
    assert parse_arguments(TrainSettings, (), ["--save-path", text]).save_path == text


@pytest.mark.parametrize(
    "text",
    ['{"a": 1, "b": true, "c": "x"}', "{'a': 1, 'b': True, 'c': 'x'}", "a=1, b=true, c=x"],
)
def test_class_arguments_in_each_spelling(text):
    settings = parse_arguments(TrainSettings, (), ["--game_args", text, "--replay-size=1e5"])
    assert settings.game_args == {"a": 1, "b": True, "c": "x"} and settings.replay_size == 100_000


@pytest.mark.parametrize(
    ("words", "as_json"),
    [("--json m", True), ("m --json", True), ("m --json false", False), ("--model m", False)],
)
def test_a_switch_does_not_swallow_the_model(words, as_json):
    options = parse_arguments(AnalyzeOptions, ("model",), words.split())
    assert (options.model, options.as_json) == ("m", as_json)


def test_help_lists_every_flag_without_loading_jax(tmp_path):
    script = (
        "import sys; from paxzero.cli import main;"
        "main(['--help']); main(['train', '--game', 'x', '--help-all']);"
        "sys.exit('jax' in sys.modules)"
    )
    status, output = run_python("-c", script, cwd=tmp_path)
    assert status == 0 and "analyze" in output and "None" not in output
    assert all(flag(name) in output for name in TrainSettings.model_fields)


def test_the_help_for_training_fits_a_screen_and_shows_no_default_that_a_game_replaces(cli):
    short, whole = (cli("train", word).success() for word in ("--help", "--help-all"))
    assert len(short.splitlines()) <= 35 and "--minutes" in short and "--help-all" in short
    assert "--td-lambda" not in short and "--td-lambda" in whole and "[0.75]" not in whole


def test_the_manual_lists_every_setting():
    manual = (ROOT / "docs/training.md").read_text()
    assert [name for name in TrainSettings.model_fields if f"`{flag(name)}" not in manual] == []


@pytest.mark.parametrize("text", ["16", "16.0", "1.6e1", 16.0])
def test_a_whole_number_may_have_a_decimal_point(text):
    assert TrainSettings.parse({"num_simulations": text}).num_simulations == 16


def test_progress_in_a_pipe_is_plain_lines(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    display = progress.ProgressDisplay()
    for step in range(3):
        display.advance(Progress(step / 2, 100 * step))
    display.close()
    lines = capsys.readouterr().err.split("\n")
    assert [line.partition(":")[0] for line in lines] == ["50% done", "100% done", ""]


@pytest.mark.parametrize(
    ("command", "variable", "value"),
    [
        ("play", "JAX_PLATFORMS", "cpu"),
        ("serve --port 0", "JAX_PLATFORMS", "cpu"),
        ("analyze", "XLA_PYTHON_CLIENT_PREALLOCATE", "false"),
    ],
)
def test_only_training_claims_a_gpu(cli, monkeypatch, command, variable, value):
    monkeypatch.setattr(os, "environ", {})
    cli(*command.split(), "--model", "nowhere").refusal()
    assert os.environ[variable] == value
