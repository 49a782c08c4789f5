import os
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import utils
from agents.mlp import ResidualMLP
from games.connect_two import Connect2Game
from helpers import CONNECT_TWO, MLP, assert_same_arrays, run_python
from paxzero.backend.pax_bridge import pax
from toys import BatchNormAgent


def test_step_and_reset_leave_their_argument_alone():
    start = Connect2Game()
    moved, reward = utils.env_step(start, 1)
    assert reward == 0 and not start.observation().any()
    assert_same_arrays(utils.reset_env(moved), start)
    assert moved.observation().tolist() == [0, 1, 0, 0]


def test_replicate_and_select_tree():
    a, b = Connect2Game(), utils.env_step(Connect2Game(), 0)[0]
    batch, rewards = jax.vmap(utils.env_step)(utils.replicate(b, 3), jnp.array([0, 1, 2]))
    assert rewards.tolist() == [-1, 0, 0] and batch.stones.shape == (3, 2, 1)
    assert_same_arrays(utils.select_tree(True, a, b), a)
    assert_same_arrays(jax.jit(utils.select_tree)(jnp.array(False), a, b), b)


def test_batched_policy_returns_the_changed_agent_and_keeps_the_old():
    agent = BatchNormAgent((4,), 4)
    before = jax.device_get(agent.state_dict())
    changed, (logits, values) = utils.batched_policy(agent, jnp.eye(4))
    assert logits.shape == (4, 4) and values.shape == (4,)
    assert_same_arrays(agent.state_dict(), before)
    assert not np.array_equal(changed.norm.ema_mean.averages, agent.norm.ema_mean.averages)


def test_a_saved_model_loads_and_needs_only_numpy(tmp_path):
    pax.seed_rng_key(7)
    agent = ResidualMLP(input_dims=(4,), num_actions=4)
    utils.save_model(agent, tmp_path / "new" / "folder", 3)
    assert_same_arrays(utils.load_model(CONNECT_TWO, MLP, str(tmp_path / "new/folder"), 3), agent)
    script = (
        "import pickle, sys; weights = pickle.load(open('new/folder/model_iteration_3.pkl', 'rb'));"
        "print(type(weights['stem']['weight']).__module__, 'jax' in sys.modules)"
    )
    assert run_python("-c", script, cwd=tmp_path) == (0, "numpy False\n")


def test_load_model_uses_the_run_s_recorded_arguments(reference_run):
    agent = utils.load_model(CONNECT_TWO, MLP, reference_run, 2)
    assert agent.stem.weight.shape == (8, 16)
    stored = pickle.loads((reference_run / "model_iteration_2.pkl").read_bytes())
    assert_same_arrays(agent.state_dict(), stored)


def test_make_directories(tmp_path):
    path = utils.make_directories(tmp_path / "a", "b")
    assert path == str(tmp_path / "a" / "b") and os.path.isdir(path)
    assert utils.make_directories(str(tmp_path / "a"), "b") == path


def test_import_class():
    assert utils.import_class(CONNECT_TWO) is Connect2Game
    with pytest.raises(ValueError, match=f"Did you mean {CONNECT_TWO}"):
        utils.import_class("games.connect_two.ConnectTwoGame")
