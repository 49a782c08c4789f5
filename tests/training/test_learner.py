"""A learning step that takes its batch in parts."""

import jax
import numpy as np
import pytest

from agents.mlp import ResidualMLP
from helpers import CONNECT_FOUR
from paxzero.backend.compiler import jit
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.game_type import GameType
from paxzero.models.building import build
from paxzero.training import learner
from paxzero.training.optimizer import init_optimizer
from paxzero.training.precision import optimizer_dtype
from paxzero.training.replay import Examples

SETTINGS = TrainSettings(precision="float32")


def examples(count):
    generator = np.random.default_rng(0)
    boards, legal = generator.integers(-1, 2, (count, 6, 7), np.int8), np.ones((count, 7), bool)
    policy = generator.dirichlet(np.ones(7), count).astype("f")
    return Examples(boards, legal, policy, np.linspace([-0.2], 1, count, dtype="f") ** 3)


def step(agent, batch, **options):
    def run(agent, optimizer, batch):
        return learner.learn_step(SETTINGS, agent, optimizer, batch, 0.01, **options)

    return jit(run)(agent, init_optimizer(SETTINGS, agent), batch)


@pytest.mark.parametrize(
    ("name", "size", "game", "is_split"),
    [
        ("agents.connect_four_net.ConnectFourNet", 768, GameType(), True),
        ("agents.game_net.GameNet", 512, GameType(), True),
        ("agents.mlp.ResidualMLP", 512, GameType(), True),
        ("agents.mlp.ResidualMLP", 600, GameType(), False),
        ("agents.mlp.ResidualMLP", 512, GameType(num_players=1), False),
    ],
)
def test_a_step_has_the_whole_batch_s_losses_and_gradient(name, size, game, is_split):
    tower = {"channels": 4, "num_blocks": 1} if "GameNet" in name else {}
    agent = build(CONNECT_FOUR, {}, name, {"width": 16, "depth": 1, **tower})[2]
    batch = examples(size)
    assert learner._pays_to_split(agent, game, size) == (
        is_split and jax.default_backend() == "cpu"
    )

    def of_the_whole(weights):
        _, losses = learner.measure_losses(agent.update_parameters(weights), batch, game)
        return losses.policy + losses.value, losses

    gradients, expected = jit(jax.grad(of_the_whole, has_aux=True))(agent.parameters())
    _, optimizer, losses = step(agent, batch, game=game)
    np.testing.assert_allclose(losses, expected, rtol=1e-3)
    for moments, gradient in zip(optimizer.moments, jax.tree.leaves(gradients), strict=True):
        # After one step, the mean is a tenth of the gradient.
        assert np.linalg.norm(10 * moments.mean - gradient) <= 0.01 * np.linalg.norm(gradient)


@pytest.mark.parametrize(
    ("backend", "precision", "expected"),
    [
        ("cpu", "bfloat16", "bfloat16"),
        ("cpu", "float32", "float32"),
        ("gpu", "bfloat16", "float32"),
    ],
)
def test_the_optimiser_rounds_only_on_a_cpu(monkeypatch, backend, precision, expected):
    monkeypatch.setattr(jax, "default_backend", lambda: backend)
    assert optimizer_dtype(TrainSettings(precision=precision)) == expected


class WithBatchNorm(ResidualMLP):
    def __init__(self):
        super().__init__((6, 7), 7, width=8, depth=1)
        self.norm = pax.BatchNorm2D(1)

    def __call__(self, observation, batched=False):
        return super().__call__(self.norm(observation[..., None].astype("f"))[..., 0], batched)


def test_a_subclass_with_batch_normalisation_keeps_its_statistics():
    pax.seed_rng_key(0)
    before = WithBatchNorm()
    after = step(before, examples(512))[0]
    old, new = (np.ravel(jax.tree.leaves(agent.norm.ema_var.averages)) for agent in (before, after))
    assert new == pytest.approx(2 / 3, abs=0.02) and old != pytest.approx(2 / 3, abs=0.02)
