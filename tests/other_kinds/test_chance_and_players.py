"""Dice, solo games and three players, against exact solutions."""

import copy
import functools
import json
import re
from pathlib import Path

import jax
import numpy as np
import pytest

import paxzero
from benchmarks.dice_and_players import judge_pig
from benchmarks.judges import pig_solver
from helpers import MLP, NIM, ROOT, SMALL, read_metrics, save_stand_in, stand_in
from paxzero.arena.seating import seating, tables
from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import even_result, game_type
from paxzero.game.positions import advance, legal_actions, start_positions
from paxzero.models.building import build, checked_game
from paxzero.search.gumbel import GumbelSettings, gumbel_search
from paxzero.study.study import study_game
from paxzero.training import self_play
from plain_games import Relay

PIG, GAMBLE, RELAY = "games.pig.PigGame", "plain_games.Gamble", "plain_games.Relay"
NARROW = ["--agent-args", "width=32,depth=2"]


@pytest.mark.parametrize(("sides", "simulations", "error"), [(2, 8, 1e-3), (600, 400, 2.5)])
def test_the_search_averages_over_few_and_many_outcomes(sides, simulations, error):
    weights = np.arange(1, sides + 1)
    mean = np.average(np.linspace(0, 100, sides), weights=weights)
    model = stand_in(GAMBLE, sides=sides)
    start, drawing = (paxzero.analyze(model, moves, simulations) for moves in ("", "1"))
    assert start.action == 1 and start.ends_within is None and len(start.policy) == 2
    assert drawing.action is None and drawing.value == pytest.approx(mean, abs=error)
    assert paxzero.analyze(model, f"1 @{sides - 1}", simulations).value == 100


def best_results(game):
    if game.result():
        return game.result()
    options = []
    for action in game.legal_actions():
        (after := copy.copy(game)).play(action)
        options.append(best_results(after))
    return max(options, key=lambda results: results[game.player])


@pytest.mark.parametrize("moves", ["", "0", "1", "1 0"])
def test_each_of_three_players_goes_for_their_own_result(moves):
    game = Relay()
    for move in moves.split():
        game.play(int(move))
    found = paxzero.analyze(stand_in(RELAY), moves, 200)
    assert found.values == pytest.approx(best_results(game), abs=1e-3)
    assert found.value == found.values[game.player]


def searched_one_move_deep(model, moves):
    def search(agent):
        positions = start_positions(model.env, 1)
        for move in moves:
            positions = advance(positions, np.array([move])).positions
        noise = 0.0 * legal_actions(positions)
        return gumbel_search(agent.eval(), positions, noise, GumbelSettings(4, 4, 50, 1, True))

    return jit(search)(model.agent)


def test_a_shallow_search_averages_over_outcomes():
    model = stand_in(GAMBLE, sides=2)
    value = searched_one_move_deep(model, [1]).value[0] * game_type(model.env).scale
    assert value + even_result(model.env) == pytest.approx(200 / 3, abs=1e-2)


def test_a_shallow_search_finds_the_win_of_the_third_player():
    found = searched_one_move_deep(stand_in(RELAY, stones=4), [0, 0])
    assert found.action[0] == 1 and found.values[0] == pytest.approx([0, -1, 1], abs=1e-2)


@pytest.mark.slow
def test_three_players_are_learned_rated_and_played_from_any_seat(cli):
    cli("train", "--game", RELAY, "--eval-interval", 100, *NARROW).success()
    model = paxzero.open_model("runs/Relay", game=RELAY)
    assert paxzero.analyze(model, "", 0).values == pytest.approx(best_results(Relay()), abs=0.3)
    assert read_metrics(Path("runs/Relay"))[-1]["score_vs_random"] > 0.6
    flags = ["--game", RELAY, "--num-games", 60, "--opening-moves", 0, "--json"]
    result = json.loads(cli("arena", "runs/Relay@0", "random", "random", *flags).success())
    ours, *others = result["players"]
    assert all(ours["won"] > other["won"] and ours["elo"] > other["elo"] for other in others)
    out = cli("play", "--game", RELAY, "--seat", 3, "--level", "easy", typed="0\n" * 4).success()
    assert (
        out.index("The first player plays")
        < out.index("The second player plays")
        < out.index("Your")
    )
    assert "It ends with the results" in out
    assert "no seat 4" in cli("play", "--game", RELAY, "--seat", 4).refusal()


@pytest.mark.parametrize(("num_players", "num_seats"), [(2, 2), (2, 3), (3, 3), (4, 4), (9, 3)])
def test_every_player_has_every_seat_equally_often(num_players, num_seats):
    for table in tables(num_players, num_seats):
        seated = np.array([seating(table, num_seats, game) for game in range(24)])
        assert len({(seated[:, seat] == p).sum() for seat in range(num_seats) for p in table}) == 1


@pytest.mark.slow
def test_a_solo_game_speaks_of_its_mean_score(cli):
    out = cli(
        "train", "--game", GAMBLE, "--num-iterations", 3, "--rounds-per-iteration", 8
    ).success()
    assert "mean score" in out and read_metrics(Path("runs/Gamble"))[-1]["draws"] is None
    model = paxzero.open_model("runs/Gamble", game=GAMBLE)
    assert paxzero.analyze(model, "1", 0).value == pytest.approx(200 / 3, abs=4)
    flags = ["--game", GAMBLE, "--num-games", 400, "--json"]
    (player,) = json.loads(cli("arena", "runs/Gamble@0", *flags).success())["players"]
    assert player["score_low"] < 200 / 3 < player["score_high"] < 75
    cli("report", "runs/Gamble", "--num-games", 0).success()
    assert "Self-play: mean score" in Path("report.html").read_text()


def test_the_solver_of_pig_gives_the_known_result():
    wins, holds = pig_solver.solve(10)
    assert wins[0, 0, 0] == pytest.approx(0.70942, abs=1e-4)
    assert pig_solver.first_player_s_chance(holds, holds) == pytest.approx(wins[0, 0, 0], abs=1e-4)


@pytest.mark.slow
def test_pig_is_learned_and_its_values_are_the_exact_ones(cli):
    flags = ["--game-args", "goal=20", "--num-iterations", 4, "--eval-interval", 0]
    cli("train", "--game", PIG, *flags, "--rounds-per-iteration", 8).success()
    model, wins = paxzero.open_model("runs/PigGame"), pig_solver.solve(20)[0]
    assert judge_pig(model, 0)["win_chance"] > 49
    value = paxzero.analyze(model, "roll 6 roll @3", 0).value
    assert value == pytest.approx(2 * wins[0, 0, 10] - 1, abs=0.06)
    out = cli("play", "--num-simulations", 0, "--seed", 0, "--save", "a.json", typed="roll\n" * 9)
    assert "Blue rolls" in out.success()
    assert paxzero.load_position("a.json").moves[0] == "roll"


def test_a_game_with_chance_resumes_bit_for_bit(cli):
    train = ["train", "--game", PIG, "--agent", MLP, *SMALL, "--eval-interval", 0, "--skip-check"]
    cli(*train, "--num-iterations", 2).success()
    whole = (path := Path("runs/PigGame/model_iteration_2.pkl")).read_bytes()
    path.unlink()
    assert "whole training state" in cli(*train).success() and path.read_bytes() == whole


def test_without_current_player_a_turn_lasts_through_its_dice(cli):
    dice = """
    def reset(self):
        self.stones, self.rolling = jnp.array(4), jnp.array(False)

    def chance_probabilities(self):
        return jnp.array([0.75, 0.25]) * self.rolling

    @pax.pure
    def step(self, action):
        self.stones = self.stones - (action + ~self.rolling)
        self.rolling = ~self.rolling
        return self, jnp.where(self.stones <= 0, 1.0, 0.0)
"""
    Path("dice_nim.py").write_text(NIM + dice)
    model = paxzero.open_model(save_stand_in("dice.pkl", "dice_nim.Nim"))
    # Taking three wins if the die takes the last stone. Otherwise the other player does.
    assert paxzero.analyze(model, "2", 50).value == pytest.approx(0.25 - 0.75, abs=1e-3)


@pytest.mark.parametrize(
    ("game", "cause"),
    [("LoadedGamble", "Here they add up to 2"), ("RichGamble", "ends with 100, outside the range")],
)
def test_the_checker_tests_probabilities_and_ranges(cli, game, cause):
    result = cli("check-game", f"plain_games.{game}")
    assert result.status == 1 and cause in result.out


@pytest.mark.parametrize(("left", "num_forms"), [(0.5, 2), (0.9, 1)])
def test_a_symmetry_must_keep_the_probabilities(left, num_forms):
    study = study_game(checked_game("plain_games.Windy", {"left": left})[1])
    assert len(study.structure.symmetries) == num_forms


def test_the_manual_s_example_passes_the_checker(cli):
    manual = (ROOT / "docs/dice-and-players.md").read_text()
    Path("luck.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    assert "warning" not in cli("check-game", "luck.PressYourLuck").success()


def test_self_play_notes_the_network_s_value_on_its_own_scale_in_a_game_with_scores():
    model, settings = stand_in(GAMBLE), TrainSettings(moves_per_round=1, num_simulations=8)
    games, key = self_play.new_games(model.env, 1), np.zeros(2, np.uint32)
    _, moves, _ = jax.jit(functools.partial(self_play.play_round, settings))(
        model.env, model.agent, games, key
    )
    _, value = model.agent.eval()(model.env.canonical_observation())
    assert moves.value_before_roll[0, 0, 0] == pytest.approx(float(value), abs=1e-6)


def test_a_game_in_which_only_chance_moves_is_refused_for_that(cli):
    example = re.search(
        r"```python\n(.*?)```", (ROOT / "docs/dice-and-players.md").read_text(), re.S
    )
    endless = (
        example[1].replace("self.rolling / 6", "1 / 6").replace("self.total + action + 1", "3")
    )
    Path("dice.py").write_text(endless)
    checked = cli("check-game", "dice.PressYourLuck")
    assert checked.status == 1 and "no player ever moves" in checked.out
    assert "no player ever moves" in cli("train", "--game", "dice.PressYourLuck").refusal()


def test_untrained_values_for_three_start_at_the_mean_result():
    _, env, agent = build("plain_games.WinnerTakesAll", {}, None, {})
    assert float(agent.eval()(env.canonical_observation())[1]) == pytest.approx(1 / 3, abs=0.1)
