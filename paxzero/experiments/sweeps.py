"""Trains the runs of a spec, each in a process of its own. It leaves the devices to them."""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from paxzero.backend.processes import usable_cores
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.experiments.specs import Spec
from paxzero.runs import workers
from paxzero.runs.budget import is_spent
from paxzero.storage import files
from paxzero.storage.records import SpecRecord
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.state_file import read_state

LOG_NAME = "train.log"
_SPEC_NAME = "spec.json"
_BUDGET = {"num_iterations", "minutes"}
_SMOKE_TEST: dict[str, Any] = {
    "num_iterations": 1,
    "minutes": None,
    "rounds_per_iteration": 2,
    "moves_per_round": 2,
    "num_games": 8,
    "batch_size": 16,
    "replay_size": 64,
    "eval_interval": 0,
}
_DEV_ITERATIONS, _DEV_MINUTES = 3, 1


class Run(NamedTuple):
    """One seed of one trial."""

    trial: str
    settings: TrainSettings
    folder: RunFolder


class Event(NamedTuple):
    """What has become of a run."""

    run: Run
    text: str
    has_failed: bool = False


def plan_runs(spec: Spec, parent: Path, mode: str) -> list[Run]:
    """Seed by seed, so that a sweep that is cut short has something of every trial."""
    pairs = [(t, t.runs[i]) for i in range(len(spec.trials[0].runs)) for t in spec.trials]
    runs = []
    for trial, settings in pairs[: {"test": 1, "dev": len(spec.trials)}.get(mode)]:
        changes = dict(_SMOKE_TEST) if mode == "test" else {}
        if mode == "dev":
            changes["num_iterations"] = min(
                settings.num_iterations or _DEV_ITERATIONS, _DEV_ITERATIONS
            )
            changes["minutes"] = min(settings.minutes or _DEV_MINUTES, _DEV_MINUTES)
        folder = parent / (mode if changes else "") / trial.folder_name(settings)
        settings = settings.model_copy(update={**changes, "save_path": str(folder)})
        runs.append(Run(trial.name, settings, RunFolder(folder)))
    return runs


def clear(runs: Sequence[Run]) -> None:
    """Remove what an earlier dev or test run left under the same names."""
    for run in runs:
        if (run.folder.path / LOG_NAME).exists():
            shutil.rmtree(run.folder.path)


def train_runs(
    runs: Sequence[Run],
    jobs: int,
    gpus: Sequence[str],
    should_stop: Callable[[], bool],
    entry_point: workers.EntryPoint,
) -> Iterator[Event]:
    """Up to `jobs` at once. A failed run stops no other."""
    waiting = list(reversed(runs))
    running: dict[int, tuple[Run, workers.Worker]] = {}
    while running or (waiting and not should_stop()):
        if waiting and len(running) < jobs and not should_stop():
            run, slot = waiting.pop(), min(set(range(jobs)) - running.keys())
            try:
                if _is_finished(run):
                    yield Event(run, "was finished already")
                else:
                    running[slot] = run, _start(run, slot, jobs, gpus, entry_point)
                    yield Event(run, "is training")
            except UserError as error:
                yield Event(run, f"failed: {error}", has_failed=True)
            continue
        time.sleep(0.1)
        for slot, (run, worker) in list(running.items()):
            if should_stop():
                worker.ask_to_stop()
            if (status := worker.status()) is not None:
                del running[slot]
                yield _outcome(run, status)


def check_unchanged(run: Run) -> None:
    """Going on with other settings than a folder began with would mislabel its result."""
    path = run.folder.path / _SPEC_NAME
    if not path.exists() or not run.folder.iterations():
        return
    before, wanted = files.read_record(path, SpecRecord).settings, _as_record(run).settings
    for name in (name for name in before | wanted if before.get(name) != wanted.get(name)):
        had, value = (settings.get(name, "unset") for settings in (before, wanted))
        raise UserError(
            f"it was trained with {name} {had}, and the spec now says {value}. Move the folder "
            "away, or give a new --save-path."
        )


def _as_record(run: Run) -> SpecRecord:
    given = run.settings.model_dump(exclude={"save_path", *_BUDGET}, exclude_unset=True)
    return SpecRecord(settings=given)


def _is_finished(run: Run) -> bool:
    """True if the folder shows that the run has ended, so that no process need start."""
    check_unchanged(run)
    iterations = run.folder.iterations()
    if not iterations or not (run.settings.num_iterations or run.settings.minutes):
        return False
    with suppress(UserError):
        counters = read_state(run.folder.state_path(iterations[-1]), with_arrays=False).counters
        return is_spent(run.settings, counters.iteration, counters.seconds)
    return False


def _start(
    run: Run, slot: int, jobs: int, gpus: Sequence[str], entry_point: workers.EntryPoint
) -> workers.Worker:
    environment = dict(os.environ)
    if gpus:
        environment["CUDA_VISIBLE_DEVICES"] = gpus[slot % len(gpus)]
    if jobs > max(len(gpus), 1):  # JAX would take most of a shared GPU's memory at once
        environment["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    with files.explaining_os_errors("write to", run.folder.path):
        run.folder.path.mkdir(parents=True, exist_ok=True)
        files.write_record(run.folder.path / _SPEC_NAME, _as_record(run))
        with (run.folder.path / LOG_NAME).open("ab") as log:
            worker = workers.Worker(entry_point, run.settings, log, environment)
    # Equal shares of the cores keep runs with a budget in minutes comparable.
    cores = usable_cores()
    if jobs > 1 and (share := len(cores) // jobs):
        with suppress(AttributeError, psutil.Error):  # macOS cannot pin a process
            psutil.Process(worker.process.pid).cpu_affinity(cores[slot * share :][:share])
    return worker


def _outcome(run: Run, status: int) -> Event:
    if status in (0, workers.STOPPED):
        return Event(run, "has stopped" if status else "has finished")
    log = run.folder.path / LOG_NAME
    lines = log.read_text(errors="replace").strip().splitlines()[-5:] if status == 1 else []
    # One of our messages, or else a traceback's last line
    ours = [line.removeprefix("Error: ") for line in lines if line.startswith("Error: ")]
    reason = (ours or lines or [f"it ended with status {status}."])[-1][:500]
    return Event(run, f"failed: {reason} Its log is {log}", has_failed=True)
