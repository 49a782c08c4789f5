"""Writes a MODEL in another form."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.base.settings import PER_COMMAND, ModelOptions
from paxzero.models.loading import build_models, open_model
from paxzero.publish import onnx_file
from paxzero.publish.site import folder as site
from paxzero.storage import archives, files, orbax_export, orbax_trees, pickles, safetensors_file
from paxzero.storage.model_files import ModelPath, read_iterations, read_model
from paxzero.storage.orbax_export import Export
from paxzero.storage.records import ExportRecord

# The loader goes by a file's ending, so each format keeps to its own.
_PRIVATE = ("wandb", "records", "openings", "init_from")  # name the user's files and accounts
_SUFFIXES = {
    "archive": archives.PACKED_SUFFIXES,
    "safetensors": (safetensors_file.SUFFIX,),
    "pickle": (".pkl", ".pbz2"),
    "onnx": (".onnx",),
}
_ENDING_OF_ANOTHER_FORMAT = re.compile(
    r"\.(ort|ckpt|bz2|pth?|h5|hdf5|keras|pb|tflite|mlmodel|mlpackage|gguf|bin|np[yz]|mat|msgpack|eqx"
    r"|pickle|joblib|dill|json|ya?ml|toml|txt|csv|html|js|wasm|sgf|7z|rar|zst)"
)


def export(
    model: ModelPath,
    named: ModelOptions,
    out: Path,
    *,
    form: str | None = None,
    all_iterations: bool = False,
    with_state: bool = False,
    force: bool = False,
    hide_source: bool = False,
    pyodide: ModelPath | None = None,
) -> str:
    """Make `out`, whole or not at all, and return its `form`, which its ending may decide."""
    form = _checked_form(out, form)
    if (all_iterations or with_state) and form not in ("orbax", "archive"):
        raise UserError(
            f"The {form} format holds one iteration's weights. For --all-iterations and "
            "--with-state, export as orbax or as an archive."
        )
    if (hide_source or pyodide) and form != "web":
        raise UserError("--hide-source and --pyodide are for a page, which --format web makes.")
    files.check_free(out, force)
    exports = _exports(model, named, all_iterations, with_state)

    def write_folder(folder: Path) -> None:
        if all_iterations:
            orbax_export.write_steps(folder, exports)
        else:
            orbax_export.write_export(folder, *exports)

    if form == "orbax":
        with orbax_trees.staged_checkpoint(out, force) as folder:
            write_folder(folder)
    elif form == "web":
        runtime = Path(pyodide).expanduser() if pyodide else None
        site.write(open_model(model, named), out, force, hide_source, runtime)
    elif form == "onnx":
        content = onnx_file.dump(open_model(model, named))
        with files.new_file(out, force) as file:
            file.write(content)
    elif form == "archive":
        with tempfile.TemporaryDirectory(prefix="paxzero-") as scratch:
            packed = Path(scratch) / (out.name.partition(".")[0] or "model")
            with orbax_trees.staged_checkpoint(packed, force=False) as folder:
                write_folder(folder)
            with files.new_file(out, force) as file:
                archives.pack(packed, file, as_zip=out.suffix.lower() == ".zip")
    else:
        ((agent, record, _),) = exports
        with files.new_file(out, force) as file:
            if form == "pickle":
                file.write(pickles.dump(agent, record, compress=out.suffix.lower() == ".pbz2"))
            else:
                file.write(safetensors_file.dump(agent, record))
    return form


def _checked_form(out: Path, form: str | None) -> str:
    by_name = (name for name, endings in _SUFFIXES.items() if out.name.lower().endswith(endings))
    implied = next(by_name, "archive" if out.suffix.lower() in archives.SUFFIXES else "orbax")
    if _ENDING_OF_ANOTHER_FORMAT.fullmatch(out.suffix.lower()):
        raise UserError(
            f"paxzero cannot write {out.suffix} files. Give OUT no ending for an orbax folder, or "
            f"one of {', '.join(ending for endings in _SUFFIXES.values() for ending in endings)}. "
            "For a page to publish, give a folder and --format web."
        )
    if form not in (None, *(known := ("orbax", "web", *_SUFFIXES))):
        raise UserError(f"There is no format {form!r}. There are {', '.join(known)}.")
    if form in ("orbax", "web") and implied != "orbax":
        raise UserError(f"The {form} format is a folder, so OUT must not end in {out.suffix}.")
    form = form or implied
    if form in _SUFFIXES and not out.name.lower().endswith(_SUFFIXES[form]):
        raise UserError(f"For the {form} format, OUT must end in {' or '.join(_SUFFIXES[form])}.")
    return form


def _exports(
    model: ModelPath, named: ModelOptions, all_iterations: bool, with_state: bool
) -> Iterator[Export]:
    stored = (
        read_iterations(model, with_state) if all_iterations else [read_model(model, with_state)]
    )
    for one, built in build_models(stored, named):
        recorded = one.record.settings if one.record else {}
        private = (*PER_COMMAND, *_PRIVATE, *["opponent"] * (not with_state))
        settings = {name: value for name, value in recorded.items() if name not in private}
        record = ExportRecord(
            **built.blueprint.model_dump(),
            iteration=built.iteration,
            settings=settings,
            rules_fingerprint=one.record.rules_fingerprint if one.record else None,
            source_fingerprint=one.record.source_fingerprint if one.record else None,
        )
        yield Export(built.agent, record, one.state)
    if with_state and not one.state:
        raise UserError(
            f"{one.source} cannot be exported --with-state: {one.why_no_state}. A run keeps that "
            "of its two newest iterations."
        )
