"""Exports that plain orbax restores: one model, or a run as a CheckpointManager's folder."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from paxzero.backend.pax_bridge import pax
from paxzero.storage import files, orbax_trees
from paxzero.storage.records import ExportRecord
from paxzero.storage.state_file import SavedState, write_state
from paxzero.storage.weights import to_numpy

RECORD_NAME = "paxzero.json"
STATE_NAME = "training_state.npz"
ITEM_NAME = "default"  # a manager's folder for a step's only item


class Export(NamedTuple):
    """One iteration, ready to be written."""

    agent: pax.Module
    record: ExportRecord
    state: SavedState | None = None


def write_export(folder: Path, export: Export) -> None:
    """Make the absolute path `folder`."""
    orbax_trees.write_tree(folder, to_numpy(export.agent.state_dict()))
    _add_our_files(folder, export)


def write_steps(folder: Path, exports: Iterable[Export]) -> None:
    """Make the absolute path `folder`, with a step for each iteration."""
    ocp, exports = orbax_trees.import_orbax(), iter(exports)
    first = next(exports)
    options = ocp.CheckpointManagerOptions(enable_async_checkpointing=False)
    metadata = first.record.model_dump(exclude={"iteration"})
    with ocp.CheckpointManager(folder, options=options, metadata=metadata) as manager:
        for export in itertools.chain([first], exports):
            step, weights = export.record.iteration or 0, to_numpy(export.agent.state_dict())
            manager.save(step, args=ocp.args.StandardSave(orbax_trees.encode(weights)), force=True)
            _add_our_files(folder / str(step) / ITEM_NAME, export)


def steps_in(folder: Path) -> list[Path]:
    """The steps of a folder that `write_steps` made, oldest first."""
    steps = (record.parents[1] for record in folder.glob(f"*/{ITEM_NAME}/{RECORD_NAME}"))
    return sorted((step for step in steps if step.name.isdecimal()), key=lambda s: int(s.name))


def _add_our_files(folder: Path, export: Export) -> None:
    files.write_record(folder / RECORD_NAME, export.record)
    if export.state:
        write_state(folder / STATE_NAME, export.state)
