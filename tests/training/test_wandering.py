"""Self-play games that move at random."""

import functools

import numpy as np
import pytest

from helpers import QUICK, read_metrics
from paxzero.base.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.training import self_play
from toys import END, NUM_ACTIONS, TableAgent, TableGame

KEY = np.array([1, 2], np.uint32)
DRAWN = {0: (END, 0)}
COUNT = 600


def play(table, **changes):
    """The agent is so sure of action 0 that the search chooses it, unless it has a proof."""
    usual = dict(moves_per_round=2, wandering=0.5, opening_exploration=0, td_lambda=1)
    settings, env = TrainSettings(**usual | changes), TableGame(table)
    agent = TableAgent(logits=-40 * np.arange(NUM_ACTIONS))
    program = jit(functools.partial(self_play.play_round, settings, env))
    return program(agent, self_play.new_games(env, COUNT), KEY)[1]


def three_ways(*later):
    """Action n leads from the start to state n + 1, whose player and moves are `later[n]`."""
    return {0: (0, {n: (n + 1, 0) for n in range(3)}), **dict(enumerate(later, start=1))}


def shares(states):
    return np.bincount(states, minlength=4)[1:4] / len(states)


@pytest.mark.parametrize("method", ["gumbel", "textbook"])
def test_the_last_games_move_at_random_and_learn_nothing_from_what_follows(method):
    moves = play(three_ways(*[(1, DRAWN)] * 3), method=method)
    others, wanderers = np.split(np.asarray(moves.observation[1]), 2)
    assert (others == 1).all()
    assert shares(wanderers) == pytest.approx([1 / 3] * 3, abs=0.08)
    np.testing.assert_array_equal(moves.carry[0] != 0, moves.observation[1] == 1)


@pytest.mark.parametrize(("player", "expected"), [(1, [2 / 3, 1 / 3, 0]), (0, [1 / 3] * 3)])
def test_a_move_is_shunned_only_if_it_is_the_opponent_who_then_wins_at_once(player, expected):
    # With one simulation the search sees neither win, so it is the rules that tell.
    table = three_ways((1, DRAWN), (1, DRAWN), (player, {0: (END, 0), 2: (END, 1)}))
    moves = play(table, wandering=1, num_simulations=1)
    found = shares(np.asarray(moves.observation[1]))
    assert found == pytest.approx(expected, abs=0.06) and (found[2] == 0) == (player == 1)


def test_a_move_that_loses_by_itself_is_shunned():
    moves = play({0: (0, {0: (1, 0), 1: (END, -1)}), 1: (1, DRAWN)}, wandering=1, num_simulations=1)
    assert (moves.observation[1] == 1).all()


def test_a_move_that_wins_at_once_is_taken():
    moves = play({0: (0, {0: (1, 0), 1: (END, 1)}), 1: (1, DRAWN)}, wandering=1)
    assert (moves.offset[0] == 1).all() and (moves.observation[1] == 0).all()


@pytest.mark.parametrize("game", ["games.pig.PigGame", "examples.plain_connect_four.ConnectFour"])
def test_games_with_dice_or_plain_rules_can_wander(cli, tmp_path, game):
    flags = ["--game", game, "--wandering", 0.5, "--save-path", "run", "--num-iterations", 1]
    cli("train", *QUICK, *flags).success()
    assert np.isfinite(read_metrics(tmp_path / "run")[0]["policy_loss"])
