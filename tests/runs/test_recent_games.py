"""What only good play reaches: a symmetry that fails there, and an edit to the rules."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paxzero
from helpers import MLP, read_metrics
from paxzero.models.building import checked_game
from paxzero.study.playouts import GameRunner
from paxzero.study.structure import parse_structure
from paxzero.study.study import study_game
from paxzero.study.symmetries import symmetries_that_hold
from paxzero.training.game_lines import GameLines

BRIDGE = '''
from games.env import PlainGame

class Bridge(PlainGame):
    """Lay planks from either bank. One out of line loses. The ninth wins from the left only."""
    def __init__(self): self.cells, self.laid, self.winner = [0] * 12, [], None
    def num_actions(self): return 12
    def max_num_steps(self): return 12
    def current_player(self): return len(self.laid) % 2
    def legal_actions(self):
        return [i for i in range(12) if not self.cells[i]] if self.laid else [0, 11]
    def play(self, cell):
        if self.laid and abs(cell - self.laid[-1]) != 1: self.winner = 1 - self.current_player()
        elif len(self.laid) == 8: self.winner = int(self.laid[0] != 0)
        self.cells[cell] = 1
        self.laid.append(cell)
    def result(self): return None if self.winner is None else [(1, -1), (-1, 1)][self.winner]
    def observation(self): return [self.cells]
'''
MIRROR = "    def symmetries(self, state, weights): return [(state[:, ::-1], weights[::-1])]\n"
TRAIN = ["train", "--num-games", 64, "--rounds-per-iteration", 2, "--num-iterations"]
NARROW = ["--agent-args", "width=16,depth=1"]


def num_symmetries(model):
    return len(parse_structure(paxzero.open_model(model).agent.structure_json).symmetries)


@pytest.mark.slow
def test_a_failing_symmetry_is_dropped_and_a_rare_edit_is_noticed(cli):
    source, game = Path("bridge.py"), ["--game", "bridge.Bridge", "--skip-check", *NARROW]
    source.write_text(BRIDGE)
    # The first iteration is too short for a whole game.
    flags = ["--moves-per-round", 3, "--opponent", "past", "--eval-interval", 3]
    out = cli(*TRAIN, 3, *game, *flags).success()
    assert "2 symmetric forms" in out and "goes on with 1 symmetric form " in out
    assert [num_symmetries(f"runs/Bridge/model_iteration_{n}.pkl") for n in (1, 3)] == [2, 1]
    assert read_metrics(Path("runs/Bridge"))[-1]["earlier_iteration"] == 1

    source.write_text(BRIDGE.replace("!= 0", "== 0"))
    refusal = cli(*TRAIN, 4, *game).refusal()
    assert (
        "actions 0 1 2 3 4 5 6 7 8 now" in refusal or "actions 11 10 9 8 7 6 5 4 3 now" in refusal
    )

    source.write_text(BRIDGE + "# a remark\n")
    out = cli(*TRAIN, 4, *game, "--eval-interval", 0).success()
    assert "whole training state" in out and "The code of bridge.Bridge has changed" in out


def test_a_declared_symmetry_that_fails_stops_a_network_that_cannot_drop_it(cli):
    Path("mirrored_bridge.py").write_text(BRIDGE + MIRROR)
    game = ["--game", "mirrored_bridge.Bridge", "--agent", MLP, "--eval-interval", 0]
    assert "Bridge.symmetries is wrong" in cli(*TRAIN, 4, *game).refusal()


@pytest.mark.parametrize("game", ["examples.plain_connect_four.ConnectFour", "plain_games.Windy"])
def test_true_symmetries_hold_in_other_games(game):
    env = checked_game(game, {"left": 0.5} if "Windy" in game else {})[1]
    structure, runner = study_game(env).structure, GameRunner(env)
    kept = symmetries_that_hold(structure, runner, runner.play_randomly(np.random.default_rng(7)))
    assert len(kept) == 2 and kept == structure.symmetries


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 8)), min_size=1, max_size=12))
def test_the_lines_follow_games_that_restart_and_branch(steps):
    lines, current, previous = GameLines(*np.full((2, 1, 6), -1, np.int8)), [], []
    for move, wanted_ply in steps:
        ply = min(wanted_ply, len(current))
        lines = lines.with_move(np.array([ply]), np.array([move]))
        previous = current if ply < min(len(current), 6) else previous
        current = [*current[:ply], move]
    for found, right in zip(lines, (current, previous), strict=True):
        assert found[0].tolist() == (right + [-1] * 6)[:6]
