"""One training command, from its checks to its outcome."""

import platform
import subprocess
from importlib import metadata

import jax

import paxzero
from paxzero.base.blueprint import Blueprint
from paxzero.base.errors import UserError
from paxzero.base.settings import TrainSettings
from paxzero.storage import files
from paxzero.storage.run_folder import RunFolder, RunRecord
from paxzero.training import state
from paxzero.training.budget import Budget, is_spent
from paxzero.training.loop import Loop
from paxzero.training.memory import check_memory
from paxzero.training.preflight import check_before_training
from paxzero.training.reports import Listener, Note, Outcome, ShouldStop, Started
from paxzero.training.resume import Start, choose_folder, find_start
from paxzero.training.trainer import Trainer

_RECORDED_PACKAGES = ("jax", "jaxlib", "numpy", "optax", "pax3")


def train(
    given: TrainSettings, report: Listener, should_stop: ShouldStop, started: float
) -> Outcome:
    """Start or resume a run. `started` is the `time.monotonic()` from which minutes count."""
    folder = choose_folder(given)
    with folder.locked():
        start = find_start(given, folder)
        settings, counters = start.settings, start.counters
        if is_spent(settings, counters.iteration, counters.seconds):
            advice = (
                f"{start.source} has {counters.iteration} iterations and "
                f"{counters.seconds / 60:.2f} minutes behind it, so there is nothing left to do. "
                "To train on, give a larger --num-iterations or --minutes."
            )
            if start.damaged or not folder.iterations():
                raise UserError(advice)
            report(Note(advice))
            finished = True
        else:
            check_memory(settings, start.env, start.agent)
            for warning in check_before_training(settings, start.env):
                report(Note(warning))
            trainer = _prepare(start, folder, report)
            budget = Budget(settings, counters.seconds, started)
            finished = Loop(start, trainer, folder, budget, report).run(should_stop)
        return Outcome(settings, folder.path, folder.newest_weights(), finished)


def _prepare(start: Start, folder: RunFolder, report: Listener) -> Trainer:
    """Compile, restore the state, and bring the folder in line with the start."""
    num_weights = sum(leaf.size for leaf in jax.tree.leaves(start.agent.parameters()))
    report(Started(start.settings, folder.path, jax.devices()[0].device_kind, num_weights))
    for note in start.notes:
        report(Note(note))
    trainer = Trainer(start.settings, start.env, start.agent)
    if start.state:
        trainer.state, unfit = state.from_arrays(trainer.state, start.state.arrays)
        if unfit:
            report(
                Note(f"The saved {' and '.join(unfit)} do not fit these settings, and start anew.")
            )
    for iteration in start.damaged:
        report(Note(f"Kept the damaged iteration {iteration} as {folder.set_aside(iteration)}."))
    folder.discard_unfinished(max(folder.iterations(), default=0))
    files.write_record(folder.record_path, _record(start))
    trainer.wait_until_it_can_play()
    return trainer


def _record(start: Start) -> RunRecord:
    settings = start.settings.model_dump()
    blueprint = {name: settings.pop(name) for name in Blueprint.model_fields}
    versions = {"paxzero": paxzero.__version__, "python": platform.python_version()}
    return RunRecord(
        **blueprint,
        seed=start.settings.seed,
        settings=settings,
        resumed_from_sha256=start.resumed_from_sha256,
        versions=versions | {name: metadata.version(name) for name in _RECORDED_PACKAGES},
        git_commit=_git_commit(),
    )


def _git_commit() -> str | None:
    """Of the repository that the command runs in, which is where a user's game lives."""
    try:
        command = ["git", "rev-parse", "HEAD"]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
