"""The programs that a GPU gets. Without one, the CPU stands in for it."""

import jax
import jax.numpy as jnp
import numpy as np

from games.connect_two import Connect2Game
from paxzero.backend.compiler import on_the_cpu
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game import positions
from paxzero.models.building import DEFAULT_AGENT, build
from paxzero.training import cell_targets, trainer
from paxzero.training.state import new_state
from toys import BatchNormAgent

SETTINGS = TrainSettings(
    num_games=4, moves_per_round=4, replay_size=16, num_simulations=2, batch_size=8, eval_interval=0
)


class WithALooseMean(BatchNormAgent):
    """Its `mean` begins as one integer, and becomes a row of floats."""

    def __init__(self, input_dims, num_actions):
        super().__init__(input_dims, num_actions)
        self.mean = jnp.array(0)

    def __call__(self, observation, batched=False):
        if self.training:
            self.mean = 0.9 * self.mean + 0.1 * observation.mean(0)
        return super().__call__(observation, batched)


def learn_in_calls_of(monkeypatch, steps):
    for module in ("programs", "trainer"):
        monkeypatch.setattr(f"paxzero.training.{module}.steps_per_call", lambda: steps)
    pax.seed_rng_key(0)
    env, agent = Connect2Game(), WithALooseMean((4,), 4)
    run = trainer.Trainer(SETTINGS, env, agent, new_state(SETTINGS, env, agent))
    run.store(run.start_playing(np.array([1, 2], np.uint32)))
    # Steps 57 to 70: full calls, a short one up to the new bases at 64, and a short last one
    losses = run.learn(np.random.default_rng(0), np.linspace(0.01, 0.001, 14), steps_before=56)
    return run, np.array(losses)


def test_steps_in_one_call_learn_what_single_steps_do(monkeypatch):
    (single, losses), (looped, looped_losses) = (learn_in_calls_of(monkeypatch, n) for n in (1, 5))
    assert looped.agent.mean.shape == (4,)
    assert losses.shape == (14, 4) and looped.state.optimizer.num_steps == 14
    np.testing.assert_allclose(looped_losses, losses, atol=1e-4)
    for ours, theirs in zip(*(jax.tree.leaves(run.agent) for run in (looped, single)), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


class WithProducts(Connect2Game):
    def step(self, action):
        return super().step((jnp.eye(4)[action] @ jnp.arange(4.0)).astype(jnp.int32))

    def invalid_actions(self):
        return super().invalid_actions() @ jnp.eye(4) > 0

    def canonical_observation(self):
        return super().canonical_observation() @ jnp.eye(4)

    def cell_targets(self):
        return self.canonical_observation()


def test_a_gpu_does_not_round_the_products_in_a_game_s_rules(monkeypatch):
    def rules(games):
        step = positions.advance(games, jnp.zeros(2, jnp.int32))
        cells = cell_targets.after_move(env, agent, games, step.positions, jnp.ones(2, bool))
        return positions.legal_actions(step.positions), positions.observe(step.positions), cells

    _, env, agent = build(f"{__name__}.WithProducts", {}, DEFAULT_AGENT, {"channels": 2})
    games = positions.start_positions(env, 2)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    with jax.default_matmul_precision(None):
        lines = jax.jit(rules).lower(games).as_text().splitlines()
    products = [line for line in lines if "dot_general" in line]
    assert len(products) >= 4 and all("HIGHEST" in line for line in products)


def test_the_cpu_is_used_beside_a_gpu_unless_it_was_left_out(monkeypatch):
    def only_the_gpu(backend):
        raise RuntimeError(f"Unknown backend {backend}")

    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    with on_the_cpu():
        assert jax.default_device.value.platform == "cpu"
    monkeypatch.setattr(jax, "local_devices", only_the_gpu)
    with on_the_cpu():
        assert jax.default_device.value is None
