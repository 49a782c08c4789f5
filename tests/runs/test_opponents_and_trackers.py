"""What else a run can face, and whom else it can tell."""

import json
import shutil
import struct
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

import paxzero
from helpers import QUICK, ROOT, assert_same_arrays, read_metrics
from paxzero.base.settings import TrainSettings
from paxzero.models.building import build
from paxzero.runs import trackers
from paxzero.runs.reports import Saved
from paxzero.storage.run_folder import RunFolder
from paxzero.training.trainer import Trainer

TRAIN = ["train", *QUICK, "--save-path", "run", "--num-iterations"]


def test_the_opponent_comes_from_the_pool_or_is_the_fixed_model(cli, monkeypatch):
    faced, face = [], Trainer.face
    monkeypatch.setattr(Trainer, "face", lambda self, who: (faced.append(who), face(self, who)))

    def head(model):
        return np.asarray(model.head.weight).tobytes()

    cli(*TRAIN, 6, "--opponent", "past").success()
    saved = [head(paxzero.open_model(f"run/model_iteration_{n}.pkl").agent) for n in range(1, 6)]
    drawn = [1 + saved.index(head(opponent)) for opponent in faced[2:]]
    assert len(drawn) == 5 and len(set(drawn)) > 1 and drawn != [1, 2, 3, 4, 5]
    fixed = ROOT / "tests/fixtures/model_v1.pbz2"
    cli(*TRAIN, 7, "--opponent", fixed).success()
    assert [head(opponent) for opponent in faced[7:]] == [head(paxzero.open_model(fixed).agent)]


def test_only_weights_that_pass_the_gate_play(cli):
    def best():
        with np.load(max(Path("run").glob("*.npz"))) as state:
            return state["best/head/weight"]

    assert "fails the gate" in cli(*TRAIN, 2, "--gate", 1).success()
    untrained = build(QUICK[1], {}, None, {"width": 16, "depth": 1})[2]
    np.testing.assert_array_equal(best(), untrained.head.weight)
    assert "passes the gate" in cli(*TRAIN, 3, "--gate", 0.01).success()
    np.testing.assert_array_equal(best(), paxzero.open_model("run").agent.head.weight)
    assert [m["best_iteration"] for m in read_metrics(Path("run"))] == [0, 0, 3]


def tensorboard_scalars(folder, tag):
    from tensorboardX.proto.event_pb2 import Event

    (path,) = folder.iterdir()
    content, found = path.read_bytes(), {}
    while content:  # each record has its length, a checksum, its bytes and a checksum
        (length,) = struct.unpack("<Q", content[:8])
        event, content = Event.FromString(content[12 : 12 + length]), content[16 + length :]
        found.update((event.step, v.simple_value) for v in event.summary.value if v.tag == tag)
    return found


def test_the_real_clients_get_the_same_records_and_the_checkpoints(cli, tmp_path, monkeypatch):
    import wandb

    for name in ("DATA", "CACHE", "CONFIG"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(tmp_path / "wandb-home"))
    logged, log_artifact = [], wandb.Run.log_artifact

    def keep(run, artifact, **options):
        logged.append({name: e.local_path for name, e in artifact.manifest.entries.items()})
        return log_artifact(run, artifact, **options)

    monkeypatch.setattr(wandb.Run, "log_artifact", keep)
    flags = ["--tensorboard", "--wandb", "me/project", "--wandb-artifacts", "whole"]
    out = cli(*TRAIN, 2, *flags).success()
    assert "Warning" not in out.partition("The model is in")[0]  # so short a run may not learn
    wandb.teardown()
    losses = {m["iteration"]: m["value_loss"] for m in read_metrics(tmp_path / "run")}
    assert tensorboard_scalars(tmp_path / "run/tensorboard", "value_loss") == pytest.approx(losses)
    (history,) = Path("wandb").glob("offline-run-*/*.wandb")
    assert all(json.dumps(loss).encode() in history.read_bytes() for loss in losses.values())
    assert paxzero.open_model(shutil.make_archive("packed", "tar", "run")).iteration == 2

    def download(root):
        for name, staged in logged[-1].items():
            shutil.copy(staged, Path(root, name))

    stored = {"me/project/run:v1": SimpleNamespace(size=1, download=download)}
    monkeypatch.setattr(wandb, "Api", lambda: SimpleNamespace(artifact=stored.__getitem__))
    model = "wandb:me/project/run:v1"
    assert_same_arrays(paxzero.open_model(model).agent, paxzero.open_model("run").agent)
    out = cli("train", "--resume-from", model, "--num-iterations", 3).success()
    assert "whole training state" in out and not Path("runs/Connect2Game/wandb").exists()
    assert "Cannot download" in cli("analyze", "wandb:me/project/run:v2").refusal()


def test_a_missing_or_hanging_tracker_never_stops_training(cli, monkeypatch):
    released = threading.Event()
    monkeypatch.setitem(sys.modules, "tensorboardX", None)
    monkeypatch.setattr(trackers, "_wandb", lambda *_: released.wait())
    monkeypatch.setattr(trackers, "_PATIENCE_SECONDS", 0.1)
    out = cli(*TRAIN, 2, "--tensorboard", "--wandb", "project").success()
    released.set()
    assert "pip install tensorboardX" in out and "does not answer" in out and "iteration   2" in out


def test_a_failed_run_is_marked_so_and_staged_copies_go_with_their_originals(run, monkeypatch):
    made, exit_codes = [], []
    client = mock.MagicMock()
    client.init = lambda **options: made.append(options) or client.run_of_ours
    client.run_of_ours.finish = exit_codes.append
    monkeypatch.setitem(sys.modules, "wandb", client)
    (run / "wandb_staging/9").mkdir(parents=True)
    (run / "wandb_staging/9/model_iteration_9.pkl").touch()
    with (
        pytest.raises(ZeroDivisionError),
        trackers.tracked(TrainSettings(wandb="project"), RunFolder(run), print) as report,
    ):
        report(Saved(4))
        raise ZeroDivisionError
    assert exit_codes == [1] and made[0]["reinit"] == "create_new"
    assert [path.name for path in (run / "wandb_staging").iterdir()] == ["4"]
