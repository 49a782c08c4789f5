"""Flax and Equinox modules, and a user's optimiser and losses."""

import json
import re
import sys
from pathlib import Path

import jax
import numpy as np
import optax
import pytest

import paxzero
from games.tic_tac_toe import TicTacToeGame
from helpers import CONNECT_TWO, MLP, QUICK, TIC_TAC_TOE
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.models.building import build
from paxzero.storage.trees import named_leaves
from paxzero.training import learner
from paxzero.training.optimizer import init_optimizer
from paxzero.training.replay import Examples

other_networks = pytest.importorskip("other_networks")
FLAX, EQUINOX = "other_networks.FlaxNet", "other_networks.EquinoxNet"
BOARDS = np.random.default_rng(0).integers(-1, 2, (16, 3, 3), np.int8)
EXAMPLES = Examples(
    BOARDS, np.ones((16, 9), bool), np.eye(9, dtype="f")[np.arange(16) % 9], np.ones((16, 2), "f")
)
TINY = {"num_games": 8, "moves_per_round": 4, "rounds_per_iteration": 2, "replay_size": 96}
TINY |= {"batch_size": 32, "num_simulations": 2, "skip_check": True, "eval_interval": 0}


def step(agent, **settings):
    settings = TrainSettings.parse({"precision": "float32", **settings})
    take = jax.jit(lambda *both: learner.learn_step(settings, *both, EXAMPLES, 0.01))
    return take(agent, init_optimizer(settings, agent))


@pytest.mark.parametrize("name", [FLAX, EQUINOX])
def test_a_step_changes_weights_and_state_and_the_files_keep_both(name, tmp_path):
    before = build(TIC_TAC_TOE, {}, name, {"width": 2})[2]
    after = step(before, precision="bfloat16")[0]
    old, new = named_leaves(before), named_leaves(after)
    changed = {name for name in old if (old[name] != new[name]).any()}
    for part in ("weights/conv", "weights/head", "state/(norm|state)", "state/.*(key|count)"):
        assert any(re.match(part, name) for name in changed), part

    answers = jax.jit(lambda agent: agent(BOARDS, batched=True))
    named = {"game": TIC_TAC_TOE, "agent_args": {"width": 2}}
    path = paxzero.export(after, tmp_path / "net.safetensors", **named)
    with pytest.raises(UserError, match="neither built in nor under the working directory"):
        paxzero.open_model(path)
    opened = paxzero.open_model(path, agent=name).agent
    logits, values = answers(opened)
    np.testing.assert_array_equal(logits, answers(after.eval())[0])
    # Neither dropout nor the batch's statistics are left in evaluation mode.
    np.testing.assert_allclose(jax.jit(lambda: opened(BOARDS[3]))()[1], values[3], atol=1e-6)
    assert type(opened.unwrap()).__name__ == name.partition(".")[2]


@pytest.mark.slow
@pytest.mark.parametrize("name", [FLAX, EQUINOX])
def test_a_run_resumes_exactly_and_exports(name, tmp_path):
    def train(folder, **more):
        return paxzero.train(TIC_TAC_TOE, agent=name, save_path=tmp_path / folder, **TINY, **more)

    whole = train("whole", num_iterations=2)
    train("parts", num_iterations=2, callback=lambda metrics: True)
    models = [paxzero.open_model(run, agent=name) for run in (whole, train("parts"))]
    np.testing.assert_equal(*(jax.device_get(named_leaves(model.agent)) for model in models))
    for ending in ("", ".pkl", ".zip", ".onnx"):
        assert paxzero.export(whole, tmp_path / f"out{ending}", agent=name).exists()


def test_a_live_module_is_judged_by_its_own_outputs():
    from flax import nnx

    network = other_networks.FlaxNet((3, 3), 9, rngs=nnx.Rngs(0))
    game, _ = TicTacToeGame().step(4)
    analysis = paxzero.analyze(network, game, num_simulations=0)
    network.eval()
    logits, values = nnx.jit(lambda net: net(game.canonical_observation()[None]))(network)
    assert analysis.values == pytest.approx([-float(values[0]), float(values[0])], abs=1e-6)
    assert analysis.action == np.argmax(np.where(game.invalid_actions(), -np.inf, logits[0]))


def small_mlp():
    return build(TIC_TAC_TOE, {}, MLP, {"width": 4, "depth": 0})[2]


def mean_value(batch):
    return 3 * batch.network(batch.observation, batched=True)[1].mean() - batch.value.mean()


@pytest.mark.parametrize(
    ("settings", "rate", "decay"),
    [({"optimizer": "optax.sgd"}, 0.01, 0.1), ({"optimizer": optax.sgd(0.5)}, 0.5, 0)],
)
def test_a_step_of_sgd_follows_the_gradient_of_all_the_losses(settings, rate, decay):
    def loss(agent):
        logits, values = agent(BOARDS, batched=True)
        usual = optax.softmax_cross_entropy(logits, EXAMPLES.policy) + (values - 1) ** 2
        return usual.mean() + 2 * values.mean(), 2 * values.mean()

    agent = small_mlp()
    gradients, extra = jax.jit(jax.grad(loss, has_aux=True))(agent)
    after, _, losses = step(agent, extra_losses=mean_value, **settings)
    assert float(losses.extra) == pytest.approx(float(extra), abs=1e-6)
    for old, gradient, new in zip(*map(jax.tree.leaves, (agent, gradients, after)), strict=True):
        old, gradient = np.asarray(old), np.asarray(gradient)
        expected = old - rate * (gradient + decay * (old.ndim > 1) * old)
        np.testing.assert_allclose(new, expected, atol=1e-6)


def test_a_mask_picks_weights_by_name_and_a_state_may_hold_a_key():
    frozen = optax.masked(optax.set_to_zero(), lambda ws: {name: "stem" in name for name in ws})
    agent = small_mlp()
    after, state, _ = step(agent, optimizer=optax.chain(optax.noisy_sgd(0.1, key=0), frozen))
    assert (after.stem.weight == agent.stem.weight).all()
    assert (after.head.weight != agent.head.weight).all()
    assert {np.asarray(leaf).dtype.kind for leaf in jax.tree.leaves(state)} == {"i", "u"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"optimizer": "optax.adamm"}, "Did you mean adam"),
        ({"optimizer": "adam"}, "as in optax.adam"),
        ({"optimizer": "optax.scale_by_adam"}, "learning_rate"),
        ({"optimizer": "optax.adam", "optimizer_args": "b3=1"}, "b3"),
        ({"extra_losses": [lambda batch: batch.value]}, "gives one number"),
    ],
)
def test_a_slip_is_named(settings, cause):
    with pytest.raises(UserError, match=cause):
        step(small_mlp(), **settings)


@pytest.mark.parametrize("setting", ["optimizer", "extra_losses"])
def test_a_stored_run_cannot_have_a_stranger_s_module_imported(cli, run, setting, monkeypatch):
    (elsewhere := run / "installed").mkdir()
    (elsewhere / "stranger.py").write_text("raise AssertionError('imported')")
    monkeypatch.syspath_prepend(elsewhere)
    record = json.loads((run / "run.json").read_text())
    for name, cause in [("stranger.f", "importing it runs its code"), ("<object>", "it again")]:
        record["settings"][setting] = name if setting == "optimizer" else [name]
        Path(run, "run.json").write_text(json.dumps(record))
        assert cause in cli("train", "--save-path", run, "--num-iterations", 9).refusal()
    assert "stranger" not in sys.modules


@pytest.mark.slow
def test_a_run_resumes_with_its_optimiser_and_losses(cli):
    Path("mine.py").write_text("def one(batch):\n    return 1 + 0 * batch.value.sum()\n")
    own = ["--optimizer", "optax.lion", "--optimizer-args", "b1=0.8", "--extra-losses", "mine.one"]
    cli("train", *QUICK, *own, "--num-iterations", 1).success()
    again = ["--game", CONNECT_TWO, "--num-iterations", 2]
    assert "name it again" in cli("train", *again).refusal()
    assert "do not fit" not in cli("train", *again, *own[-2:]).success()
    without = ["--optimizer", "none", "--extra-losses", "none", "--num-iterations", 3]
    assert "optimizer do not fit" in cli("train", "--game", CONNECT_TWO, *without).success()
    metrics = paxzero.read_metrics("runs/Connect2Game")
    assert [row["extra_loss"] for row in metrics] == [1, 1, None]
