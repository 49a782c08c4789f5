"""Resuming, and everything that can go wrong on the way."""

import errno
import json
import os
import shutil
import signal

import pytest

import utils
from helpers import (
    CONNECT_TWO,
    MLP,
    QUICK,
    TIC_TAC_TOE,
    read_metrics,
    run_python,
    snapshot,
    start_python,
)
from paxzero.base.settings import TrainSettings
from paxzero.cli.arguments import parse_arguments
from paxzero.runs.reports import Metrics
from paxzero.runs.run import train
from paxzero.storage.run_folder import RunFolder

TRAIN = ["train", *QUICK, "--save-path", "run", "--num-iterations"]

# Runs a command, and kills it in the middle of the Nth write of a file whose name has a given part.
KILLER = """
import os, signal, sys
from paxzero.cli import main

part, count, *command = sys.argv[1:]
real_fsync, seen = os.fsync, []

def fsync(descriptor):
    names = [e.name for e in os.scandir("run") if e.inode() == os.fstat(descriptor).st_ino]
    seen.extend(name for name in names if part in name)
    if len(seen) == int(count):
        os.ftruncate(descriptor, os.fstat(descriptor).st_size - 20)
        os.kill(os.getpid(), signal.SIGKILL)
    real_fsync(descriptor)

os.fsync = fsync
main(command)
"""


def assert_equals_reference(folder, reference):
    ours, theirs = snapshot(folder), snapshot(reference)
    assert {name for name in ours if "damaged" not in name} == set(theirs)
    assert all(ours[name] == theirs[name] for name in theirs if name.endswith(".pkl"))
    untimed = [
        [{**m, "seconds": 0, "positions_per_second": 0} for m in read_metrics(run)]
        for run in (folder, reference)
    ]
    assert untimed[0] == untimed[1]


def test_kills_in_the_middle_of_every_kind_of_write_change_nothing(reference_run, tmp_path):
    for part, count in [("run.json", 1), ("training_state", 2), ("metrics", 2), (".pkl", 2)]:
        status, output = run_python("-c", KILLER, part, count, *TRAIN, 4, cwd=tmp_path)
        assert status == -signal.SIGKILL, output
    assert "iteration   3" in output  # the log is flushed as it goes
    status, output = run_python("-m", "paxzero", *TRAIN, 4, cwd=tmp_path)
    assert status == 0 and "model_iteration_3.pkl with the whole training state" in output
    assert_equals_reference(tmp_path / "run", reference_run)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_second_trainer_is_refused_and_a_signal_stops_the_first(cli, tmp_path, number):
    with start_python("-m", "paxzero", *TRAIN, 100_000, cwd=tmp_path) as process:
        try:
            assert any("iteration   2" in line for line in process.stdout)
            assert "Another trainer is using run" in cli(*TRAIN, 100_000).refusal()
            process.send_signal(number)
            output = process.stdout.read()
            assert process.wait() == 128 + number
        finally:
            process.kill()
    assert "same command again" in output and "Traceback" not in output
    iterations = RunFolder(tmp_path / "run").iterations()
    assert [m["iteration"] for m in read_metrics(tmp_path / "run")] == iterations
    assert "whole training state" in cli(*TRAIN, iterations[-1] + 1).success()


def test_a_finished_run_is_left_alone_or_extended_with_its_own_settings(cli, run):
    before = snapshot(run)
    assert "nothing left to do" in cli(*TRAIN, 4).success()
    assert snapshot(run) == before
    cli("train", "--save-path", "run", "--num-iterations", 6).success()
    assert [m["positions"] for m in read_metrics(run)] == [64 * n for n in range(1, 7)]
    assert (run / "model_iteration_4.pkl").read_bytes() == before["model_iteration_4.pkl"]


def test_changed_settings_are_reported(cli, run):
    out = cli(*TRAIN, 5, "--num-games", 4).success()
    assert "--num-games changes from 8 to 4" in out and "do not fit" not in out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--game", TIC_TAC_TOE], f"the game {CONNECT_TWO}, not {TIC_TAC_TOE}"),
        (["--agent", "agents.resnet.ResNet"], f"the agent {MLP}, not"),
        (["--agent-args", "width=32"], "other agent arguments (width=16,depth=1)"),
        (["--seed", 5], "--seed 0"),
        (["--seed", 5, "--resume-from", "run/model_iteration_4.pkl"], "--seed 0"),
        (["--method", "textbook"], "--method gumbel"),
    ],
)
def test_another_run_s_folder_is_refused(cli, run, flags, cause):
    before = snapshot(run)
    message = cli(*TRAIN, 5, *flags).refusal()
    assert cause in message and "--save-path" in message and snapshot(run) == before


def test_resuming_from_an_earlier_pickle_never_overwrites(cli, run, tmp_path):
    before = snapshot(run)
    resume = ["--resume-from", "run/model_iteration_3.pkl"]
    assert "never overwritten" in cli(*TRAIN, 4, *resume).refusal()
    assert "whole training state" in cli("train", *resume, "--num-iterations", 4).success()
    branch = tmp_path / "run-from-3"
    assert (branch / "model_iteration_4.pkl").read_bytes() == before["model_iteration_4.pkl"]
    # The same command again goes on in the branch.
    assert "already gone on" in cli("train", *resume, "--num-iterations", 5).success()
    assert [m["iteration"] for m in read_metrics(branch)] == [4, 5] and snapshot(run) == before


def test_an_old_or_bare_pickle_gives_the_weights_only(cli, run, tmp_path):
    old = ["--resume-from", "run/model_iteration_1.pkl", "--save-path", "a"]
    assert "weights only" in cli("train", *old, "--num-iterations", 2).success()

    utils.save_model(utils.load_model(CONNECT_TWO, MLP, run, 4), "bare", 7)
    bare = ["train", *QUICK, "--resume-from", "bare/model_iteration_7.pkl", "--save-path", "b"]
    assert "larger --num-iterations" in cli(*bare, "--num-iterations", 2).refusal()
    out = cli(*bare, "--num-iterations", 8, "--learning-rate", 1e-30).success()
    assert "weights only" in out
    resumed = utils.load_model(CONNECT_TWO, MLP, "b", 8)
    assert (resumed.stem.weight == utils.load_model(CONNECT_TWO, MLP, run, 4).stem.weight).all()


def truncate(content):
    return content[: len(content) // 2]


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("model_iteration_4.pkl", truncate),
        ("model_iteration_4.pkl", flip_a_bit),
        ("training_state_4.npz", truncate),
    ],
)
def test_a_damaged_checkpoint_is_named_and_the_one_before_serves(
    cli, run, reference_run, name, damage
):
    damaged = damage((run / name).read_bytes())
    (run / name).write_bytes(damaged)
    message = cli(*TRAIN, 4).refusal()
    assert f"{name} is damaged" in message
    cli(*TRAIN, 4, *message.split()[-2:]).success()
    assert_equals_reference(run, reference_run)
    assert (run / f"{name}.damaged1").read_bytes() == damaged


@pytest.mark.parametrize("failing_write", [2, 3, 4])
def test_a_full_disk_leaves_the_last_checkpoint(cli, run, monkeypatch, failing_write):
    before, writes = snapshot(run), []

    def fsync(descriptor):
        writes.append(descriptor)
        if len(writes) == failing_write:  # run.json, then the state, the metrics and the pickle
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left on device" in cli(*TRAIN, 5).refusal()
    assert {**snapshot(run), "run.json": 0} == {**before, "run.json": 0}


def test_a_non_finite_loss_leaves_the_last_checkpoint(cli, run):
    message = cli(*TRAIN, 6, "--learning-rate", 1e30).refusal()
    assert "non-finite" in message and "model_iteration_4.pkl is the last good" in message
    assert RunFolder(run).iterations() == [1, 2, 3, 4] and len(read_metrics(run)) == 4


def test_a_moved_run_resumes(cli, run):
    shutil.move(run, "elsewhere")
    out = cli("train", "--save-path", "elsewhere", "--num-iterations", 5).success()
    assert "whole training state" in out and not run.exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda record: json.dumps({**record, "format_version": 99}), "newer format 99"),
        (lambda record: json.dumps(record)[:50], "run.json is damaged"),
        (lambda record: "[]", "run.json is damaged"),
        (lambda record: json.dumps({**record, "game": 3}), "run.json is damaged"),
    ],
)
def test_a_bad_run_record_is_named(cli, run, change, cause):
    (run / "run.json").write_text(change(json.loads((run / "run.json").read_text())))
    assert cause in cli(*TRAIN, 5).refusal() and cause in cli("analyze", run).refusal()


def test_another_program_s_files_are_not_overwritten(cli, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/metrics.jsonl").write_text('{"iteration": 9}\n')
    assert "metrics.jsonl" in cli(*TRAIN, 1).refusal()
    assert snapshot(tmp_path / "run") == {"metrics.jsonl": b'{"iteration": 9}\n'}


def test_retention_keeps_the_newest_and_the_milestones(cli, tmp_path):
    flags = ["--save-interval", 2, "--keep-newest", 2, "--keep-every", 3]
    cli(*TRAIN, 11, *flags).success()
    run = RunFolder(tmp_path / "run")
    assert run.iterations() == [3, 6, 9, 10, 11] and len(read_metrics(run.path)) == 11
    assert [n for n in range(12) if run.state_path(n).exists()] == [10, 11]
    assert read_metrics(run.path)[-1]["earlier_iteration"] == 3
    cli(*TRAIN, 13, "--keep-newest", 1).success()
    assert run.iterations() == [3, 6, 9, 12, 13]


def test_a_stop_saves_the_last_whole_iteration_whatever_the_interval(cli, reference_run, tmp_path):
    seen = []
    settings = parse_arguments(TrainSettings, (), [*TRAIN[1:], "4", "--save-interval", "100"])
    outcome = train(settings, seen.append, lambda: sum(type(r) is Metrics for r in seen) == 3, 0)
    assert not outcome.finished and RunFolder("run").iterations() == [3]
    cli(*TRAIN, 4).success()
    name = "model_iteration_4.pkl"
    assert (tmp_path / "run" / name).read_bytes() == (reference_run / name).read_bytes()


def test_with_saving_off_only_the_log_is_written_and_it_is_not_overwritten(cli, tmp_path):
    assert "No model was saved" in cli(*TRAIN, 2, "--save-interval", 0).success()
    assert set(snapshot(tmp_path / "run")) == {"run.json", "metrics.jsonl"}
    assert "new --save-path" in cli(*TRAIN, 2).refusal()


def test_the_pickle_that_a_command_names_outlives_retention(cli, run):
    flags = ["--resume-from", run / "model_iteration_4.pkl", "--keep-newest", 1]
    cli("train", *flags, "--num-iterations", 6, "--opponent", "none").success()
    assert sorted(path.name[-5] for path in run.glob("*.pkl")) == ["4", "6"]
