"""Files that are whole or absent, whenever the process dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar

from pydantic import BaseModel, ValidationError

from paxzero.base.errors import UserError

PARTIAL_SUFFIX = ".partial"
_MAX_RECORD_BYTES = 2**20

Record = TypeVar("Record", bound=BaseModel)


class NewerFormatError(UserError):
    """The file is whole, but from a later paxzero."""


@contextmanager
def explaining_os_errors(verb: str, path: Path) -> Iterator[None]:
    """Turns a full disk, a missing file and the like into a message that names `path`."""
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot {verb} {path}: {error.strerror or error}.") from error


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once all of it is on the disk."""
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    with explaining_os_errors("write", path):
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    with explaining_os_errors("read", path), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        # A pipe has no size to go by.
        content = b"" if size > limit else file.read(size or limit + 1)
    if max(size, len(content)) > limit:
        raise UserError(f"{path} is larger than the limit of {limit // 2**20} MiB.")
    return content


def read_text(path: Path, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` bytes."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


class _Versioned(BaseModel):
    format_version: int


def parse_record(text: str, kind: type[Record], path: Path) -> Record:
    """JSON from `path`, whose `format_version` is no newer than the default of `kind`."""
    try:
        version = _Versioned.model_validate_json(text).format_version
        if version > kind.model_fields["format_version"].default:
            raise NewerFormatError(
                f"{path} has the newer format {version}. Upgrade paxzero to open it."
            )
        return kind.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        detail = ": ".join([*map(str, problem["loc"]), problem["msg"]])
        raise UserError(f"{path} is damaged, or is not paxzero's ({detail}).") from None


def read_record(path: Path, kind: type[Record]) -> Record:
    """A JSON file that `write_record` wrote."""
    return parse_record(read_text(path, _MAX_RECORD_BYTES), kind, path)


def write_record(path: Path, record: BaseModel) -> None:
    """Write `record` as JSON, atomically."""
    with atomic_write(path) as file:
        file.write(record.model_dump_json(indent=2).encode() + b"\n")
