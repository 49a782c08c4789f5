"""The next move's search corrects the policy target of the move before."""

import functools

import jax
import numpy as np
import pytest

from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.training import self_play
from toys import END, TableAgent, TableGame

KEY = np.array([1, 2], np.uint32)
SETTINGS = TrainSettings(
    moves_per_round=2,
    num_simulations=2,
    num_considered_actions=2,
    value_scale=4,
    opening_exploration=1,
    exploration_sharpness=0,
)


def play(env, agent, **changes):
    play_round = functools.partial(self_play.play_round, SETTINGS.model_copy(update=changes), env)
    return jax.device_get(jit(play_round)(agent, self_play.new_games(env, 16), KEY)[1])


@pytest.mark.parametrize(("next_player", "shift"), [(1, 2), (0, -2)], ids=["turn", "extra turn"])
def test_a_move_gains_or_loses_by_what_the_next_search_finds(next_player, shift):
    """Both first moves look even. After move 0, whoever is next can only lose."""
    table = {
        0: (0, {0: (1, 0), 1: (2, 0)}),
        1: (next_player, {0: (END, -1)}),
        2: (next_player, {0: (END, 0)}),
    }
    moves = play(TableGame(table), TableAgent(), hindsight=0.5)
    was_played = moves.observation[1] == 1
    assert was_played.any() and not was_played.all()
    odds = np.log(moves.policy[0, :, 0] / moves.policy[0, :, 1])
    np.testing.assert_allclose(odds, shift * was_played, atol=1e-3)
    np.testing.assert_allclose(moves.policy.sum(-1), 1, atol=1e-5)


def test_a_reward_that_the_search_knew_of_is_no_news_and_nor_is_the_next_game():
    table = {
        0: (0, {0: (1, 0.25), 1: (1, 0)}),
        1: (1, {0: (END, 0), 1: (END, 0)}),
    }
    plain, corrected = (
        play(TableGame(table), TableAgent(), moves_per_round=3, hindsight=share) for share in (0, 1)
    )
    assert plain.search_value[2, :, 0].min() > 0.1
    np.testing.assert_allclose(corrected.policy, plain.policy, atol=1e-3)
