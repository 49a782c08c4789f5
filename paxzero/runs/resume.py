"""Decides which folder a command trains in, and from what it starts."""

from paxzero.base.errors import UserError, shell_words
from paxzero.base.settings import PER_COMMAND, TrainSettings, flag
from paxzero.game.compiled_game import Enviroment
from paxzero.game.kinds import game_class
from paxzero.models.loading import MismatchError, build_model, rules_have_changed
from paxzero.runs.defaults import resolve_settings
from paxzero.runs.recent_games import game_that_has_changed
from paxzero.runs.start import NO_GAME, Start, new_run
from paxzero.storage.model_files import StoredModel, read_model
from paxzero.storage.run_contents import RunContents, read_contents
from paxzero.storage.run_folder import RunFolder, default_run_path, iteration_of
from paxzero.storage.state_file import Counters
from paxzero.storage.weights import fingerprint
from paxzero.study.fingerprint import fingerprint_source

_UNREMARKABLE = ("num_iterations", "minutes", *PER_COMMAND)
_OF_THE_EXPERIMENT = ("seed", "method", "init_from")
# Somebody else's model must not decide where data is sent, or what is deleted.
_OF_THE_FOLDER = ("tensorboard", "wandb", "keep_newest", "records", "openings")


def choose_folder(given: TrainSettings, resumed: StoredModel | None) -> RunFolder:
    """--save-path; else the run of --resume-from, or a new branch of it; else the game's own."""
    if given.save_path:
        return RunFolder(given.save_path)
    if resumed and (run := _run_of(resumed)) and (found := read_contents(run, resumed)).record:
        iteration = resumed.iteration or 0
        is_continued = found.record.resumed_from_sha256 == fingerprint(resumed.weights)
        if is_continued or all(n in found.damaged for n in found.iterations if n > iteration):
            return run
        named = run.path if run.path.name not in ("", "..") else run.path.resolve()
        return RunFolder(f"{named}-from-{iteration}")
    model = resumed or (read_model(given.init_from) if given.init_from and not given.game else None)
    game = model.record.game if model and model.record else given.game
    if game is None:
        raise UserError(NO_GAME)
    return RunFolder(default_run_path(game))


def _run_of(model: StoredModel) -> RunFolder | None:
    """The folder that it is an iteration of, unless it is packed or exported."""
    in_run = iteration_of(model.source) is not None and model.source.is_file()
    return RunFolder(model.source.parent) if in_run else None


def find_start(given: TrainSettings, resumed: StoredModel | None, found: RunContents) -> Start:
    """The start of a new run, or of a resumed one. `resumed` is what --resume-from names."""
    _refuse_to_overwrite_a_log(found)
    if resumed:
        return _from_named(given, resumed, found)
    if not found.iterations:
        return new_run(given)
    origin = found.record.resumed_from_sha256 if found.record else None
    return _in_place(given, found.folder, _newest(found))._replace(resumed_from_sha256=origin)


def _refuse_to_overwrite_a_log(found: RunContents) -> None:
    if found.iterations or not found.has_metrics:
        return
    if found.record is None:
        raise UserError(
            f"{found.folder.metrics_path} is not from a paxzero run. Give a new --save-path."
        )
    if found.record.settings.get("save_interval") == 0:
        raise UserError(
            f"{found.folder.path} has the log of a run that saved nothing. Give a new --save-path."
        )


def _newest(found: RunContents) -> StoredModel:
    """The newest checkpoint. If it is damaged, raise with advice instead of using an older one."""
    whole, damage = found.newest_whole, next(iter(found.damaged.values()), None)
    if whole is None:
        raise UserError(f"{damage} No earlier iteration is whole: give a new --save-path.")
    if damage:
        raise UserError(
            f"{damage} To go on from iteration {whole.iteration}, run the command again with "
            f"--resume-from {shell_words(whole.source)}"
        )
    return whole


def _from_named(given: TrainSettings, resumed: StoredModel, found: RunContents) -> Start:
    folder, run, iteration = found.folder, _run_of(resumed), resumed.iteration or 0
    digest = fingerprint(resumed.weights)
    is_in_this_folder = run is not None and run.path.resolve() == folder.path.resolve()
    was_resumed_before = found.record is not None and found.record.resumed_from_sha256 == digest
    is_this_run = is_in_this_folder or was_resumed_before
    damaged = tuple(n for n in found.damaged if is_this_run and n > iteration)
    newest = max((n for n in found.iterations if n not in damaged), default=None)
    if newest is None:
        start = _from_model(given, resumed, dropped=_OF_THE_FOLDER)
        if not resumed.state:  # --minutes then counts the new folder's time alone
            start = start._replace(counters=start.counters.model_copy(update={"seconds": 0}))
    elif is_in_this_folder and newest == iteration:
        start = _in_place(given, folder, resumed)
    elif was_resumed_before and found.newest_whole and newest not in found.damaged:
        start = _in_place(given, folder, found.newest_whole)
        note = (
            f"{folder.path} has already gone on from {resumed.source}. To branch, give a new "
            "--save-path."
        )
        start = start._replace(notes=(note, *start.notes))
    else:
        raise UserError(
            f"{folder.path} already holds iterations up to {newest}, which are never "
            f"overwritten. To go on from {resumed.source}, give a new --save-path."
        )
    return start._replace(resumed_from_sha256=digest, damaged=damaged)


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
    blueprint, env, agent, source, _ = build_model(stored, given, to_resume=True)
    has_new_rules = rules_have_changed(stored, env)
    moves = "the same moves" if has_new_rules else _recent_moves_that_changed(stored, env)
    if stored.state and moves:
        raise UserError(
            f"The rules of {blueprint.game} have changed since {source} was trained: {moves} "
            "now give other observations, legal moves or rewards, so its stored games no "
            "longer hold. To start afresh, give a new --save-path. To keep the weights alone, "
            f"also give --init-from {shell_words(source)}"
        )
    recorded = stored.record.settings if stored.record else {}
    before = {name: value for name, value in recorded.items() if name not in dropped}
    settings = resolve_settings(given, before, blueprint, env, agent)
    got = "the whole training state" if stored.state else f"the weights only: {stored.why_no_state}"
    changes = [
        f"{flag(name)} changes from {value} to {getattr(settings, name)}."
        for name, value in before.items()
        if name not in _UNREMARKABLE and value != getattr(settings, name)
    ]
    if has_new_rules:
        changes.append(f"The rules of {blueprint.game} have changed since it was trained.")
    elif _was_edited(stored):
        changes.append(
            f"The code of {blueprint.game} has changed since it was trained, though the games that "
            "were replayed go as before. If you changed a rare rule, give a new --save-path."
        )
    counters = stored.state.counters if stored.state else _logged_totals(stored)
    notes = (f"Resuming from {source} with {got}.", *changes)
    return Start(settings, env, agent, counters, source, stored.state, notes=notes)


def _recent_moves_that_changed(stored: StoredModel, env: Enviroment) -> str | None:
    line = game_that_has_changed(env, stored.state.arrays) if stored.state else None
    return f"the actions {' '.join(map(str, line)):.200}" if line else None


def _was_edited(stored: StoredModel) -> bool:
    record = stored.record
    if not (record and record.source_fingerprint):
        return False
    return record.source_fingerprint != fingerprint_source(game_class(record.game))


def _logged_totals(stored: StoredModel) -> Counters:
    """For weights without their state. The count of steps is the optimiser's, which starts anew."""
    run, iteration = _run_of(stored), stored.iteration or 0
    rows = [row for row in run.read_metrics() if row.get("iteration") == iteration] if run else []
    row = rows[-1] if rows else {}
    return Counters(
        iteration=iteration,
        seconds=row.get("seconds") or 0,
        num_positions=row.get("positions") or 0,
        num_games=row.get("games") or 0,
    )
