"""Decides which folder a command trains in, and from what it starts."""

import shlex
from pathlib import Path
from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.settings import PER_COMMAND, TrainSettings, flag
from paxzero.runs.defaults import resolve_settings
from paxzero.runs.preflight import check_before_training
from paxzero.runs.warm_start import warm_start
from paxzero.storage import pickles
from paxzero.storage.blueprint import build
from paxzero.storage.files import NewerFormatError
from paxzero.storage.model_files import StoredModel, read_model
from paxzero.storage.models import MismatchError, build_model
from paxzero.storage.run_folder import RunFolder, default_run_path, iteration_of
from paxzero.storage.state_file import Counters, SavedState
from paxzero.storage.weights import fingerprint
from paxzero.study.structure import Structure
from paxzero.study.study import study_game
from paxzero.study.summary import summarise

_UNREMARKABLE = ("num_iterations", "minutes", *PER_COMMAND)
_OF_THE_EXPERIMENT = ("seed", "method", "init_from")
# Somebody else's model must not decide where data is sent, or what is deleted.
_OF_THE_FOLDER = ("tensorboard", "wandb", "keep_newest")
_NO_GAME = "Name the game to train, as in --game games.connect_two.Connect2Game."


class Start(NamedTuple):
    """Where training begins. Working it out changes nothing on the disk."""

    settings: TrainSettings
    env: Enviroment
    agent: pax.Module
    counters: Counters
    source: Path | None = None  # the model that is continued
    state: SavedState | None = None
    resumed_from_sha256: str | None = None
    damaged: tuple[int, ...] = ()  # later iterations in the folder, to set aside
    notes: tuple[str, ...] = ()


def choose_folder(given: TrainSettings, resumed: StoredModel | None) -> RunFolder:
    """--save-path; else the run of --resume-from, or a new branch of it; else the game's own."""
    if given.save_path:
        return RunFolder(given.save_path)
    if resumed and (run := _run_of(resumed)) and (record := run.read_record()):
        iteration = resumed.iteration or 0
        later = (n for n in reversed(run.iterations()) if n > iteration)
        is_continued = record.resumed_from_sha256 == fingerprint(resumed.weights)
        if is_continued or all(_damage(run, n) for n in later):
            return run
        named = run.path if run.path.name not in ("", "..") else run.path.resolve()
        return RunFolder(f"{named}-from-{iteration}")
    model = resumed or (read_model(given.init_from) if given.init_from and not given.game else None)
    game = model.record.game if model and model.record else given.game
    if game is None:
        raise UserError(_NO_GAME)
    return RunFolder(default_run_path(game))


def _run_of(model: StoredModel) -> RunFolder | None:
    """The folder that it is an iteration of, unless it is packed or exported."""
    in_run = iteration_of(model.source) is not None and model.source.is_file()
    return RunFolder(model.source.parent) if in_run else None


def find_start(given: TrainSettings, resumed: StoredModel | None, folder: RunFolder) -> Start:
    """The start of a new run, or of a resumed one with all its checks passed."""
    iterations, record = folder.iterations(), folder.read_record()
    if not iterations and folder.metrics_path.exists():
        if record is None:
            raise UserError(
                f"{folder.metrics_path} is not from a paxzero run. Give a new --save-path."
            )
        if record.settings.get("save_interval") == 0:
            raise UserError(
                f"{folder.path} has the log of a run that saved nothing. Give a new --save-path."
            )
    lineage = record.resumed_from_sha256 if record and iterations else None
    if resumed is None:
        if not iterations:
            return new_run(given)
        return _from_newest(given, folder)._replace(resumed_from_sha256=lineage)

    digest, run, iteration = fingerprint(resumed.weights), _run_of(resumed), resumed.iteration or 0
    in_this_folder = run is not None and run.path.resolve() == folder.path.resolve()
    damaged: list[int] = []
    while (
        (in_this_folder or lineage == digest)
        and iterations
        and iterations[-1] > iteration
        and _damage(folder, iterations[-1])
    ):
        damaged.append(iterations.pop())
    if not iterations:
        start = _from_model(given, resumed, dropped=_OF_THE_FOLDER)
    elif in_this_folder and iterations[-1] == iteration:
        start = _in_place(given, folder, resumed)
    elif lineage == digest:  # the same command as before, run again
        start = _in_place(given, folder, read_model(folder.weights_path(iterations[-1]), True))
        note = (
            f"{folder.path} has already gone on from {resumed.source}. To branch, give a new "
            "--save-path."
        )
        start = start._replace(notes=(note, *start.notes))
    else:
        raise UserError(
            f"{folder.path} already holds iterations up to {iterations[-1]}, which are never "
            f"overwritten. To go on from {resumed.source}, give a new --save-path."
        )
    return start._replace(resumed_from_sha256=digest, damaged=tuple(damaged))


def new_run(given: TrainSettings) -> Start:
    """From untrained weights, or those of --init-from."""
    notes: list[str] = []

    def structure_of(env: Enviroment) -> Structure:
        try:
            study = study_game(env)
        except Exception:
            check_before_training(given, env)  # which explains it, if the rules are at fault
            raise
        notes.append(summarise(study))
        return study.structure

    if given.init_from:
        (blueprint, env, agent), lines = warm_start(
            given, read_model(given.init_from), structure_of
        )
        notes += lines
    elif given.game:
        blueprint, env, agent = build(
            given.game, given.game_args, given.agent, given.agent_args, given.seed, structure_of
        )
    else:
        raise UserError(_NO_GAME)
    settings = resolve_settings(given, {}, blueprint, env, agent)
    return Start(settings, env, agent, Counters(), notes=tuple(notes))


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
    return _in_place(given, folder, read_model(folder.weights_path(newest), with_state=True))


def _in_place(given: TrainSettings, folder: RunFolder, newest: StoredModel) -> Start:
    """Go on in the same folder, which only the same experiment may do."""
    try:
        start = _from_model(given, newest)
        for name, before in newest.record.settings.items() if newest.record else ():
            if name in _OF_THE_EXPERIMENT and getattr(start.settings, name) != before:
                had = f"without {flag(name)}" if before is None else f"with {flag(name)} {before}"
                raise MismatchError(f"{folder.path} was trained {had}.")
    except MismatchError as error:
        raise UserError(f"{error} To start another run, give a new --save-path.") from None
    return start


def _from_model(given: TrainSettings, stored: StoredModel, dropped: tuple[str, ...] = ()) -> Start:
    blueprint, env, agent, source, iteration = build_model(stored, given)
    recorded = stored.record.settings if stored.record else {}
    before = {name: value for name, value in recorded.items() if name not in dropped}
    settings = resolve_settings(given, before, blueprint, env, agent)
    got = "the whole training state" if stored.state else f"the weights only: {stored.why_no_state}"
    changes = [
        f"{flag(name)} changes from {value} to {getattr(settings, name)}."
        for name, value in before.items()
        if name not in _UNREMARKABLE and value != getattr(settings, name)
    ]
    counters = stored.state.counters if stored.state else Counters(iteration=iteration or 0)
    notes = (f"Resuming from {source} with {got}.", *changes)
    return Start(settings, env, agent, counters, source, stored.state, notes=notes)


def _damage(folder: RunFolder, iteration: int) -> str | None:
    """What is wrong with an iteration's files, if anything."""
    try:
        pickles.read(folder.weights_path(iteration))
        if folder.state_path(iteration).exists():
            folder.read_state(iteration)
    except NewerFormatError:
        raise
    except UserError as error:
        return str(error)
    return None
