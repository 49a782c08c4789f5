"""Rules in plain Python, in every command."""

import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paxzero
from examples.plain_connect_four import ConnectFour
from helpers import MLP, ROOT, SMALL, assert_same_arrays, play_out, run_python, save_stand_in
from paxzero.checker.plain_checks import check_plain_rules
from paxzero.game.plain import copying, positions, watchdog
from paxzero.game.plain.errors import RulesError
from paxzero.game.plain.host import Host
from paxzero.game.plain.rules import Rules
from paxzero.models.building import checked_game
from paxzero.runs.recipe import GameShape, settings_for
from plain_games import Heap, Trap

HEAP = "plain_games.Heap"
TRAIN = ["train", "--agent", MLP, *SMALL, "--num-games", 16, "--eval-interval", 0, "--game"]


@pytest.mark.slow
def test_the_manual_s_plain_game_is_learned_and_played(cli):
    manual = (ROOT / "docs/your-own-game.md").read_text()
    Path("manual_game.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    cli("train", "--game", "manual_game.Pawns", "--game-args", "size=3").success()
    # On 3x3 this is Hexapawn, which the second player wins.
    assert paxzero.analyze("runs/Pawns", num_simulations=0).value < -0.7
    out = cli("play", "--human-first", "--num-simulations", 50, typed="2 1 1 1\n").success()
    assert "The agent plays" in out


def test_a_run_resumes_bit_for_bit_from_arrays_alone(cli):
    cli(*TRAIN, HEAP, "--num-iterations", 2, "--save-path", "whole").success()
    shutil.copytree("whole", "cut")
    Path("cut/model_iteration_2.pkl").unlink()
    Host._pools.popitem()[1].close()  # with all that its workers remember
    assert "whole training state" in cli(*TRAIN, HEAP, "--save-path", "cut").success()
    with np.load("whole/training_state_2.npz") as a, np.load("cut/training_state_2.npz") as b:
        assert a["games/positions/env/actions"].max() > 0
        assert_same_arrays(*({n: f[n] for n in f if n != "header"} for f in (a, b)))
    assert len({Path(run, "model_iteration_2.pkl").read_bytes() for run in ("whole", "cut")}) == 1


def test_the_functions_take_a_plain_game_and_the_search_proves_its_wins(tmp_path):
    model = paxzero.open_model(save_stand_in(tmp_path / "heap.pkl", HEAP), game=HEAP)
    analysis = paxzero.analyze(model, "||| |", num_simulations=200)
    assert (analysis.move, analysis.value, analysis.ends_within) == ("|", 1, 3)
    policy, game = paxzero.load_policy(model, 200), Heap()
    for action, best in ((1, 2), (0, 1)):
        game.play(action)
        assert policy(game.observation(), game, None) == best
    paxzero.save_position(tmp_path / "a.json", HEAP, "|| |||")
    env, moves = paxzero.load_position(tmp_path / "a.json", HEAP)
    assert moves == ["||", "|||"] and str(env.plain_game()) == env.render() == "4 stones"
    assert play_out(env, [2, 2, 0])[1] == [0, 0, 1]  # the second of these is illegal


@pytest.mark.parametrize("way", copying.WAYS)
@given(st.lists(st.lists(st.integers(0, 6), max_size=6), min_size=1, max_size=12))
def test_an_answer_does_not_depend_on_what_is_remembered(way, lines):
    rules = Rules(ConnectFour, {})
    cache = positions.PositionCache(rules, copying.Copier(way, rules.new_game, {}))
    cache._capacity = 3
    for line in lines + lines:
        padded = np.array([line + [-1] * (6 - len(line))], np.int8)
        assert cache.describe(padded) == rules.describe(copying.replay(ConnectFour, line))


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("SharedCopy", "changed the original too"),
        ("ForgetfulCopy", "copy does not give a game in the same position"),
        ("SharedByClass", "share state"),
        ("Shrinking", "It must always have the same shape"),
        ("Restless", "After a call to observation, current_player gives another answer"),
        ("Dicey", "a move always has the same effect"),
        ("OwnDice", "self.dice is a random generator"),
        ("Mask", "legal_actions holds True"),
        ("OneNumber", "OneNumber.result gives 1"),
    ],
)
def test_the_checker_names_the_fault(cli, game, cause):
    result = cli("check-game", f"plain_games.{game}")
    assert cause in result.out + result.refusal()


def test_hidden_dice_are_found_however_they_fall():
    host = checked_game("plain_games.Dicey", {})[1].host
    for seed in range(50):
        random.seed(seed)
        (finding,) = check_plain_rules(host, 1, 0)
        assert "The same moves lead to different positions" in finding.detail


def test_an_exception_shows_the_user_s_lines_and_the_moves(cli):
    flags = ["--skip-check", "--num-simulations", 64, "--num-iterations", 9]
    refusal = cli(*TRAIN, "plain_games.Trap", *flags).err
    assert "self.actions[99]" in refusal and "IndexError" in refusal
    assert refusal.endswith("Actions so far: 2 2 2 2\n") and "jax" not in refusal.lower()


@pytest.mark.parametrize(
    ("way", "cause"),
    [("die", "has died, with exit status 7"), ("hang", "(?s)2 s on one move.*in play")],
)
def test_a_worker_that_dies_or_hangs_is_reported_and_replaced(monkeypatch, way, cause):
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 2)
    host, lines = Host(Trap, {"way": way}), np.zeros((16, 4), np.int8)
    origins, good = np.zeros(16, np.int32), lines.copy()
    lines[5] = 2
    with pytest.raises(RulesError, match=cause) as raised:
        host.describe(origins, lines)
    assert raised.value.actions == (2, 2, 2, 2)
    assert host.describe(origins, good)["observation"].sum() == 16 * 16


def test_a_port_that_misses_a_line_is_found_out(cli):
    plain = "examples.plain_connect_four.ConnectFour"
    source = (ROOT / "examples/connect_four.py").read_text()
    Path("faulty_port.py").write_text(source.replace(", (1, -1))", ")"))
    result = cli("check-game", plain, "--against", "faulty_port.ConnectFour")
    assert result.status == 1 and "whether the game is over: True and False" in result.out


def test_slow_rules_get_more_reuse():
    fast, slow = (settings_for(GameShape(100, 7), 10, seconds) for seconds in (0, 1e-3))
    assert slow["sample_reuse"] > 4 * fast["sample_reuse"] and slow["num_games"] < fast["num_games"]


def test_plain_rules_load_no_jax_and_pax_imports_after_paxzero(tmp_path):
    script = "import sys, games.open_spiel_adapter, paxzero.game.plain.worker\n"
    script += "assert 'jax' not in sys.modules\nimport pax\npax.Linear(2, 2)"
    assert run_python("-c", script, cwd=tmp_path) == (0, "")


def test_a_game_is_built_once_for_its_arguments():
    assert len({type(checked_game(HEAP, {"size": size})[1]) for size in (5, 5, 6)}) == 2


def write_the_manual_s_pawns():
    for page, block, module in (("numbered-rules", 0, "slow"), ("compiled-rules", 1, "fast")):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)
        Path(f"{module}_pawns.py").write_text(blocks[block])


@pytest.mark.slow
def test_a_model_of_plain_rules_opens_with_their_port_and_no_other_game(cli):
    write_the_manual_s_pawns()
    train = ["train", "--game-args", "size=4", "--save-path", "run", "--skip-check", *SMALL]
    cli(*train, "--game", "slow_pawns.Pawns", "--num-iterations", 1, "--eval-interval", 0).success()
    port = ["--game", "fast_pawns.FastPawns"]
    cli("export", "run", "fast.safetensors", *port, "--game-args", "size=4").success()
    assert paxzero.open_model("fast.safetensors").blueprint.game == "fast_pawns.FastPawns"
    plain, fast = (paxzero.analyze(model, [37], 0) for model in ("run", "fast.safetensors"))
    assert fast.policy == pytest.approx(plain.policy, abs=1e-5)
    assert "trained with the game slow_pawns" in cli("analyze", "run", *port).refusal()
    assert "new --save-path" in cli(*train, *port, "--num-iterations", 2).refusal()


@pytest.mark.slow
def test_the_manual_s_port_agrees_with_its_plain_game(cli):
    write_the_manual_s_pawns()
    out = cli("check-game", "slow_pawns.Pawns", "--against", "fast_pawns.FastPawns").success()
    assert "warning" not in out and "ok       the two classes agree" in out and "as many" in out
