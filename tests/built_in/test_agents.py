import jax
import numpy as np
import pytest
from agents.gomoku_net import GomokuNet

from agents._connect_four_inputs import describe
from agents._layers import ColumnDense
from agents.connect_four_net import ConnectFourNet
from agents.mlp import ResidualMLP
from agents.resnet import ResNet
from games.connect_four import Connect4Game
from helpers import play_out
from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.kit.grids import line_incidence

SHAPES = [(), (4,), (3, 5), (3, 5, 2), (3, 2, 2, 2)]


@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        *((kind, shape) for kind in (ResidualMLP, ResNet) for shape in SHAPES),
        *((ConnectFourNet, shape) for shape in [(6, 5), (3, 5), (1, 5)]),
        (GomokuNet, (1, 5)),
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


def plain_inputs(board):
    """Connect Four's inputs for the left half of a board with the first player's stones as 1."""
    rows, columns = board.shape
    lines = [np.flatnonzero(line) for line in line_incidence((rows, columns), 4).T]
    flat, width = board.reshape(-1), (columns + 1) // 2
    cells = [cell for cell in range(board.size) if cell % columns < width]

    def through(cell, side, count):
        if cell < 0 or flat[cell]:
            return 0
        return sum(
            cell in n and -side not in flat[n] and side * flat[n].sum() == count for n in lines
        )

    def shadowed(cell, side):
        return any(through(c, -side, 3) for c in range(cell + columns, board.size, columns))

    inputs = [flat[cell] == side for side in (1, -1) for cell in cells]
    for side in (1, -1):
        inputs += [(0.7 if shadowed(c, side) else 2) * (through(c, side, 3) > 0) for c in cells]
    for side in (1, -1):
        for line in (line for line in lines if 2 * (line % columns).sum() <= 4 * (columns - 1)):
            weight = 0.4 if any(shadowed(cell, side) for cell in line) else 1
            inputs.append((-side not in flat[line]) * (0.5 + 0.35 * abs(flat[line].sum())) * weight)
    for height in (1, 2):
        tops = [((board[:, c] == 0).sum() - height) * columns + c for c in range(width)]
        for side, count, scale in ((1, 3, 2), (-1, 3, 2), (1, 2, 0.5), (-1, 2, 0.5)):
            inputs += [min(scale * through(cell, side, count), 2) for cell in tops]
    return [*inputs, 1 - 2 * flat.sum()]


@pytest.mark.parametrize("shape", [(6, 7), (5, 4)])
def test_connect_four_s_inputs_are_what_plain_loops_give(shape):
    generator, boards = np.random.default_rng(0), []
    for num_stones in range(0, shape[0] * shape[1], 3):
        board = np.zeros(shape, np.int8)
        for ply in range(num_stones):
            column = generator.choice(np.flatnonzero(board[0] == 0))
            board[(board[:, column] == 0).sum() - 1, column] = (-1) ** ply
        boards.append(board)
    views = jit(describe)(np.array([board * (1 - 2 * board.sum()) for board in boards])).views
    for index, board in enumerate(boards):
        wanted = [plain_inputs(board), plain_inputs(board[:, ::-1])]
        np.testing.assert_allclose(views[..., index], wanted, atol=1e-5)


def test_a_column_layer_has_the_gradients_of_its_formula():
    generator = np.random.default_rng(0)
    layer = ColumnDense(3, 4).replace(bias=jax.device_put(generator.random(4, np.float32)))
    x = generator.random((3, 5, 2), np.float32)

    def formula(layer, x):
        return jax.numpy.einsum("io,icb->ocb", layer.weight, x) + layer.bias[:, None, None]

    ours, plain = (
        jit(jax.grad(lambda layer, x, f=f: (f(layer, x) ** 2).sum(), (0, 1)))(layer, x)
        for f in (ColumnDense.__call__, formula)
    )
    for a, b in zip(jax.tree.leaves(ours), jax.tree.leaves(plain), strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-5)
