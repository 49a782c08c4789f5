"""Self-play, the replay buffer, augmentation, the loss and the strength measure, one by one."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.connect_four import Connect4Game
from games.connect_two import Connect2Game
from games.pig import PigGame
from games.tic_tac_toe import TicTacToeGame
from helpers import assert_same_arrays
from paxzero.arena.quick_match import against_a_network, against_random_moves, play_match
from paxzero.backend.compiler import jit
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.game.networks import Context
from paxzero.game.positions import for_player
from paxzero.study.playouts import GameRunner
from paxzero.training import learner, replay, self_play
from paxzero.training.state import from_arrays, new_state, to_arrays
from paxzero.training.symmetry import make_augment
from paxzero.training.trainer import Trainer
from toys import END, BatchNormAgent, FixedAgent, TableAgent, TableGame

KEY = np.array([1, 2], np.uint32)
SETTINGS = TrainSettings(
    num_games=2, moves_per_round=3, replay_size=24, num_simulations=2, td_lambda=1, batch_size=8
)


@jit
def play_and_store(env, agent, games, buffer):
    games, moves, tally = self_play.play_round(SETTINGS, env, agent, games, KEY)
    return games, replay.store(buffer, moves, env.max_num_steps()), tally


def four_rounds(table):
    env, total = TableGame(table), 0
    games, buffer = self_play.new_games(env, 2), replay.empty_replay(SETTINGS, env, TableAgent())
    for _ in range(4):
        games, buffer, tally = play_and_store(
            env, TableAgent(values=np.linspace(0.3, -1, 128)), games, buffer
        )
        total += int(tally.num_ended)
    for_the_mover = for_player(buffer.value_target, buffer.moves.context.seat)
    assert not buffer.value_target.sum(-1).any()
    return buffer.moves.observation[:, 0].tolist(), np.asarray(for_the_mover[:, 0]), total


def chain(players, rewards):
    following = [*range(1, len(players)), END]
    return {s: (players[s], {1: (following[s], rewards[s])}) for s in range(len(players))}


@pytest.mark.parametrize(
    ("players", "rewards", "targets"),
    [
        ([0, 0, 1, 0], [0, 0, 0, 1], [1, 1, -1, 1]),
        ([0, 1, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0]),
        ([0, 1, 1, 0], [0.25, 0.5, 0, 0.5], [0.25, 0, -0.5, 0.5]),
    ],
)
def test_targets_follow_turns_and_rewards_across_rounds_and_restarts(players, rewards, targets):
    states, found, num_ended = four_rounds(chain(players, rewards))
    assert states == [0, 1, 2, 3] * 3 and num_ended == 6
    np.testing.assert_allclose(found, targets * 3, atol=1e-3)


@pytest.mark.parametrize(
    ("players", "rewards", "wins"),
    [
        ([0, 0, 1], [0, 0, 1], (0, 2)),
        ([1, 0, 1], [0, 0, 1], (2, 0)),
        ([0, 1, 0], [0.25, 0.5, 0.25], (0, 0)),
    ],
)
def test_results_by_colour_follow_turns_and_add_up_rewards(players, rewards, wins):
    env = TableGame(chain(players, rewards))
    games, buffer = self_play.new_games(env, 2), replay.empty_replay(SETTINGS, env, TableAgent())
    for _ in range(2):
        games, buffer, tally = play_and_store(env, TableAgent(), games, buffer)
        assert tally[:5] == (2, *wins, 0, 6)


def test_an_opponent_takes_one_side_in_its_share_of_games_and_sets_no_target():
    settings = TrainSettings(
        moves_per_round=2, num_simulations=1, opening_exploration=0, opponent_share=0.5
    )
    env, agent, opponent = Connect4Game(), *(FixedAgent(99 * np.eye(7)[c]) for c in (0, 6))
    play = jit(functools.partial(self_play.play_round, settings, env))
    games, moves, _ = play(agent, self_play.new_games(env, 4), KEY, opponent)
    boards = jax.vmap(lambda game: game.observation())(games.positions.env)
    assert boards[:, -1, [0, 6]].tolist() == [[-1, 1], [1, -1], [1, 0], [1, 0]]
    assert (moves.policy.argmax(-1) == 0).all()


def test_an_endless_game_is_drawn_at_the_cap_and_nothing_carries_over():
    states, targets, num_ended = four_rounds(
        {0: (0, {0: (1, 0)}), 1: (1, {0: (2, 0)}), 2: (0, {0: (1, 0)})}
    )
    assert states == [0, 1, 2, 1, 2, 1, 2, 1, 2, 1, 0, 1] and num_ended == 2
    assert not targets[:10].any() and targets[10:].all()


def test_how_the_move_is_chosen_does_not_change_the_stored_policy():
    env = TicTacToeGame()

    def first_move(rate):
        settings = TrainSettings(
            num_games=32, moves_per_round=1, opening_exploration=rate, exploration_sharpness=0
        )
        games = self_play.new_games(env, 32)
        play = jit(functools.partial(self_play.play_round, settings, env))
        games, moves, _ = play(FixedAgent(20 * np.eye(9)[4]), games, KEY)
        return {board.tobytes() for board in np.asarray(games.positions.env.stones)}, moves.policy

    (greedy_boards, greedy_policy), (random_boards, random_policy) = first_move(0), first_move(1)
    assert len(greedy_boards) == 1 and len(random_boards) > 5
    np.testing.assert_array_equal(greedy_policy, random_policy)


def test_varied_openings_stop_exploring_after_every_length():
    settings = TrainSettings(
        moves_per_round=4, opening_moves=3, varied_openings=True, exploration=0
    )
    settings = settings.model_copy(update={"opening_exploration": 1, "exploration_sharpness": 0})
    env = TableGame({s: (s % 2, {0: (s + 1, 0), 1: (s + 1, 0)}) for s in range(9)})
    play = jit(functools.partial(self_play.play_round, settings, env))
    _, moves, _ = play(TableAgent(), self_play.new_games(env, 90), KEY)
    # A move that the search did not choose cuts the value target.
    explored = (np.asarray(moves.carry) == 0).reshape(4, 30, 3).any(1)
    assert explored.sum(0).tolist() == [3, 2, 1]


store = jit(lambda buffer, moves: replay.store(buffer, moves, 10))
sample = jit(lambda buffer: replay.sample(buffer, 0, 500, 1))


@given(st.integers(1, 11))
def test_the_replay_offers_exactly_its_newest_positions(num_rounds):
    buffer = replay.empty_replay(SETTINGS, TableGame({}), TableAgent())
    blank = jax.tree.map(lambda leaf: np.asarray(leaf)[:3], buffer.moves)
    for numbers in np.arange(1, 6 * num_rounds + 1, dtype=np.int32).reshape(-1, 3, 2):
        values = np.stack([numbers, -numbers], -1).astype(np.float32)
        buffer = store(buffer, blank._replace(observation=numbers, offset=values))
    examples = sample(buffer)
    assert set(examples.observation.tolist()) == set(range(1, 6 * num_rounds + 1)[-24:])
    np.testing.assert_array_equal(examples.value[:, 0], examples.observation)


@pytest.mark.parametrize(("num_games", "size", "newest"), [(3, 36, 12), (2, 8, 4), (1, 99, 12)])
def test_a_resized_replay_keeps_its_newest_rows_in_order(num_games, size, newest):
    env, agent = Connect2Game(), FixedAgent([0] * 4)
    arrays = to_arrays(jax.device_put(new_state(SETTINGS, env, agent)))
    ages = np.roll(np.arange(12.0), 5)[:, None] + [0, 100]  # a ring that has gone round
    arrays |= {
        "replay/value_target": np.stack([ages, -ages], -1),
        "replay/num_written": np.int32(17),
    }
    resized = SETTINGS.model_copy(update={"num_games": num_games, "replay_size": size})
    state, unfit = from_arrays(new_state(resized, env, agent), arrays)
    wanted = np.arange(12 - newest, 12)[:, None] + [0, 100, 0][:num_games]
    assert not unfit and state.replay.num_written == newest
    np.testing.assert_array_equal(state.replay.value_target[:newest, :, 0], wanted)


def augmented(env, observation, policy, count):
    policy = np.array(policy, np.float32)
    one = replay.Examples(np.array(observation, np.int8), policy > 0, policy, np.float32(0.5))
    examples = jax.tree.map(lambda leaf: np.stack([leaf] * count), one)
    result = jax.device_get(jit(make_augment(env))(examples, np.arange(count, dtype=np.uint32)))
    np.testing.assert_array_equal(result.legal, result.policy > 0)
    assert (result.value == 0.5).all()
    return result


@pytest.mark.parametrize("env", [TicTacToeGame(), Connect4Game(num_rows=3, num_cols=5)])
def test_augmentation_on_the_device_equals_the_game_s_own(env):
    state = np.random.default_rng(0).integers(-1, 2, env.shape, np.int8)
    policy = np.arange(env.num_actions(), dtype=np.float32)
    forms = env.symmetries(state, policy)
    result = augmented(env, state, policy, len(forms))
    np.testing.assert_array_equal(result.observation, [form[0] for form in forms])
    np.testing.assert_array_equal(result.policy, [form[1] for form in forms])


def test_symmetries_that_change_entries_work_and_the_identity_is_added():
    env = Connect2Game().replace_method(symmetries=lambda _, s, w: [(-s[::-1], w[::-1])])
    result = augmented(env, [1, 0, 0, 0], [0, 1, 2, 3], 2)
    assert result.observation.tolist() == [[1, 0, 0, 0], [0, 0, 0, -1]]
    assert result.policy.tolist() == [[0, 1, 2, 3], [3, 2, 1, 0]]


def test_symmetries_of_the_wrong_shape_are_refused():
    env = Connect4Game().replace_method(symmetries=lambda _, s, w: [(s.T, w)])
    with pytest.raises(UserError, match=r"symmetries\(\)\[0\] must keep the shapes \(6, 7\)"):
        make_augment(env)


def test_the_loss_ignores_illegal_moves_and_stays_finite():
    examples = replay.Examples(
        observation=jnp.zeros(2, int),
        legal=jnp.array([[True, True, False], [False] * 3]),
        policy=jnp.array([[1.0, 0, 0], [0, 0, 0]]),
        value=jnp.array([[1.0, -1], [0, 0]]),
    )
    _, losses = jit(learner.measure_losses)(TableAgent([-1000, -1000, 0]), examples)
    assert losses == pytest.approx((np.log(2) / 2, 0.5, 0, 0))


def test_cross_entropy_gives_its_gradient_and_logs_the_squared_error():
    examples = replay.Examples(
        jnp.zeros(1, int), jnp.ones((1, 3), bool), jnp.eye(3)[:1], jnp.array([[-1.0, 1]])
    )

    def loss(raw, kind):
        agent = TableAgent().replace(values=jnp.tanh(raw) * jnp.ones(128))
        return learner.measure_losses(agent, examples, settings=TrainSettings(value_loss=kind))[
            1
        ].value

    (squared, flat), (logged, steep) = (
        jit(jax.value_and_grad(functools.partial(loss, kind=kind)))(1.0)
        for kind in ("squared", "cross_entropy")
    )
    cross_entropy = float(jax.grad(lambda raw: -2 * jnp.log((1 - jnp.tanh(raw)) / 2))(1.0))
    assert (
        logged == squared and steep == pytest.approx(cross_entropy, rel=0.05) and steep > 2 * flat
    )


def test_only_learning_changes_batch_statistics():
    agent = BatchNormAgent((4,), 4)
    trainer = Trainer(SETTINGS, Connect2Game(), agent, new_state(SETTINGS, Connect2Game(), agent))
    trainer.store(trainer.start_playing(KEY))
    assert_same_arrays(trainer.agent, agent)
    trainer.learn(np.random.default_rng(0), [0.0], steps_before=0)
    assert_same_arrays(trainer.agent.parameters(), agent.parameters())
    assert not np.array_equal(trainer.agent.norm.ema_mean.averages, agent.norm.ema_mean.averages)


def test_a_match_balances_colours_and_follows_extra_turns():
    env = TableGame(chain([0, 0, 1, 0], [0, 0, 0, 1]))
    first, second = jit(play_match)(
        env, TableAgent(), TableAgent(), against_a_network(GameRunner(env), KEY)
    )
    assert (first == 1).all() and (second == 0).all()


def test_a_match_has_varied_paired_games_that_repeat_for_a_seed():
    match = jit(play_match)
    env, agent = Connect4Game(), FixedAgent(np.arange(7))
    runner = GameRunner(env)
    first, second = results = np.asarray(match(env, agent, agent, against_a_network(runner, KEY)))
    np.testing.assert_array_equal(first, 1 - second)
    assert 0.2 < first.mean() < 0.8
    np.testing.assert_array_equal(results, match(env, agent, agent, against_a_network(runner, KEY)))
    assert (results != match(env, agent, agent, against_a_network(runner, KEY + 1000))).any()
    # Stacking one column beats chance.
    assert match(env, agent, agent, against_random_moves(KEY)).mean() > 0.6


def test_across_chance_a_target_keeps_what_the_next_search_found_and_drops_the_luck():
    """A roll that is worth 0.1 on average leads to 0.5 by the network, and 0.6 by the search."""
    settings = SETTINGS.model_copy(update={"num_games": 1, "moves_per_round": 2})
    buffer = replay.empty_replay(settings, PigGame(), FixedAgent([0, 0]))
    moves = jax.tree.map(lambda leaf: leaf[:2], buffer.moves)._replace(
        context=Context(seat=np.zeros((2, 1), np.int8), is_chance=np.array([[True], [False]])),
        value_before_roll=np.array([[[0, 0]], [[0.5, -0.5]]], "f"),
        search_value=np.array([[[0.1, -0.1]], [[0.6, -0.6]]], "f"),
        offset=np.array([[[0.1, -0.1]], [[0.6, -0.6]]], "f"),
        carry=np.array([[1], [0]], "f"),
    )
    targets = replay.store(jax.device_put(buffer), moves, 4).value_target
    assert targets[:2, 0, 0] == pytest.approx([0.2, 0.6])
