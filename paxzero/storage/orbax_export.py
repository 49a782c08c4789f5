"""Exports that plain orbax restores. orbax is slow to import, so it is imported when used."""

import logging
import tempfile
from pathlib import Path
from typing import Any

from paxzero.base.blueprint import Blueprint
from paxzero.base.errors import UserError
from paxzero.base.pax_bridge import pax
from paxzero.storage import files
from paxzero.storage.weights import to_numpy

RECORD_NAME = "paxzero.json"


class ExportRecord(Blueprint):
    """The content of paxzero.json, which lies among orbax's own files."""

    format_version: int = 1
    iteration: int | None


def write_export(out: Path, agent: pax.Module, record: ExportRecord) -> None:
    """Make the folder `out`, whole or not at all."""
    if out.exists() or out.is_symlink():
        raise UserError(f"{out} already exists. Remove it, or export under another name.")
    with files.explaining_os_errors("write", out):
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(files.PARTIAL_SUFFIX, ".", out.parent) as scratch:
            staged = Path(scratch).resolve() / "export"
            try:
                with _checkpointer() as checkpointer:
                    checkpointer.save(staged, to_numpy(agent.state_dict()))
            except ValueError as error:  # how orbax's storage reports a full disk, too
                raise UserError(f"orbax could not write {out}: {error!s:.300}") from None
            files.write_record(staged / RECORD_NAME, record)
            staged.rename(out)


def read_weights(path: Path) -> Any:
    """The containers and arrays in an export."""
    try:
        with _checkpointer() as checkpointer:
            return checkpointer.restore(path.resolve())
    except Exception as error:  # orbax has no error type of its own for damage
        raise UserError(f"The export {path} is damaged ({error!s:.200}).") from None


def _checkpointer() -> Any:
    import orbax.checkpoint as ocp

    # It warns about restoring without a target, but we check every leaf afterwards.
    logging.getLogger("absl").setLevel(logging.CRITICAL)
    return ocp.Checkpointer(ocp.StandardCheckpointHandler())
