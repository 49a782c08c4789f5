import json
import shlex
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import paxzero
from games.connect_four import Connect4Game
from helpers import CONNECT_TWO, ROOT, TIC_TAC_TOE, play_out
from paxzero.arena.matches import play_games
from paxzero.arena.players import Player, RandomPlayer, SearchPlayer
from paxzero.arena.quick_match import against_a_network, play_match
from paxzero.arena.standings import sum_up
from paxzero.study.playouts import GameRunner
from toys import END, TableAgent, TableGame

SHIPPED = Connect4Game().shipped_model()


def arena(cli, *words):
    return json.loads(cli("arena", *words, "--json").success())


def test_games_are_distinct_paired_and_the_same_for_a_seed(cli):
    command = [SHIPPED, SHIPPED, "--num-simulations", 0, "--num-games", 40]
    result = arena(cli, *command, "--save-games", "games")
    (pair,) = result["pairs"]
    assert pair["distinct_games"] == 20 and pair["wins"] == pair["losses"] > 5
    assert pair["b"] == f"{SHIPPED} (2)" and [p["elo"] for p in result["players"]] == [0, 0]

    games = [json.loads(path.read_text()) for path in sorted(Path("games").iterdir())]
    assert [game["players"][0] for game in games] == [pair["a"], pair["b"]] * 20
    assert len({tuple(game["moves"]) for game in games}) == 20
    for game in games[:4]:
        env, rewards = play_out(Connect4Game(), map(int, game["moves"]))
        result = ("0-1", "1-0")[len(rewards) % 2] if rewards[-1] else "1/2-1/2"
        assert env.is_terminated() and game["result"] == result
    assert paxzero.load_position("games/1-vs-2-game-0001.json").moves == games[0]["moves"]

    for seed, is_same in ((0, True), (1, False)):
        arena(cli, *command, "--seed", seed, "--save-games", f"again{seed}")
        again = [json.loads(path.read_text()) for path in sorted(Path(f"again{seed}").iterdir())]
        assert (again == games) == is_same
    assert "new folder" in cli("arena", *command, "--save-games", "games").refusal()


def test_different_networks_and_plain_mcts_rank_as_they_should(cli):
    untrained = f"{ROOT}/tests/fixtures/connect_four_v1@0"
    result = arena(cli, f"{SHIPPED}@0", "rollout:60", "random", untrained, "--num-games", 45)
    best, rollout, random, _ = result["players"]
    assert best["elo_low"] > rollout["elo_high"] and rollout["elo_low"] > random["elo_high"]
    assert [p["wins"] + p["draws"] + p["losses"] for p in result["pairs"]] == [45] * 6


def test_all_iterations_are_rated_and_other_games_refused(cli, run):
    out = cli("arena", "run@0", "RANDOM", "--all-iterations", "--num-games", 4).success()
    ratings, pairs = out.split("\n\n")
    assert "run/model_iteration_3.pkl@0" in ratings and len(pairs.splitlines()) == 1 + 10
    assert f"plays {CONNECT_TWO}" in cli("arena", "run", "random", "--game", TIC_TAC_TOE).refusal()


def test_the_winner_is_right_after_extra_turns_and_repeats_count_once():
    table = {0: (0, {0: (1, 0)}), 1: (0, {0: (2, 0)}), 2: (1, {0: (3, 0)}), 3: (0, {0: (END, 1)})}
    players = [SearchPlayer("a", TableAgent(), 0), SearchPlayer("b", TableAgent(), 0)]
    games = list(play_games(TableGame(table), players, 50, seed=0))
    assert all(game.points() == 1 - game.number % 2 for game in games)
    ratings, (pair,), _ = sum_up(players, games)
    first_two = [game for game in games if game.number < 2]
    assert pair[2:] == (25, 0, 25, 1) and ratings == sum_up(players, first_two).ratings
    assert ratings[0].elo_high > 10 * sum_up([RandomPlayer()] * 2, games).ratings[0].elo_high


def test_games_that_a_player_repeats_by_itself_count_once():
    class Engine(Player):
        name = "engine"

        def choose(self, games, generator):
            return [0] * len(games)

    env, players = TableGame({0: (0, {0: (END, 1), 1: (END, -1)})}), [Engine(), Engine()]
    few, many = (sum_up(players, play_games(env, players, n, 0)).ratings for n in (2, 200))
    assert few == many and few[0].elo_high > 200


def after_forced_moves(count):
    """The first player to have a choice then picks the winner."""
    table = {state: (state % 2, {2: (state + 1, 0)}) for state in range(count)}
    table[count] = (0, {action: (count + 1 + action, 0) for action in range(3)})
    table |= {count + 1 + action: (0, {0: (END, action - 1)}) for action in range(3)}
    return TableGame(table, cap=count + 2)


def test_openings_are_not_spent_on_forced_moves():
    env, agent = after_forced_moves(8), TableAgent()
    players = [SearchPlayer("a", agent, 0), SearchPlayer("b", agent, 0)]
    assert sum_up(players, play_games(env, players, 12, seed=0)).pairs[0].distinct_games == 3

    plan = against_a_network(GameRunner(env), np.array([0, 1], np.uint32))
    as_first, as_second = np.asarray(play_match(env, agent, agent, plan))
    assert set(as_first) == {0, 0.5, 1} and (as_first + as_second == 1).all()


ENGINE = """
import sys, time
print("a greeting", flush=True)
for line in sys.stdin:
    answer = "="
    if line.startswith("genmove"):
        exec(sys.argv[1])
    print(answer, end="\\r\\n\\r\\n", flush=True)
"""


@pytest.mark.parametrize(
    ("on_genmove", "cause"),
    [
        ("sys.exit('out of memory')", "exited at `genmove b`. It said: 'out of memory'"),
        ("time.sleep(600)", "no answer to `genmove b` in 3 s"),
        ("answer = '? not today'", "refused `genmove b`: 'not today'"),
        ("answer = '= Resign'", None),
        ("answer = '= z99'", None),
    ],
)
def test_an_engine_that_fails_is_reported_and_ended(cli, on_genmove, cause):
    Path("engine.py").write_text(ENGINE)
    engine = shlex.join([sys.executable, "engine.py", on_genmove])
    flags = ["--game", TIC_TAC_TOE, "--num-games", 2, "--opening-moves", 0, "--engine-timeout", 3]
    result = cli("arena", engine, "random", *flags, "--json")
    if cause:
        assert cause in result.refusal()
    else:
        assert json.loads(result.success())["pairs"][0]["losses"] == 2
        assert ("illegal move 'z99'" in result.err) == ("z99" in on_genmove)
    assert not any("engine.py" in child.cmdline() for child in psutil.Process().children())
