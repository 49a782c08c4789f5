"""Whole training commands: what they learn, say and record."""

import json
import time

import jax
import psutil
import pytest

import paxzero
from benchmarks.judges.brute_force import SMALL_GAMES, solve
from benchmarks.small_games import count_mistakes
from helpers import CONNECT_FOUR, CONNECT_TWO, MLP, QUICK, TIC_TAC_TOE, read_metrics, run_python
from paxzero.base.settings import TrainSettings
from paxzero.models.building import build
from paxzero.runs import budget, pace
from paxzero.runs.defaults import resolve_settings
from paxzero.runs.recipe import GameShape, settings_for, size_for
from paxzero.runs.reports import Metrics
from paxzero.runs.run import train


def test_connect_two_is_learned_perfectly_with_no_flags(cli):
    result = cli("train", "--game", CONNECT_TWO)
    assert count_mistakes(CONNECT_TWO, "runs/Connect2Game", 0) == 0
    *log, where, how = result.success().splitlines()
    assert "runs/Connect2Game" in where and f"--game {CONNECT_TWO} --model runs/Connect2Game" in how
    assert "policy loss" in log[-1] and "vs random" in log[-1]
    assert "100%" in result.err and "left" in result.err and "positions/s" in result.err
    assert "\r" not in result.err


@pytest.mark.slow
def test_tic_tac_toe_is_learned_with_no_flags(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    command = ["-m", "paxzero", "train", "--game", TIC_TAC_TOE]
    status, output = run_python(*command, cwd=tmp_path, JAX_DISABLE_MOST_OPTIMIZATIONS="0")
    assert status == 0, output
    assert len(solve(SMALL_GAMES[TIC_TAC_TOE])) == 4520
    assert count_mistakes(TIC_TAC_TOE, "runs/TicTacToeGame", 0) <= 45
    assert count_mistakes(TIC_TAC_TOE, "runs/TicTacToeGame", 32) == 0
    assert read_metrics(tmp_path / "runs/TicTacToeGame")[-1]["score_vs_random"] > 0.85


@pytest.mark.slow
def test_the_textbook_method_learns_too(cli):
    cli("train", "--game", CONNECT_TWO, "--method", "textbook", "--eval-interval", 0).success()
    out = cli("analyze", "runs/Connect2Game", "--num-simulations", 0, "--json").success()
    assert json.loads(out)["action"] in (1, 2) and json.loads(out)["value"] > 0.8


def test_a_run_records_everything(reference_run):
    record = json.loads((reference_run / "run.json").read_text())
    assert (record["format_version"], record["game"], record["agent"]) == (1, CONNECT_TWO, MLP)
    assert record["agent_args"] == {"width": 16, "depth": 1} and record["seed"] == 0
    assert {*record["settings"], *record} >= {*TrainSettings.model_fields, "git_commit"}
    assert record["versions"]["pax3"] == "0.5.9"
    metrics = read_metrics(reference_run)
    assert [(m["iteration"], m["positions"]) for m in metrics] == [(n, 64 * n) for n in range(1, 5)]
    assert [m["score_vs_random"] is not None for m in metrics] == [True, False, False, True]
    assert metrics[-1]["earlier_iteration"] == 2
    assert metrics[-1]["learning_rate"] < record["settings"]["learning_rate"] / 5


def test_another_seed_gives_other_weights(cli, reference_run, tmp_path):
    cli("train", *QUICK, "--num-iterations", 4, "--seed", 1, "--save-path", "other").success()
    name = "model_iteration_1.pkl"
    assert (tmp_path / "other" / name).read_bytes() != (reference_run / name).read_bytes()


class Clock:
    """Stands in for the time module. A quarter of a second passes whenever it is read."""

    def __init__(self, now):
        self.now = now

    def monotonic(self):
        self.now += 0.25
        return self.now


def test_minutes_count_start_up_and_earlier_commands(cli, monkeypatch, tmp_path):
    def train_for(minutes, start_up):
        clock = Clock(paxzero.IMPORTED_AT + start_up)
        monkeypatch.setattr(budget, "time", clock)
        monkeypatch.setattr(pace, "time", clock)
        out = cli("train", *QUICK, "--minutes", minutes, "--save-path", "run").success()
        return out, clock.now - paxzero.IMPORTED_AT, read_metrics(tmp_path / "run")

    _, seconds, metrics = train_for(1, start_up=20)
    assert 55 < seconds < 62 and metrics[0]["seconds"] > 20
    rates = [m["learning_rate"] for m in metrics]
    assert rates[2:] == sorted(rates[2:], reverse=True) and rates[-1] < max(rates) / 4

    out, _, again = train_for(1, start_up=0)
    assert "nothing left to do" in out and again == metrics
    _, seconds, extended = train_for(1.5, start_up=0)
    assert 25 < seconds < 32 and len(extended) > len(metrics)


def test_minutes_too_few_for_start_up_still_leave_a_model(cli, tmp_path):
    cli("train", *QUICK, "--minutes", 0.0001, "--save-path", "run").success()
    assert [m["positions"] for m in read_metrics(tmp_path / "run")] == [32]


def test_a_resnet_trains_on_one_move_with_a_large_batch(cli, tmp_path):
    cli(
        *("train", "--game", CONNECT_FOUR, "--game-args", "num_rows=3,num_cols=5"),
        *("--agent", "agents.resnet.ResNet", "--agent-args", '{"channels": 16, "num_blocks": 1}'),
        *("--num-games", 1, "--moves-per-round", 1, "--rounds-per-iteration", 8),
        *("--batch-size", 512, "--num-iterations", 2, "--eval-interval", 0),
    ).success()
    assert len(read_metrics(tmp_path / "runs/Connect4Game")) == 2
    out = cli("analyze", "runs/Connect4Game", "--num-simulations", 0, "--json").success()
    assert len(json.loads(out)["policy"]) == 5


def test_memory_levels_off(tmp_path):
    resident = []

    def watch(report):
        if isinstance(report, Metrics):
            resident.append(psutil.Process().memory_info().rss)

    settings = TrainSettings(
        game=CONNECT_TWO,
        save_path=str(tmp_path),
        num_iterations=30,
        rounds_per_iteration=1,
        replay_size=100_000,  # 4 MB, so that a copy kept at each iteration would show
        eval_interval=0,
    )
    train(settings, watch, lambda: False, time.monotonic())
    assert len(resident) == 30 and resident[-1] - resident[9] < 30e6


@pytest.mark.parametrize(
    ("given", "inherited", "wanted"),
    [
        ({}, {"minutes": 9, "num_iterations": None}, {"minutes": 9, "num_iterations": None}),
        ({"method": "textbook"}, {"method": "gumbel", "td_lambda": 0.7}, {"td_lambda": 1}),
        ({"method": "textbook"}, {"method": "textbook", "td_lambda": 0.9}, {"td_lambda": 0.9}),
        ({"minutes": 2}, {}, {"minutes": 2, "num_iterations": None}),
        ({"minutes": 2, "num_iterations": 3}, {}, {"minutes": 2, "num_iterations": 3}),
        ({"num_games": 3}, {"num_games": 5, "seed": 7}, {"num_games": 3, "seed": 7}),
        ({"num_iterations": 3}, {"minutes": 9}, {"minutes": None, "num_iterations": 3}),
    ],
)
def test_flags_come_before_the_resumed_run_and_defaults(given, inherited, wanted):
    blueprint, env, agent = build(CONNECT_TWO, {}, None, {})
    settings = resolve_settings(TrainSettings(**given), inherited, blueprint, env, agent)
    assert settings.model_dump(include=set(wanted)) == wanted


@pytest.mark.parametrize(
    ("agent", "loss"), [(None, "cross_entropy"), ("toys.BatchNormAgent", "squared")]
)
def test_a_game_s_value_loss_is_for_its_own_network(agent, loss):
    built = build("games.connect_four.Connect4Game", {}, agent, {})
    settings = resolve_settings(TrainSettings(), {}, *built)
    assert (settings.value_loss, settings.td_lambda) == (loss, 0.9)


@pytest.mark.parametrize(
    ("game", "method", "hindsight"),
    [(CONNECT_FOUR, "gumbel", 0.5), (CONNECT_FOUR, "textbook", 0), (CONNECT_TWO, "gumbel", 0)],
)
def test_hindsight_is_for_the_gumbel_search_in_larger_games(game, method, hindsight):
    settings = resolve_settings(TrainSettings(method=method), {}, *build(game, {}, MLP, {}))
    assert settings.hindsight == hindsight


@pytest.mark.parametrize("num_legal_actions", [5, 20])
def test_a_game_for_two_gets_the_same_settings_with_and_without_a_grid(num_legal_actions):
    shape = GameShape(40, num_legal_actions, has_default_network=True)
    assert settings_for(shape, 3) == settings_for(shape._replace(is_flat=True), 3)


def test_matches_come_less_often_where_games_are_long_and_rules_slow():
    short, long = (GameShape(length, 20, has_default_network=True) for length in (40, 600))
    usual = TrainSettings().eval_interval
    assert settings_for(short, 3)["eval_interval"] == usual
    assert settings_for(long, 3, step_seconds=1e-4)["eval_interval"] > 2 * usual


def test_the_network_grows_with_the_minutes_unless_the_game_is_small_or_its_rules_slow():
    large = GameShape(60, 20, has_default_network=True)
    assert [size_for(large, minutes) for minutes in (None, 10, 100, 1000)] == [1, 1, 3, 5]
    assert size_for(GameShape(7, 5), 1000) == 1
    assert size_for(large, 100, step_seconds=4e-3) == 1


def test_each_step_of_size_about_doubles_the_weights():
    def num_weights(size):
        agent = build("examples.breakthrough.Breakthrough", {}, None, {}, size_of=lambda *_: size)[
            2
        ]
        return sum(leaf.size for leaf in jax.tree.leaves(agent.parameters()))

    assert 3 < num_weights(3) / num_weights(1) < 5
