"""Self-play games against greedy novices."""

import functools

import jax
import numpy as np
import pytest

from helpers import stand_in
from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.game.move_lists import list_moves
from paxzero.game.networks import Context
from paxzero.game.positions import advance, for_player, start_positions
from paxzero.training import replay, self_play, sparring, targets
from toys import END, NUM_ACTIONS, TableAgent, TableGame

COUNT = 256
SETTINGS = TrainSettings(
    sparring=True,
    num_games=COUNT,
    moves_per_round=200,
    replay_size=200 * COUNT,
    num_considered_actions=2,
    num_simulations=2,
    opening_exploration=0,
    exploration=0,
    td_lambda=1,
)


@functools.cache
def program():
    def play(env):
        agent = TableAgent(logits=-40 * np.arange(NUM_ACTIONS))  # so action 2 is never searched
        games = self_play.new_games(env, COUNT)
        games, moves, _ = self_play.play_round(SETTINGS, env, agent, games, np.uint32([1, 2]))
        empty = jax.tree.map(jax.numpy.asarray, replay.empty_replay(SETTINGS, env, agent))
        stored = replay.store(empty, moves, 10)
        return games, moves, for_player(stored.value_target, moves.context.seat)

    return jit(play)


def play(overlooked_reward):
    """Both players pass by state 1, 2 and 3. At 2 and 3, action 2 ends the game for that reward."""
    steps = {n: {0: (n + 1, 0), 1: (n + 1, 0)} for n in range(4)}
    for state in (2, 3):
        steps[state][2] = (END, overlooked_reward)
    table = {n: (n % 2, moves) for n, moves in steps.items()} | {4: (0, {0: (END, 0)})}
    return jax.device_get(program()(TableGame(table)))


def test_a_win_that_self_play_overlooks_is_learned_from_a_novice():
    games, moves, values = play(overlooked_reward=1)
    can_win = np.isin(moves.observation, (2, 3))
    assert (values[can_win & moves.by_novice] == 1).all()
    # The loser's move before is blamed, and games without a novice never find the win.
    assert (values[:-1][(can_win & moves.by_novice)[1:]] == -1).all()
    assert not values[:, ~moves.by_novice.any(0)].any()
    assert (games.novices.novice != sparring.NOBODY).sum() == COUNT // 8


def test_novices_who_never_win_get_few_games():
    _, moves, values = play(overlooked_reward=-1)
    early, late = (moves.by_novice[rows].mean() for rows in (slice(5, 10), slice(-50, None)))
    assert late < early / 10 and not values.any()


def test_a_novice_s_blunder_is_not_held_against_its_position():
    """Seat 0 wins with the third move. The search saw seat 1 ahead before its own."""
    moves = targets.Moves(*[None] * len(targets.Moves._fields))._replace(
        context=Context(seat=np.int8([[0], [1], [0]]), is_chance=np.zeros((3, 1), bool)),
        search_value=np.float32([[[0, 0]], [[-0.25, 0.25]], [[1, -1]]]),
        offset=np.float32([[[0, 0]], [[0, 0]], [[1, -1]]]),
        carry=np.float32([[1], [1], [0]]),
        value_before_roll=np.zeros((3, 1, 2), "f"),
    )
    for by_novice, wanted in ((False, [1, 1, 1]), (True, [-0.25, -0.25, 1])):
        flagged = moves._replace(by_novice=np.array([[False], [by_novice], [False]]))
        assert targets.value_targets(flagged)[:, 0, 0].tolist() == wanted


@pytest.mark.parametrize(("novice", "left"), [(0, 6), (2, 8)])
def test_a_novice_goes_by_its_count_with_plain_rules_too(novice, left):
    """Novice 0 leaves the other player the fewest stones, and novice 2 the most."""
    start = start_positions(stand_in("plain_games.Heap").env, 4)
    novices = sparring.no_novices(start)
    novices = novices._replace(novice=np.int32([-1, -1, -1, novice]))
    action = sparring.with_novices_moves(
        novices, start, list_moves(start), np.zeros((4, 3)), jax.numpy.ones(4, int)
    )
    stones = advance(start, action).positions.env.observation().sum(1)
    assert stones.tolist() == [7, 7, 7, left]
