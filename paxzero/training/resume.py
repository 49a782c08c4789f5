"""Decides which folder a command trains in, and from what it starts."""

import shlex
from pathlib import Path
from typing import NamedTuple

from paxzero.base.blueprint import build
from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.settings import TrainSettings, flag
from paxzero.storage import pickles
from paxzero.storage.files import NewerFormatError
from paxzero.storage.models import MismatchError, build_as_recorded
from paxzero.storage.run_folder import (
    RunFolder,
    RunRecord,
    default_run_path,
    iteration_of,
    sha256_of,
)
from paxzero.storage.state_file import Counters, SavedState, read_state
from paxzero.storage.weights import load_weights
from paxzero.training.defaults import resolve_settings

_UNREMARKABLE = ("num_iterations", "minutes", "save_path", "resume_from")
_NO_GAME = "Name the game to train, as in --game games.connect_two.Connect2Game."


class Start(NamedTuple):
    """Where training begins. Working it out changes nothing on the disk."""

    settings: TrainSettings
    env: Enviroment
    agent: pax.Module
    counters: Counters
    source: Path | None = None  # the pickle that the weights came from
    state: SavedState | None = None
    resumed_from_sha256: str | None = None
    damaged: tuple[int, ...] = ()  # later iterations in the folder, to set aside
    notes: tuple[str, ...] = ()


def choose_folder(given: TrainSettings) -> RunFolder:
    """--save-path; else the run of --resume-from, or a new branch of it; else the game's own."""
    if given.save_path:
        return RunFolder(given.save_path)
    if given.resume_from:
        pickle = Path(given.resume_from).expanduser()
        digest, iteration, run = sha256_of(pickle), iteration_of(pickle), RunFolder(pickle.parent)
        record = run.read_record()
        if record and iteration is not None:
            later = (n for n in reversed(run.iterations()) if n > iteration)
            if record.resumed_from_sha256 == digest or all(_damage(run, n) for n in later):
                return run
            named = run.path if run.path.name not in ("", "..") else run.path.resolve()
            return RunFolder(f"{named}-from-{iteration}")
        if record:
            return RunFolder(default_run_path(record.game))
    if given.game is None:
        raise UserError(_NO_GAME)
    return RunFolder(default_run_path(given.game))


def find_start(given: TrainSettings, folder: RunFolder) -> Start:
    """The start of a new run, or of a resumed one with all its checks passed."""
    iterations = folder.iterations()
    record = folder.read_record()
    if record is None and not iterations and folder.metrics_path.exists():
        raise UserError(f"{folder.metrics_path} is not from a paxzero run. Give a new --save-path.")
    lineage = record.resumed_from_sha256 if record and iterations else None
    if given.resume_from is None:
        if not iterations:
            return _new_run(given)
        return _from_newest(given, folder)._replace(resumed_from_sha256=lineage)

    pickle = Path(given.resume_from).expanduser()
    digest = sha256_of(pickle)
    iteration = iteration_of(pickle) or 0
    damaged: list[int] = []
    is_own_run = folder.path.samefile(pickle.parent) or lineage == digest
    while (
        is_own_run and iterations and iterations[-1] > iteration and _damage(folder, iterations[-1])
    ):
        damaged.append(iterations.pop())
    if not iterations:
        start = _from_pickle(given, pickle)
    elif folder.weights_path(iterations[-1]).samefile(pickle):
        start = _in_place(given, folder, iterations[-1])
    elif lineage == digest:  # the same command as before, run again
        start = _in_place(given, folder, iterations[-1])
        note = (
            f"{folder.path} has already gone on from {pickle}. To branch, give a new --save-path."
        )
        start = start._replace(notes=(note, *start.notes))
    else:
        raise UserError(
            f"{folder.path} already holds iterations up to {iterations[-1]}, which are never "
            f"overwritten. To go on from {pickle}, give a new --save-path."
        )
    return start._replace(resumed_from_sha256=digest, damaged=tuple(damaged))


def _new_run(given: TrainSettings) -> Start:
    if given.game is None:
        raise UserError(_NO_GAME)
    blueprint, env, agent = build(
        given.game, given.game_args, given.agent, given.agent_args, given.seed
    )
    return Start(resolve_settings(given, {}, blueprint, env), env, agent, Counters())


def _from_newest(given: TrainSettings, folder: RunFolder) -> Start:
    *earlier, newest = folder.iterations()
    if damage := _damage(folder, newest):
        good = next((n for n in reversed(earlier) if not _damage(folder, n)), None)
        if good is None:
            raise UserError(f"{damage} No earlier iteration is whole: give a new --save-path.")
        raise UserError(
            f"{damage} To go on from iteration {good}, run the command again with "
            f"--resume-from {shlex.quote(str(folder.weights_path(good)))}"
        )
    return _in_place(given, folder, newest)


def _in_place(given: TrainSettings, folder: RunFolder, iteration: int) -> Start:
    """Go on in the same folder, which only the same experiment may do."""
    record = folder.read_record()
    try:
        start = _from_pickle(given, folder.weights_path(iteration))
        for name, before in record.settings.items() if record else ():
            if name in ("seed", "method") and getattr(start.settings, name) != before:
                raise MismatchError(f"{folder.path} was trained with {flag(name)} {before}.")
    except MismatchError as error:
        raise UserError(f"{error} To start another run, give a new --save-path.") from None
    return start


def _from_pickle(given: TrainSettings, pickle: Path) -> Start:
    stored = pickles.read_weights(pickle)
    run, iteration = RunFolder(pickle.parent), iteration_of(pickle)
    record = run.read_record()
    blueprint, env, agent = build_as_recorded(record, given, pickle)
    agent = load_weights(agent, stored, pickle)
    settings = resolve_settings(given, record.settings if record else {}, blueprint, env)

    state, reason = None, "it has no training state beside it"
    if iteration is not None and run.state_path(iteration).exists():
        try:
            state = _read_matching_state(run, iteration)
        except UserError as error:
            reason = str(error).removesuffix(".")
    if state:
        note = f"Resuming from {pickle} with the whole training state."
    else:
        note = f"Resuming from {pickle} with the weights only: {reason}."
    counters = state.counters if state else Counters(iteration=iteration or 0)
    notes = (note, *_changed_settings(record, settings))
    return Start(settings, env, agent, counters, pickle, state, notes=notes)


def _changed_settings(record: RunRecord | None, settings: TrainSettings) -> list[str]:
    return [
        f"{flag(name)} changes from {before} to {getattr(settings, name)}."
        for name, before in (record.settings if record else {}).items()
        if name not in _UNREMARKABLE and before != getattr(settings, name)
    ]


def _read_matching_state(folder: RunFolder, iteration: int) -> SavedState:
    state = read_state(folder.state_path(iteration))
    if state.weights_sha256 != sha256_of(folder.weights_path(iteration)):
        raise UserError(
            f"{folder.weights_path(iteration)} is damaged, or was replaced after training wrote it."
        )
    return state


def _damage(folder: RunFolder, iteration: int) -> str | None:
    """What is wrong with an iteration's files, if anything."""
    try:
        pickles.read_weights(folder.weights_path(iteration))
        if folder.state_path(iteration).exists():
            _read_matching_state(folder, iteration)
    except NewerFormatError:
        raise
    except UserError as error:
        return str(error)
    return None
