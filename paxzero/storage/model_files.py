"""Finds and reads the files behind a MODEL, whatever its form. It imports and builds no class."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paxzero.base.errors import UserError
from paxzero.storage import (
    archives,
    files,
    orbax_export,
    orbax_trees,
    pickles,
    safetensors_file,
    wandb_artifacts,
)
from paxzero.storage.records import ExportRecord
from paxzero.storage.run_folder import STAGING_NAME, RunFolder, iteration_of
from paxzero.storage.state_file import SavedState, read_state
from paxzero.storage.trees import Leaves
from paxzero.storage.weights import MAX_BYTES

ModelPath = str | os.PathLike[str]

FILE_SUFFIXES = (".pkl", ".ckpt", *pickles.COMPRESSED_SUFFIXES, safetensors_file.SUFFIX)
_MOST_MODELS_LISTED = 20


class MissingModelError(UserError):
    """Nothing is at the path that the user named."""


class SeveralModelsError(UserError):
    """An archive holds more than one. `choices` are their paths inside it."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = choices


class StoredModel(NamedTuple):
    """One iteration, as its files have it."""

    weights: Leaves
    record: ExportRecord | None  # None if nothing says which game it plays
    source: Path  # as the user could name it
    iteration: int | None
    state: SavedState | None = None
    why_no_state: str = "it has no training state"


def read_model(model: ModelPath, with_state: bool = False) -> StoredModel:
    """The newest iteration of a MODEL."""
    (stored,) = _read(model, slice(-1, None), with_state)
    return stored


def read_iterations(model: ModelPath, with_state: bool = False) -> Iterator[StoredModel]:
    """Every iteration of a MODEL, oldest first."""
    return _read(model, slice(None), with_state)


def _read(model: ModelPath, which: slice, with_state: bool) -> Iterator[StoredModel]:
    with _on_disk(os.fspath(model)) as (path, in_user_s_terms):
        for source in _iterations(path)[which]:
            stored = _read_one(source, with_state)
            yield stored._replace(
                source=Path(in_user_s_terms(str(stored.source))),
                why_no_state=in_user_s_terms(stored.why_no_state),
            )


@contextmanager
def _on_disk(model: str) -> Iterator[tuple[Path, Callable[[str], str]]]:
    """A local path, and what puts the user's own name for it back into a text."""
    is_artifact = model.startswith(wandb_artifacts.PREFIX)
    path = Path(os.path.expanduser(model))
    packed = next(filter(_is_archive, (path, *path.parents)), None)
    if not is_artifact and packed is None:
        files.check_local(path)
        if not os.path.exists(path):
            raise MissingModelError(
                f"There is no model at {path}. Give a run folder, a pickle or an export."
            )
        with files.explaining_os_errors("read", path):
            yield path, str
        return
    with tempfile.TemporaryDirectory(prefix="paxzero-") as scratch:
        folder = Path(scratch).resolve()

        def in_user_s_terms(text: str) -> str:
            return text.replace(str(folder), model if is_artifact else str(packed))

        try:
            if is_artifact or packed is None:
                wandb_artifacts.download(model, folder)
                yield _only_model(folder), in_user_s_terms
            else:
                archives.unpack(packed, folder)
                yield _only_model(folder, path.relative_to(packed)), in_user_s_terms
        except UserError as error:
            error.args = (in_user_s_terms(str(error)),)
            raise


def _is_archive(path: Path) -> bool:
    return path.suffix.lower() in archives.SUFFIXES and os.path.isfile(path)


def _only_model(folder: Path, inside: Path = Path()) -> Path:
    """The one model at or below the path `inside` an unpacked archive."""
    wanted = folder / inside
    if inside.parts and os.path.isfile(wanted):
        return wanted
    found = list(_models_below(wanted)) if os.path.isdir(wanted) else []
    if len(found) == 1 or (inside.parts and wanted in found):
        return found[0]
    choices = [str(path) for path in found or _models_below(folder)]
    if not choices:
        raise UserError(f"{folder} holds no model: no run folder, pickle or export.")
    problem = f"{wanted} holds {len(found)} models" if found else f"There is no model at {wanted}"
    shown = choices[:_MOST_MODELS_LISTED] + ["..."] * (len(choices) > _MOST_MODELS_LISTED)
    inner = [Path(choice).relative_to(folder).as_posix() for choice in choices]
    raise SeveralModelsError("\n  ".join([f"{problem}. Name one of these:", *shown]), inner)


def _models_below(folder: Path) -> Iterator[Path]:
    if _is_export(folder) or orbax_export.steps_in(folder):
        yield folder
        return
    if is_run := bool(RunFolder(folder).iterations()):
        yield folder
    for path in sorted(folder.iterdir()):
        if path.is_dir() and path.name != STAGING_NAME:
            yield from _models_below(path)
        elif not is_run and path.suffix.lower() in FILE_SUFFIXES:
            yield path


def _is_export(folder: Path) -> bool:
    return (folder / orbax_export.RECORD_NAME).is_file()


def _iterations(path: Path) -> list[Path]:
    if not path.is_dir() or _is_export(path) or _is_export(path / orbax_export.ITEM_NAME):
        return [path]
    run = RunFolder(path)
    found = [run.weights_path(n) for n in run.iterations()] or orbax_export.steps_in(path)
    if not found:
        raise UserError(
            f"{path} holds no model: it has no model_iteration_N.pkl, and no "
            f"{orbax_export.RECORD_NAME} as an export has."
        )
    return found


def _read_one(source: Path, with_state: bool) -> StoredModel:
    if source.is_dir():
        return _read_export(source, with_state)
    is_safetensors = source.suffix.lower() == safetensors_file.SUFFIX
    weights, record = (safetensors_file if is_safetensors else pickles).read(source)
    run, iteration = RunFolder(source.parent), record.iteration if record else iteration_of(source)
    if {name.partition("/")[0] for name in weights} - {"optim"} == {"agent", "iter"}:  # a0-jax's
        iteration = int(weights["iter"]) if np.size(weights["iter"]) == 1 else None
        weights = {
            n.removeprefix("agent/"): w for n, w in weights.items() if n.startswith("agent/")
        }
    if record is None and (of_run := run.read_record()):
        record = ExportRecord(**of_run.model_dump(exclude={"format_version"}), iteration=iteration)
    stored = StoredModel(weights, record, source, iteration)
    in_run = iteration_of(source)
    if with_state and in_run is not None and run.state_path(in_run).exists():
        try:
            return stored._replace(state=run.read_state(in_run))
        except files.NewerFormatError:
            raise
        except UserError as error:
            return stored._replace(why_no_state=str(error).removesuffix("."))
    return stored


def _read_export(source: Path, with_state: bool) -> StoredModel:
    folder = source if _is_export(source) else source / orbax_export.ITEM_NAME
    record = files.read_record(folder / orbax_export.RECORD_NAME, ExportRecord)
    state_path = folder / orbax_export.STATE_NAME
    state = read_state(state_path) if with_state and state_path.exists() else None
    weights = orbax_trees.read_leaves(folder, MAX_BYTES)
    return StoredModel(weights, record, source, record.iteration, state)
