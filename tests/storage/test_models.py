"""Pickles, and what a model file may and may not make paxzero do."""

import json
import os
import pickle
import sys

import jax
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import utils
from agents.mlp import ResidualMLP
from helpers import CONNECT_TWO, MLP, ROOT, run_python, snapshot
from paxzero.base.errors import UserError
from paxzero.base.settings import ModelOptions
from paxzero.models.loading import open_model
from paxzero.storage import pickles

reusing_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read(tmp_path, content):
    (tmp_path / "model.pkl").write_bytes(content)
    return pickles.read(tmp_path / "model.pkl")[0]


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
    for ours, theirs in zip(found.values(), jax.tree.leaves(tree), strict=True):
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


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda w: w["stem"].pop("bias"), "stem/bias is missing"),
        (lambda w: w.update(extra=np.zeros(1)), "extra is not expected"),
        (lambda w: w["head"].update(bias=None), r"head/bias is missing"),
        (lambda w: w["head"].update(bias=np.zeros(6, "f")), r"is float32\[6\], not float32\[5\]"),
        (lambda w: w["head"].update(bias=np.zeros(5, "i")), r"is int32\[5\], not float32\[5\]"),
        (lambda w: w["layers"].pop(), "layers/0/bias is missing"),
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


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_mutated_files_load_or_are_refused_within_caps_on_memory_and_time(tmp_path):
    status, output = run_python(ROOT / "tests/fuzz_loaders.py", 60, cwd=tmp_path)
    assert status == 0, output
    refused = json.loads(output)  # and nothing else was printed
    assert len(refused) >= 15 and min(refused.values()) > 20
