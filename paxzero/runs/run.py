"""One training command, from its checks to its outcome."""

import platform
import subprocess
from contextlib import ExitStack
from importlib import metadata
from typing import Any

import jax

import paxzero
from paxzero.backend import cluster
from paxzero.backend.allocator import reusing_freed_memory
from paxzero.backend.devices import describe_devices
from paxzero.base.errors import UserError
from paxzero.base.settings import PER_COMMAND, TrainSettings, flag
from paxzero.game.kinds import game_class
from paxzero.game.move_values import stored_encoding_of
from paxzero.runs.budget import Budget, is_spent
from paxzero.runs.diagnosis import why_it_has_not_learned
from paxzero.runs.from_openings import read_openings, without_lost_games
from paxzero.runs.from_records import Imitation, read_lessons
from paxzero.runs.loop import Loop
from paxzero.runs.memory import check_memory
from paxzero.runs.opponents import first_opponent
from paxzero.runs.preflight import check_before_training, explained_by_the_checker
from paxzero.runs.recent_games import RecentGames
from paxzero.runs.reports import Listener, Note, Outcome, ShouldStop, Started
from paxzero.runs.resume import choose_folder, find_start
from paxzero.runs.start import Start, new_run
from paxzero.runs.trackers import tracked
from paxzero.storage import files
from paxzero.storage.blueprint import Blueprint
from paxzero.storage.model_files import read_model
from paxzero.storage.records import RunRecord
from paxzero.storage.run_contents import read_contents
from paxzero.storage.run_folder import RunFolder
from paxzero.storage.trees import named_leaves
from paxzero.storage.weights import fingerprint
from paxzero.study.fingerprint import fingerprint_rules, fingerprint_source
from paxzero.training import state
from paxzero.training.precision import uses_bfloat16
from paxzero.training.trainer import Trainer

_RECORDED_PACKAGES = ("jax", "jaxlib", "numpy", "optax", "pax3")


def train(
    given: TrainSettings, report: Listener, should_stop: ShouldStop, started: float
) -> Outcome:
    """Start or resume a run. `started` is the `time.monotonic()` from which minutes count."""
    if given.resume_from and given.init_from:
        raise UserError(
            "Give --resume-from to continue a run or --init-from to begin one, not both."
        )
    with cluster.joined(given), ExitStack() as held:
        with cluster.failing_together():
            resumed = read_model(given.resume_from, with_state=True) if given.resume_from else None
            folder = choose_folder(given, resumed)
            if cluster.is_leader():
                held.enter_context(folder.locked())
            start = find_start(given, resumed, read_contents(folder, resumed))
        settings, counters = start.settings, start.counters
        cluster.check_same(_facts(start))
        if is_spent(settings, counters.iteration, counters.seconds):
            advice = (
                f"{start.source} has {counters.iteration} iterations and "
                f"{counters.seconds / 60:.2f} minutes behind it, so there is nothing left to do. "
                "To train on, give a larger --num-iterations or --minutes."
            )
            if start.damaged or not folder.iterations():
                raise UserError(advice)
            report(Note(advice))
            return _outcome(settings, folder, finished=True)
        with cluster.failing_together():
            # A resumed run needs its records only if the command names them again.
            trainer, imitation = _prepare(start, folder, report, with_records=bool(given.records))
        if cluster.is_leader():
            report = held.enter_context(tracked(settings, folder, report))
        recent = RecentGames(settings, trainer, start.state.arrays if start.state else {}, report)
        loop = Loop(settings, counters, trainer, recent, folder, report, imitation)
        del start, resumed  # with the saved state, which the devices hold by now
        with reusing_freed_memory():
            finished = loop.run(Budget(settings, counters.seconds, started), should_stop)
        return _outcome(settings, folder, finished)


def _outcome(settings: TrainSettings, folder: RunFolder, finished: bool) -> Outcome:
    problem = why_it_has_not_learned(settings, folder.read_metrics()) if finished else None
    return Outcome(settings, folder.path, folder.newest_weights(), finished, problem)


def check_settings(given: TrainSettings) -> None:
    """Build what a new run would, and refuse what it would. Nothing is compiled or written."""
    start = new_run(given)
    check_memory(start.settings, start.env, start.agent)
    first_opponent(start.settings, start.agent)


def _facts(start: Start) -> dict[str, Any]:
    """What all processes must have in common."""
    settings = start.settings.model_dump(exclude=set(PER_COMMAND))
    return {
        "the versions of paxzero and JAX": f"{paxzero.__version__}, {jax.__version__}",
        "the iteration that they find in the run folder": start.counters.iteration,
        "whether they find its training state": start.state is not None,
        **{flag(name): value for name, value in settings.items()},
        "whether they use bfloat16 (give --precision)": uses_bfloat16(start.settings),
        "their first weights": fingerprint(named_leaves(start.agent))[:16],
    }


def _prepare(
    start: Start, folder: RunFolder, report: Listener, with_records: bool
) -> tuple[Trainer, Imitation | None]:
    """Check, restore the state, compile, and bring the folder in line with the start."""
    settings, env, agent = start.settings, start.env, start.agent
    check_memory(settings, env, agent)
    opponent = first_opponent(settings, agent)
    openings = read_openings(settings, env, report)
    with explained_by_the_checker(settings, env):
        initial, unfit = state.new_state(settings, env, agent), list[str]()
        if start.state:
            saved = without_lost_games(start.state.arrays, env, openings)
            initial, unfit = state.from_arrays(initial, saved)
        trainer = Trainer(settings, env, agent, initial, opponent, openings)
    try:  # while self-play compiles
        warnings = check_before_training(settings, env, resumes=start.source is not None)
        lessons = read_lessons(settings, env, agent, report) if with_records else None
        imitation = lessons and Imitation(settings, trainer, lessons)
    except BaseException:
        trainer.programs.abandon()
        raise
    for warning in warnings:
        report(Note(warning))
    num_weights = sum(leaf.size for leaf in jax.tree.leaves(agent.parameters()))
    devices = describe_devices() + " in bfloat16" * uses_bfloat16(settings)
    report(Started(settings, folder.path, devices, num_weights))
    for note in start.notes:
        report(Note(note))
    if unfit:
        report(Note(f"The saved {' and '.join(unfit)} do not fit this run, and start anew."))
    if cluster.is_leader():
        for iteration in start.damaged:
            report(
                Note(f"Kept the damaged iteration {iteration} as {folder.set_aside(iteration)}.")
            )
        folder.discard_unfinished(max(folder.iterations(), default=0))
        files.write_record(folder.record_path, _record(start))
    trainer.programs.wait_until_it_can_play()
    return trainer, imitation


def _record(start: Start) -> RunRecord:
    settings = start.settings.model_dump()
    blueprint = {name: settings.pop(name) for name in Blueprint.model_fields if name in settings}
    versions = {"paxzero": paxzero.__version__, "python": platform.python_version()}
    return RunRecord(
        **blueprint,
        encoding=stored_encoding_of(start.env),
        seed=start.settings.seed,
        settings=settings,
        resumed_from_sha256=start.resumed_from_sha256,
        versions=versions | {name: metadata.version(name) for name in _RECORDED_PACKAGES},
        git_commit=_git_commit(),
        rules_fingerprint=fingerprint_rules(start.env),
        source_fingerprint=fingerprint_source(game_class(blueprint["game"])),
    )


def _git_commit() -> str | None:
    """Of the repository that the command runs in, which is where a user's game lives."""
    try:
        command = ["git", "rev-parse", "HEAD"]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
