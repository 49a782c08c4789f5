"""Self-play games that move at random."""

import functools

import numpy as np
import pytest

from helpers import QUICK, read_metrics, stand_in
from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.training import self_play, wandering
from toys import END, NUM_ACTIONS, TableAgent, TableGame

KEY = np.array([1, 2], np.uint32)
DRAWN = {0: (END, 0)}
COUNT = 600


def play(table, opponent=None, **changes):
    """The agent is so sure of action 0 that the search chooses it, unless it has a proof."""
    usual = dict(moves_per_round=2, wandering=0.5, opening_exploration=0, td_lambda=1)
    settings, env = TrainSettings(**usual | changes), TableGame(table)
    agent = TableAgent(logits=-40 * np.arange(NUM_ACTIONS))
    program = jit(functools.partial(self_play.play_round, settings, env))
    return program(agent, self_play.new_games(env, COUNT), KEY, opponent)[1]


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


def test_of_too_many_replies_each_has_its_chance_to_be_tried(monkeypatch):
    monkeypatch.setattr(wandering, "affordable_moves", lambda _: 1)
    # Only the last reply to action 1 wins.
    table = {0: (0, {0: (1, 0), 1: (2, 0)}), 1: (1, DRAWN), 2: (1, {0: (END, 0), 2: (END, 1)})}
    moves = play(table, wandering=1, num_simulations=1)
    assert 0.1 < shares(np.asarray(moves.observation[1]))[1] < 0.4


def test_an_opponent_keeps_its_share_of_the_games():
    opponent = TableAgent(logits=40 * (np.arange(NUM_ACTIONS) == 2))
    moves = play(three_ways(*[(1, DRAWN)] * 3), opponent, wandering=1, opponent_share=0.75)
    theirs, wanderers = np.split(np.asarray(moves.observation[1]), [COUNT * 3 // 4])
    assert (theirs[::2] == 3).all() and (theirs[1::2] == 1).all()
    assert shares(wanderers) == pytest.approx([1 / 3] * 3, abs=0.12)


def test_a_move_that_loses_by_itself_is_shunned():
    moves = play({0: (0, {0: (1, 0), 1: (END, -1)}), 1: (1, DRAWN)}, wandering=1, num_simulations=1)
    assert (moves.observation[1] == 1).all()


def test_a_move_that_wins_at_once_is_taken():
    moves = play({0: (0, {0: (1, 0), 1: (END, 1)}), 1: (1, DRAWN)}, wandering=1)
    assert (moves.offset[0] == 1).all() and (moves.observation[1] == 0).all()


@pytest.mark.parametrize(
    ("game", "num_moves"),  # too few to end a game
    [("games.pig.PigGame", 8), ("plain_games.Heap", 2), ("plain_games.Relay", 3)],
)
def test_games_with_dice_plain_rules_or_three_players_can_wander(game, num_moves):
    """A return is cut where the move was not the search's, which only wandering brings about."""
    _, env, agent, *_ = stand_in(game)
    usual = dict(opening_exploration=0, exploration=0, td_lambda=1, num_simulations=1)
    settings = TrainSettings(moves_per_round=num_moves, wandering=0.5, **usual)
    program = jit(functools.partial(self_play.play_round, settings, env))
    _, moves, _ = program(agent, self_play.new_games(env, 14), KEY)
    others, wanderers = np.split(np.asarray(moves.carry), 2, axis=1)
    assert others.all() and not wanderers.all()


@pytest.mark.parametrize("game", ["games.pig.PigGame", "examples.plain_connect_four.ConnectFour"])
def test_a_run_with_dice_or_plain_rules_learns_from_games_that_wander(cli, tmp_path, game):
    flags = ["--game", game, "--wandering", 0.5, "--save-path", "run", "--num-iterations", 1]
    cli("train", *QUICK, *flags).success()
    assert np.isfinite(read_metrics(tmp_path / "run")[0]["policy_loss"])
