import jax
import numpy as np
import pytest

from agents.connect_four_net import ConnectFourNet
from agents.mlp import ResidualMLP
from agents.resnet import ResNet
from games.connect_four import Connect4Game
from helpers import play_out
from paxzero.base.compiler import jit
from paxzero.base.pax_bridge import pax

SHAPES = [(), (4,), (3, 5), (3, 5, 2), (3, 2, 2, 2)]


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        *((kind, shape) for kind in (ResidualMLP, ResNet) for shape in SHAPES),
        *((ConnectFourNet, shape) for shape in [(6, 5), (3, 5), (1, 5)]),
    ],
)
def test_a_position_gets_the_same_answer_alone_and_in_a_batch(kind, shape):
    agent = kind(input_dims=shape, num_actions=5)
    batch = np.random.default_rng(0).integers(-1, 2, (3, *shape), np.int8)
    both = jit(lambda agent, batch: (agent(batch, batched=True), agent(batch[1])))
    (logits, values), (alone_logits, alone_value) = jax.device_get(both(agent, batch))
    assert logits.shape == (3, 5) and values.shape == (3,) and alone_value.shape == ()
    assert (np.abs(values) <= 1).all() and values.any()
    np.testing.assert_allclose(alone_logits, logits[1], atol=1e-5)
    np.testing.assert_allclose(alone_value, values[1], atol=1e-5)


def test_the_seed_decides_the_first_weights():
    def weights(seed):
        pax.seed_rng_key(seed)
        return np.asarray(ResidualMLP((4,), 4).stem.weight)

    assert (weights(1) == weights(1)).all() and (weights(1) != weights(2)).all()


@pytest.mark.parametrize("num_cols", [6, 7])
def test_the_connect_four_network_mirrors_its_answer_with_the_board(num_cols):
    env, _ = play_out(Connect4Game(num_cols=num_cols), [0, 1, 1, 2, 2, 3, 2, 3, 3, 5])
    board = np.asarray(env.canonical_observation())
    call = jit(lambda agent, boards: agent(boards, batched=True))
    logits, values = call(ConnectFourNet(board.shape, num_cols), np.stack([board, board[:, ::-1]]))
    np.testing.assert_allclose(logits[0], logits[1][::-1], atol=1e-6)
    np.testing.assert_allclose(values[0], values[1], atol=1e-6)
    assert not np.allclose(logits[0], logits[1], atol=1e-4)
