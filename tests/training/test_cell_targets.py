"""Targets for each cell, and the games that self-play leaves because they are settled."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from agents.mlp import ResidualMLP
from agents.resnet import ResNet
from games.go import GoGame
from games.tic_tac_toe import TicTacToeGame
from paxzero.backend.compiler import jit
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.game.positions import advance, start_positions
from paxzero.models.building import build
from paxzero.training import cell_targets, replay, self_play
from paxzero.training.symmetry import make_augment
from toys import END, NUM_STATES, TableAgent, TableGame

KEY = np.array([1, 2], np.uint32)
SETTINGS = TrainSettings(
    num_games=2, moves_per_round=3, replay_size=24, num_simulations=1, td_lambda=1, settled_at=0.9
)
PLAYERS = [0, 0, 1, 0, 1]
SIGNS = 1 - 2 * np.array(PLAYERS)
FINAL = np.array([1, -0.5])  # for player 0, who is to move at the end


class OneLine(TableGame):
    """Five forced moves."""

    def __init__(self):
        following = [1, 2, 3, 4, END]
        super().__init__({s: (PLAYERS[s], {1: (following[s], 0)}) for s in range(5)})

    def cell_targets(self):
        return jnp.where(self.state == END, FINAL, np.nan)


class Forecaster(TableAgent):
    """Expects the same cells everywhere, for player 0."""

    def __init__(self, forecast):
        super().__init__(values=0.25)
        signs = np.resize(SIGNS, NUM_STATES)[:, None]
        self.cells = jnp.asarray(signs * np.arctanh(forecast), jnp.float32)

    def with_cells(self, observations):
        logits, values = self(observations)
        return logits, values[:, None], self.cells[observations]


@jit
def play_and_store(env, agent, games, buffer):
    games, moves, tally = self_play.play_round(SETTINGS, env, agent, games, KEY)
    return games, replay.store(buffer, moves, env.max_num_steps()), tally


def play(forecast, num_rounds):
    env, agent = OneLine(), Forecaster(forecast)
    games, buffer = self_play.new_games(env, 2), replay.empty_replay(SETTINGS, env, agent)
    for _ in range(num_rounds):
        games, buffer, tally = play_and_store(env, agent, games, buffer)
    return jax.device_get((games, buffer, tally))


def test_an_unfinished_game_takes_the_forecast_and_a_finished_one_mostly_the_truth():
    forecast = np.array([0.5, 0.25])
    early = play(forecast, 1)[1].cell_target[:3, 0]
    np.testing.assert_allclose(early, SIGNS[:3, None] * forecast, atol=2e-3)
    blend = 0.7 * FINAL + 0.3 * forecast
    wanted = np.array([1, 1, -1, 1, -1, 1])[:, None] * [blend, blend, blend, FINAL, FINAL, forecast]
    np.testing.assert_allclose(play(forecast, 2)[1].cell_target[:6, 0], wanted, atol=2e-3)


def test_a_settled_game_ends_with_the_network_s_opinion_but_some_are_played_out():
    forecast = np.array([0.95, -0.95])
    games, _, tally = play(forecast, 1)
    assert games.positions.env.state.tolist() == [3, 0]
    assert tally[:5] == (1, 1, 0, 0, 3)
    buffer = play(forecast, 2)[1]
    np.testing.assert_allclose(buffer.cell_target[:3, 1], SIGNS[:3, None] * forecast, atol=2e-3)
    np.testing.assert_allclose(buffer.value_target[:3, :, 0].T, [[0] * 3, [0.25] * 3], atol=1e-3)


@pytest.mark.parametrize("on_host", [False, True])
def test_cells_turn_with_the_board(on_host):
    env = TicTacToeGame()
    if on_host:  # as for any symmetry that changes entries
        env = env.replace_method(
            symmetries=lambda _, s, w: [(s[::-1] + 100, w.reshape(3, 3)[::-1].ravel())]
        )
    board = np.arange(9, dtype=np.float32)
    one = replay.Examples(board.reshape(3, 3), board > 0, board, 0.0, board.astype(np.float16))
    examples = jax.tree.map(lambda leaf: np.stack([leaf] * 8), one)
    turned = jit(make_augment(env))(examples, np.arange(8, dtype=np.uint32))
    np.testing.assert_array_equal(turned.cells, turned.observation.reshape(8, 9) % 100)
    assert len(np.unique(turned.cells, axis=0)) == (2 if on_host else 8)


@pytest.mark.parametrize(
    "arguments", [{}, {"last_move_passes_the_turn": False}, {"view": "by colour"}]
)
def test_where_stones_are_counted_the_target_is_the_last_board_as_the_mover_sees_it(arguments):
    _, env, agent = build("variants.Converts", arguments, None, {})
    assert cell_targets.num_cells(env, agent) == 15

    @jit
    def move(before, action):
        step = advance(before, action)
        return step.positions, cell_targets.after_move(
            env, agent, before, step.positions, action >= 0
        ).offset

    positions = start_positions(env, 4)
    for action in np.random.default_rng(0).permuted(np.tile(np.arange(15), (4, 1)), axis=1).T:
        mover, (positions, targets) = positions.env.turn, move(positions, action)
        if int(positions.num_moves[0]) > 13:  # one move of each player
            np.testing.assert_array_equal(targets, positions.env.board * mover[:, None])


def test_the_loss_is_least_where_the_forecast_equals_the_target():
    targets = jnp.array([-0.9, 0, 0.3])
    slopes = jax.grad(cell_targets.cell_loss)(
        jnp.arctanh(targets) + jnp.array([0, 0.1, 0]), targets
    )
    np.testing.assert_allclose(slopes, [0, np.tanh(0.1) / 3, 0], atol=1e-6)


def test_they_take_both_a_game_and_a_network_and_must_fit():
    go, shape = GoGame(3), (3, 3, 16)
    assert cell_targets.num_cells(go, ResNet(shape, 10)) == 9
    assert cell_targets.num_cells(go, ResidualMLP(shape, 10)) == 0
    assert cell_targets.num_cells(TicTacToeGame(), ResNet((3, 3), 9)) == 0
    with pytest.raises(UserError, match="cell_targets gives 4 numbers"):
        cell_targets.num_cells(
            go.replace_method(cell_targets=lambda _: jnp.zeros(4)), ResNet(shape, 10)
        )
