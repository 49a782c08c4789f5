"""Lists of the legal moves, which take the place of a game's numbering in training."""

import functools

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.mlp import ResidualMLP
from game_nets import BREAKTHROUGH, opinionated, some_positions
from games.backgammon import BackgammonGame
from paxzero.backend.compiler import jit
from paxzero.base.settings import TrainSettings
from paxzero.game.evaluation import predict
from paxzero.game.move_lists import list_moves, places_of_true
from paxzero.game.positions import legal_actions, observe
from paxzero.search.gumbel import GumbelSettings, gumbel_search
from paxzero.training import replay, self_play
from paxzero.training.state import from_arrays, new_state, to_arrays
from paxzero.training.symmetry import make_augment

KEY = np.array([1, 2], np.uint32)
places = jit(functools.partial(places_of_true, count=8))


@given(st.sets(st.integers(0, 99)), st.integers(0, 500))
def test_the_places_are_those_of_numpy_or_a_sample_of_them(true, offset):
    mask = np.isin(np.arange(100), list(true))
    found, is_used = (np.asarray(row[0]) for row in places(mask[None], offset=np.array([offset])))
    assert is_used.sum() == min(len(true), 8) and mask[found[is_used]].all()
    assert (np.diff(found[is_used]) > 0).all()


def test_every_move_of_a_list_that_is_too_long_has_its_turn():
    mask = np.tile(np.arange(100) % 3 == 0, (34, 1))
    counts = np.bincount(np.ravel(places(mask, offset=np.arange(34))[0]))
    assert set(counts[::3]) == {8}


def by_action(listed, moves, num_moves):
    whole = np.zeros((len(listed), num_moves))
    game, entry = np.nonzero(moves.is_legal)
    whole[game, np.asarray(moves.numbers)[game, entry]] = np.asarray(listed)[game, entry]
    return whole


@pytest.mark.parametrize("is_shallow", [False, True])
def test_a_search_of_lists_finds_what_one_of_the_whole_numbering_does(is_shallow):
    _, env, agent = opinionated(BREAKTHROUGH)
    positions, noise = some_positions(env, 5), np.random.default_rng(0).gumbel(size=(8, 108))
    moves, settings = list_moves(positions, 32), GumbelSettings(6, 6, 16, 0.9, is_shallow)
    search = jit(lambda noise: gumbel_search(agent, positions, noise, settings))
    whole, listed = search(noise), search(np.take_along_axis(noise, np.asarray(moves.numbers), 1))
    np.testing.assert_array_equal(moves.move(listed.action), whole.action)
    np.testing.assert_allclose(by_action(listed.policy, moves, 108), whole.policy, atol=1e-4)
    np.testing.assert_allclose(listed.values, whole.values, atol=1e-4)


def test_a_list_ends_with_the_outcomes_and_suits_any_network():
    env = BackgammonGame()
    positions = jax.tree.map(
        lambda *rows: np.concatenate(rows), *(some_positions(env, n) for n in (0, 1))
    )
    agent, legal = (
        ResidualMLP(observe(positions).shape[1:], env.num_actions(), 8, 1),
        legal_actions(positions),
    )
    moves = list_moves(positions, legal.shape[1] - env.num_actions() + 24)
    assert moves.is_chance.any() and not moves.is_chance.all()
    whole, listed = (predict(agent, positions, each)[0] for each in (list_moves(positions), moves))
    np.testing.assert_allclose(by_action(listed, moves, legal.shape[1]), np.where(legal, whole, 0))


@functools.cache
def stored_round():
    _, env, agent = opinionated(BREAKTHROUGH)
    settings = TrainSettings(num_games=4, moves_per_round=3, replay_size=12, max_legal_moves=32)
    state = new_state(settings, env, agent)

    def play(state):
        _, moves, _ = self_play.play_round(settings, env, agent, state.games, KEY)
        return state._replace(replay=replay.store(state.replay, moves, 9))

    return settings, env, agent, jit(play)(state)


def resumed_with(length):
    settings, env, agent, state = stored_round()
    changed = settings.model_copy(update={"max_legal_moves": length})
    resumed, unfit = from_arrays(new_state(changed, env, agent), to_arrays(state))
    assert not unfit
    return resumed.replay


def test_a_buffer_outlives_a_change_of_the_lists_length():
    stored, whole, short = (
        stored_round()[3].replay.moves,
        resumed_with(None).moves,
        resumed_with(2).moves,
    )
    np.testing.assert_allclose(
        np.take_along_axis(whole.policy, np.asarray(stored.context.actions), -1) * stored.legal,
        stored.policy,
        atol=1e-6,
    )
    np.testing.assert_array_equal(whole.legal.sum(-1), stored.legal.sum(-1))
    np.testing.assert_array_equal(short.context.actions[..., 0], whole.policy.argmax(-1))


def test_a_list_is_mirrored_as_the_whole_numbering_is():
    _, env, agent, state = stored_round()
    mirror = jit(
        lambda buffer: make_augment(env, agent)(
            replay.sample(buffer, 0, 12, 1), np.ones(12, np.uint32)
        )
    )
    listed, whole = mirror(state.replay), mirror(resumed_with(None))
    assert not np.array_equal(listed.observation, replay.sample(state.replay, 0, 12, 1).observation)
    found = np.take_along_axis(whole.policy, np.asarray(listed.context.actions), 1) * listed.legal
    np.testing.assert_allclose(found, listed.policy, atol=1e-6)
