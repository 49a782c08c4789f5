"""Pickles, exports, and what a model file may and may not make paxzero do."""

import json
import os
import pickle
import shutil
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import utils
from agents.mlp import ResidualMLP
from helpers import CONNECT_TWO, MLP, assert_same_arrays, run_python, snapshot
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.storage import orbax_export, pickles
from paxzero.storage.models import open_model
from paxzero.storage.weights import load_weights
from toys import BatchNormAgent

reusing_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read(tmp_path, content):
    (tmp_path / "model.pkl").write_bytes(content)
    return pickles.read_weights(tmp_path / "model.pkl")


@reusing_tmp_path
@given(
    hnp.arrays(
        hnp.floating_dtypes() | hnp.integer_dtypes() | hnp.boolean_dtypes(),
        hnp.array_shapes(min_dims=0, min_side=0),
    ),
    st.sampled_from([3, 4, 5]),
)
def test_any_numeric_array_reads_as_numpy_wrote_it(tmp_path, array, protocol):
    tree = {"plain": array, "others": [array.T, np.float32(1.5)]}
    found = read(tmp_path, pickle.dumps(tree, protocol))
    for ours, theirs in zip(jax.tree.leaves(found), jax.tree.leaves(tree), strict=True):
        assert ours.dtype.name == theirs.dtype.name and ours.shape == theirs.shape
        np.testing.assert_array_equal(ours, theirs)


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for hidden in (MakesAFolder(), np.array([None]), np.zeros(1, [("field", "O")])):
        with pytest.raises(UserError, match="only NumPy arrays and containers"):
            read(tmp_path, pickle.dumps({"stem": hidden}))
    assert not (tmp_path / "ran").exists()


def nested(depth, width):
    tree = [1]
    for _ in range(depth):
        tree = [tree] * width
    return pickle.dumps(tree)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"hello\n",
        b"PK\x03\x04",
        b"\x80\x04Nr\xff\xff\xff\x7f.",  # claims memo slot 2**31
        b"\x80\x05\x96" + (2**40).to_bytes(8, "little"),  # claims a terabyte
        nested(100, 1),
        nested(40, 10),
    ],
    ids=range(7),
)
def test_foreign_and_inflated_files_are_refused(tmp_path, content):
    with pytest.raises(UserError, match=r"model\.pkl is damaged, or is not"):
        read(tmp_path, content)


def test_mutated_pickles_load_or_are_refused_with_a_message(tmp_path):
    agent = ResidualMLP((1,), 1, width=1, depth=1)
    content, generator, refused = pickles.dump_weights(agent), np.random.default_rng(0), 0
    for _ in range(500):
        mutated = bytearray(content)
        mutated[generator.integers(len(content))] = generator.integers(256)
        try:
            load_weights(agent, read(tmp_path, mutated), tmp_path)
        except UserError:
            refused += 1
    assert refused > 300


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda w: w["stem"].pop("bias"), "stem/bias is missing"),
        (lambda w: w.update(extra=np.zeros(1)), "extra is not a weight"),
        (lambda w: w["head"].update(bias=None), r"head/bias is None, not float32\[5\]"),
        (lambda w: w["head"].update(bias=np.zeros(6, "f")), r"is float32\[6\], not float32\[5\]"),
        (lambda w: w["head"].update(bias=np.zeros(5, "i")), r"is int32\[5\], not float32\[5\]"),
        (lambda w: w["layers"].pop(), "layers is a sequence of 0, not a sequence of 1"),
        (lambda w: w["layers"][0]["bias"].fill(np.nan), "layers/0/bias holds NaN"),
    ],
)
def test_every_leaf_is_checked_against_the_agent(run, change, cause):
    path = run / "model_iteration_4.pkl"
    weights = pickle.loads(path.read_bytes())
    change(weights)
    path.write_bytes(pickle.dumps(weights))
    with pytest.raises(UserError, match=cause):
        utils.load_model(CONNECT_TWO, MLP, run, 4)


def test_a_user_s_network_round_trips_through_both_formats(tmp_path):
    agent = BatchNormAgent((4,), 4).set_attribute("half", jnp.arange(3, dtype=jnp.bfloat16) / 3)
    blank = jax.tree.map(jnp.zeros_like, agent)
    assert_same_arrays(
        load_weights(blank, read(tmp_path, pickles.dump_weights(agent)), tmp_path), agent
    )
    record = orbax_export.ExportRecord(game="", game_args={}, agent="", agent_args={}, iteration=0)
    orbax_export.write_export(tmp_path / "out", agent, record)
    assert_same_arrays(
        load_weights(blank, orbax_export.read_weights(tmp_path / "out"), tmp_path), agent
    )


PLAIN_ORBAX = """
import os, pickle, sys
import jax, numpy as np, orbax.checkpoint as ocp
restored = ocp.StandardCheckpointer().restore(os.path.abspath("exports/best"))
pickled = pickle.load(open("run/model_iteration_4.pkl", "rb"))
assert all(jax.tree.leaves(jax.tree.map(np.array_equal, restored, pickled)))
assert "paxzero" not in sys.modules
"""


def test_an_export_restores_with_plain_orbax_and_is_a_model(cli, run, tmp_path):
    cli("export", "run", "exports/best").success()
    status, output = run_python("-c", PLAIN_ORBAX, cwd=tmp_path)
    assert status == 0, output
    assert os.listdir("exports") == ["best"]
    assert "already exists" in cli("export", "run", "exports/best").refusal()

    flags = ["--moves", "1", "--json", "--num-simulations", 0]
    from_run = cli("analyze", "run", *flags).success()
    shutil.rmtree(run)
    shutil.move("exports/best", "moved")
    assert cli("analyze", "moved", *flags).success() == from_run

    for path in Path("moved").rglob("*"):
        if path.is_file() and path.parent.name == "d":
            path.write_bytes(b"")
    assert "moved is damaged" in cli("analyze", "moved").refusal()


def test_a_bare_pickle_needs_its_game_named(cli):
    utils.save_model(ResidualMLP((4,), 4), "bare", 1)
    assert "--game" in cli("analyze", "bare").refusal()
    cli("analyze", "bare", "--game", CONNECT_TWO, "--num-simulations", 0).success()


@pytest.mark.parametrize("role", ["game", "agent"])
def test_a_file_s_word_imports_nothing_from_elsewhere(cli, run, tmp_path, monkeypatch, role):
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed/stranger.py").write_text("open('imported', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path / "installed")
    record = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps({**record, role: "stranger.Thing"}))
    assert f"name it with --{role}" in cli("analyze", run).refusal()
    assert not (tmp_path / "imported").exists()


def test_reading_a_run_writes_nothing(reference_run):
    before = snapshot(reference_run)
    assert open_model(reference_run, ModelOptions()).iteration == 4
    assert snapshot(reference_run) == before
