"""Self-play games that begin inside earlier ones."""

import functools

import jax
import numpy as np
import pytest

from games.tic_tac_toe import TicTacToeGame
from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.game.move_lists import list_moves
from paxzero.game.positions import start_positions
from paxzero.training import branching, self_play
from paxzero.training.state import from_arrays, new_state, to_arrays
from toys import END, FixedAgent, TableAgent, TableGame

KEY = np.array([1, 2], np.uint32)
# The only choice is in position 1. The agent takes action 0 there, which wins for the beginner.
FORKED = {
    0: (0, {0: (1, 0.25)}),
    1: (0, {0: (2, 0), 1: (3, 0)}),
    2: (0, {0: (END, 0.25)}),
    3: (1, {0: (END, 0.5)}),
}


def play(rate, num_games):
    settings = TrainSettings(
        moves_per_round=8, branching=rate, opening_exploration=0, value_scale=1000, td_lambda=1
    )
    env = TableGame(FORKED)
    program = jit(functools.partial(self_play.play_round, settings, env))
    return program(TableAgent(), self_play.new_games(env, num_games), KEY)


def test_a_branch_takes_another_move_and_keeps_the_game_s_past():
    _, moves, tally = play(1, 1)
    # The branch has no other choice to branch from, so the third game begins at the start.
    assert moves.observation[:, 0].tolist() == [0, 1, 2, 1, 3, 0, 1, 2]
    # A game's end and a move that the search did not choose both cut the value targets.
    assert moves.carry[:, 0].tolist() == [1, 1, 0, 0, 0, 1, 1, 0]
    assert (tally.num_ended, tally.num_moves) == (3, 9)
    assert tally.total == pytest.approx(0.5 + (0.25 - 0.5) + 0.5)


def test_games_branch_as_often_as_the_setting_says():
    _, moves, _ = play(0.3, 2000)
    assert (moves.observation[3] == 1).mean() == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("long_game", [None, 24])
def test_a_fork_is_drawn_by_how_open_and_how_early_it_is(long_game):
    count, generator = 4000, np.random.default_rng(0)
    start = start_positions(TicTacToeGame(), count)
    fork, values, moves = branching.no_fork(start), [0.8, 1, 0], list_moves(start)
    consider = jit(functools.partial(branching.consider, TrainSettings(long_game=long_game)))
    for number, value in enumerate(values):
        positions = start._replace(num_moves=start.num_moves + 4 * number)
        fork = consider(fork, positions, moves, np.full(count, value), generator.random(count, "f"))
    weights = (1 - np.square(values)) * np.exp(-4 * np.array([0, 4, 8]) / (long_game or 9))
    shares = np.bincount(fork.positions.num_moves // 4) / count
    np.testing.assert_allclose(shares, weights / weights.sum(), atol=0.025)


@pytest.mark.parametrize(("before", "after"), [(0, 0.5), (0.5, 0), (0.5, 0.9)])
def test_saved_games_go_on_when_branching_changes(before, after):
    def state(rate):
        settings = TrainSettings(num_games=2, replay_size=32, branching=rate)
        return new_state(settings, TicTacToeGame(), FixedAgent([0] * 9))

    saved = {name: np.ones_like(a) for name, a in to_arrays(jax.device_put(state(before))).items()}
    resumed, unfit = from_arrays(state(after), saved)
    assert not unfit and resumed.games.positions.num_moves.all() and resumed.replay.num_written == 1
