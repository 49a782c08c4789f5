"""The training state that goes with one iteration's weights, as a NumPy .npz file."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from paxzero.base.errors import UserError
from paxzero.storage.files import atomic_write, parse_record


class Counters(BaseModel):
    """How far a run has come."""

    iteration: int = 0
    seconds: float = 0
    num_positions: int = 0
    num_games: int = 0
    num_steps: int = 0
    best_iteration: int = 0  # the last to pass --gate


class _Header(BaseModel):
    # 2 packs policies with many actions, and has each move's surprise. 3 has the games' forks.
    # 4 has the rewards so far among the positions, and the moves of recent games.
    # 5 has a value for each seat, and lists of legal moves in place of packed policies.
    format_version: int = 5
    weights_sha256: str
    counters: Counters


class SavedState(NamedTuple):
    """The content of a state file."""

    weights_sha256: str  # of the pickle that it belongs to
    counters: Counters
    arrays: Mapping[str, np.ndarray]


def write_state(path: Path, state: SavedState) -> None:
    """Write the file atomically."""
    header = _Header(weights_sha256=state.weights_sha256, counters=state.counters)
    entries: dict[str, Any] = {"header": np.array(header.model_dump_json()), **state.arrays}
    with atomic_write(path) as file:
        np.savez(file, **entries)


def read_state(path: Path, with_arrays: bool = True) -> SavedState:
    """Reading the arrays checks each against the archive's checksums."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            entries = zipfile.ZipFile(file).infolist()
            if sum(entry.file_size for entry in entries) > path.stat().st_size:
                raise ValueError("it is compressed")  # and so could unpack to any size
            text = str(archive["header"])
            arrays = {name: archive[name] for name in archive if with_arrays and name != "header"}
    except Exception as error:  # damage shows as errors from zipfile, NumPy or its header parser
        raise UserError(f"{path} is damaged ({error!s:.200}).") from None
    header = parse_record(text, _Header, path)
    return SavedState(header.weights_sha256, header.counters, arrays)
