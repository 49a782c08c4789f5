"""Every form of a model gives what its pickle does, in paxzero and in other programs."""

import bz2
import json
import os
import pickle
import shutil
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import safetensors.numpy

import paxzero
import utils
from helpers import CONNECT_TWO, MLP, ROOT, assert_same_arrays, run_python, snapshot
from paxzero.storage import orbax_export, pickles, safetensors_file
from paxzero.storage.model_files import read_model
from paxzero.storage.records import ExportRecord
from paxzero.storage.weights import load_weights
from toys import BatchNormAgent


def weights_of(model):
    return paxzero.open_model(model).agent


@pytest.mark.parametrize(
    "arguments",
    [
        "new/folder",
        "steps --all-iterations",
        "m.safetensors --format safetensors",
        "M.PBZ2",
        "m.pkl",
        "m.zip --format archive",
        "m.tar.gz --all-iterations --with-state",
    ],
)
def test_an_export_is_a_model_and_replaces_nothing_without_force(cli, run, arguments):
    out, *flags = arguments.split()
    wanted = weights_of(run)
    cli("export", "run/model_iteration_3.pkl", out, *flags).success()
    assert "--force" in cli("export", "run", out, *flags).refusal()
    assert paxzero.open_model(out).iteration == 3
    cli("export", "run", out, *flags, "--force").success()
    shutil.rmtree(run)
    assert_same_arrays(weights_of(out), wanted)
    assert os.listdir() == [Path(out).parts[0]]


PLAIN_ORBAX = """
import os, pickle, sys
import jax, numpy as np, orbax.checkpoint as ocp

def check(restored, iteration):
    pickled = pickle.load(open(f"run/model_iteration_{iteration}.pkl", "rb"))
    assert all(jax.tree.leaves(jax.tree.map(np.array_equal, restored, pickled)))

check(ocp.StandardCheckpointer().restore(os.path.abspath("one")), 4)
manager = ocp.CheckpointManager(os.path.abspath("steps"))
assert sorted(manager.all_steps()) == [1, 2, 3, 4]
check(manager.restore(2), 2)
assert manager.metadata().custom_metadata["settings"]["num_games"] == 8
assert "paxzero" not in sys.modules
"""


def test_other_programs_read_the_exports(cli, run, tmp_path):
    for arguments in ("one --with-state", "steps --all-iterations", "m.safetensors", "m.pbz2"):
        cli("export", "run", *arguments.split()).success()
    status, output = run_python("-c", PLAIN_ORBAX, cwd=tmp_path)
    assert status == 0, output
    assert_same_arrays(weights_of("steps/2"), weights_of("run/model_iteration_2.pkl"))

    pickled = pickle.loads((run / "model_iteration_4.pkl").read_bytes())
    with bz2.open("m.pbz2") as file:
        assert_same_arrays(pickle.load(file), pickled)
    with safetensors.safe_open("m.safetensors", "numpy") as file:
        assert (file.get_tensor("layers/0/weight") == pickled["layers"][0]["weight"]).all()
        assert (file.metadata()["game"], file.metadata()["agent"]) == (CONNECT_TWO, MLP)


def test_a_user_s_network_round_trips_through_each_format(tmp_path):
    agent = BatchNormAgent((4,), 4).set_attribute("half", jnp.arange(3, dtype=jnp.bfloat16) / 3)
    agent = agent.set_attribute("nothing", jnp.zeros((0, 3)))
    record = ExportRecord(game="", game_args={}, agent="", agent_args={}, iteration=0)
    orbax_export.write_export(tmp_path / "orbax", orbax_export.Export(agent, record))
    (tmp_path / "m.pbz2").write_bytes(pickles.dump(agent, compress=True))
    (tmp_path / "m.safetensors").write_bytes(safetensors_file.dump(agent, record))
    for path in tmp_path.iterdir():
        loaded = load_weights(jax.tree.map(jnp.zeros_like, agent), read_model(path).weights, path)
        assert_same_arrays(loaded, agent)


@pytest.mark.parametrize("flags", [["out"], ["out.zip", "--all-iterations"]])
def test_training_resumes_from_an_export_as_from_the_run(cli, run, reference_run, flags):
    (run / "model_iteration_4.pkl").unlink()
    cli("export", "run", *flags, "--with-state").success()
    shutil.rmtree(run)
    assert "whole training state" in cli("train", "--resume-from", flags[0]).success()
    name = "model_iteration_4.pkl"
    assert Path("runs/Connect2Game", name).read_bytes() == (reference_run / name).read_bytes()
    assert "nothing left to do" in cli("train", "--resume-from", flags[0]).success()


def test_an_export_that_cannot_be_made_leaves_nothing_and_harms_nothing(cli, run):
    before = snapshot(run)
    assert "two newest" in cli("export", "run/model_iteration_1.pkl", "x", "--with-state").refusal()
    assert "not replaced even by force" in cli("export", "run", "run", "--force").refusal()
    assert os.listdir() == ["run"] and snapshot(run) == before


def test_a_run_whose_pickles_were_compressed_loads_and_resumes(cli, run):
    wanted = weights_of(run)
    for path in list(run.glob("*.pkl")):
        path.with_suffix(".pbz2").write_bytes(bz2.compress(path.read_bytes()))
        path.unlink()
    assert_same_arrays(utils.load_model(CONNECT_TWO, MLP, run, 4), wanted)
    assert "whole training" in cli("train", "--save-path", run, "--num-iterations", 5).success()


def test_truncated_foreign_and_newer_files_get_one_message(cli, run):
    for name in ("m.safetensors", "m.pbz2", "m.zip", "m.tar.gz"):
        cli("export", "run", name).success()
        for content in (Path(name).read_bytes()[:-9], b"", b"some text\n" * 99):
            Path(name).write_bytes(content)
            assert f"{name} is damaged" in cli("analyze", name).refusal()

    model = paxzero.open_model(run)
    newer = ExportRecord(**model.blueprint.model_dump(), iteration=1, format_version=2)
    Path("m.safetensors").write_bytes(safetensors_file.dump(model.agent, newer))
    Path("m.pbz2").write_bytes(pickles.dump(model.agent, newer, compress=True))
    shutil.copytree(ROOT / "tests/fixtures/export_v1", "orbax")
    record = Path("orbax/paxzero.json").read_text()
    Path("orbax/paxzero.json").write_text(json.dumps({**json.loads(record), "format_version": 2}))
    for name in ("m.safetensors", "m.pbz2", "orbax"):
        assert "newer format 2" in cli("analyze", name).refusal()

    Path("orbax/paxzero.json").write_text(record)
    for path in Path("orbax").glob("**/d/*"):
        path.write_bytes(b"")
    assert "orbax is damaged" in cli("analyze", "orbax").refusal()
    safetensors.numpy.save_file({"x": np.zeros(1)}, "m.safetensors", {"format": "pt"})
    assert "--game" in cli("analyze", "m.safetensors").refusal()
    Path("m.pbz2").write_bytes(bz2.compress(bytes(2**20)) * 10_000)
    assert "more than its limit" in cli("analyze", "m.pbz2").refusal()


@pytest.mark.parametrize("words", ["m.ckpt", "m.bz2", "m.pt --format orbax", "m.onnx --format web"])
def test_a_folder_never_takes_the_ending_of_a_file(cli, reference_run, words):
    assert words.split()[0][1:] in cli("export", reference_run, *words.split()).refusal()
    assert not list(Path().iterdir())
