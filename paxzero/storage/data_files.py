"""A data set as a folder of pieces, each a Parquet or a NumPy .npz file of whole games."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.extras import import_extra
from paxzero.storage import files

FORMAT_VERSION = 1
PIECE_BYTES = 32 * 2**20  # before compression

Columns = dict[str, np.ndarray]
"""Arrays [rows, ...] by name."""


def write_data_set(
    folder: Path, games: Iterable[Columns], about: Mapping[str, Any], form: str, force: bool
) -> None:
    """Make the `folder`, whole or not at all. Every piece says what the data is `about`."""
    if form not in _WRITERS:
        raise UserError(f"There is no format {form!r}. There are {' and '.join(_WRITERS)}.")
    if form == "parquet":
        import_extra("pyarrow", "A data set in Parquet", extra="data")
    if force and folder.is_dir() and set(folder.iterdir()) - set(_pieces_in(folder)):
        raise UserError(f"{folder} holds more than a data set, so it is not replaced.")
    header = json.dumps({"format_version": FORMAT_VERSION, **about})
    with files.staged(folder, force) as staged:
        staged.mkdir()
        for number, piece in enumerate(_in_pieces(games)):
            _WRITERS[form](staged / f"train-{number:05}.{form}", piece, header)


def _pieces_in(folder: Path) -> list[Path]:
    return [path for form in _WRITERS for path in folder.glob(f"train-{'[0-9]' * 5}.{form}")]


def _in_pieces(games: Iterable[Columns]) -> Iterator[Columns]:
    waiting: list[Columns] = []
    size = 0
    for game in games:
        waiting.append(game)
        size += sum(column.nbytes for column in game.values())
        if size >= PIECE_BYTES:
            yield _joined(waiting)
            waiting, size = [], 0
    if waiting:
        yield _joined(waiting)


def _joined(games: list[Columns]) -> Columns:
    return {name: np.concatenate([game[name] for game in games]) for name in games[0]}


def _write_npz(path: Path, piece: Columns, header: str) -> None:
    entries: dict[str, Any] = {"paxzero": np.array(header), **piece}
    np.savez_compressed(path, **entries)


def _write_parquet(path: Path, piece: Columns, header: str) -> None:
    import pyarrow
    import pyarrow.parquet

    def as_nested_lists(column: np.ndarray) -> Any:
        nested = pyarrow.array(column.reshape(-1))
        for length in column.shape[:0:-1]:
            nested = pyarrow.FixedSizeListArray.from_arrays(nested, length)
        return nested

    columns = {name: as_nested_lists(column) for name, column in piece.items()}
    table = pyarrow.table(columns, metadata={"paxzero": header})
    pyarrow.parquet.write_table(table, path, compression="zstd")


_WRITERS = {"parquet": _write_parquet, "npz": _write_npz}
