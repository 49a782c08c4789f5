"""Files that are whole or absent, whenever the process dies."""

import os
import re
import tempfile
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


def check_local(path: Path) -> None:
    """Path reads gs://bucket as a folder named "gs:"."""
    if len(path.parts) > 1 and re.fullmatch(r"[A-Za-z][\w+.-]+:", path.parts[0]):
        raise UserError(
            f"{path.parts[0]}//{Path(*path.parts[1:])} is an address, and paxzero reads and writes "
            "only local paths. Use a local folder and copy it, or mount the storage."
        )


def check_free(path: Path, force: bool) -> None:
    """Refuse to replace what a user has, unless they said so."""
    check_local(path)
    if os.path.lexists(path) and not force:
        raise UserError(f"{path} already exists. Choose another name, or replace it with --force.")


@contextmanager
def new_file(path: Path, force: bool) -> Iterator[BinaryIO]:
    """An atomic write to a path that a user named."""
    check_free(path, force)
    with explaining_os_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as file:
        yield file


@contextmanager
def staged(path: Path, force: bool) -> Iterator[Path]:
    """An absolute path at which to make a folder. It then takes the place of `path`."""
    check_free(path, force)
    with explaining_os_errors("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", path.parent) as scratch:
            new, old = Path(scratch).resolve() / "new", Path(scratch) / "old"
            yield new
            try:
                if force and os.path.lexists(path):
                    path.rename(old)
                new.rename(path)
            finally:
                if os.path.lexists(old) and not os.path.lexists(path):
                    old.rename(path)


def check_size(path: Path, limit: int, bytes_seen: int = 0) -> None:
    """Refuse a file of more than `limit` bytes."""
    check_local(path)
    with explaining_os_errors("read", path):
        if max(path.stat().st_size, bytes_seen) > limit:
            size = f"{limit // 2**20} MiB" if limit >= 2**20 else f"{limit // 2**10} KiB"
            raise UserError(f"{path} is larger than the limit of {size}.")


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    check_size(path, limit)
    with explaining_os_errors("read", path), path.open("rb") as file:
        content = file.read(path.stat().st_size or limit + 1)  # a pipe has no size to go by
    check_size(path, limit, len(content))
    return content


def read_text(path: Path, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` bytes."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


class _Versioned(BaseModel):
    format_version: int = 1  # people leave it out of files that they type


def parse_record(text: str | bytes, kind: type[Record], path: Path) -> Record:
    """JSON from `path`, whose `format_version` is no newer than the default of `kind`."""
    try:
        version = _Versioned.model_validate_json(text).format_version
        if version > kind.model_fields["format_version"].default:
            raise NewerFormatError(
                f"{path} has the newer format {version}. Upgrade paxzero to open it."
            )
        return kind.model_validate_json(text)
    except ValidationError as error:
        # A misspelled key makes two problems, and only both together explain it.
        problems = (": ".join([*map(str, p["loc"]), p["msg"]]) for p in error.errors()[:2])
        detail = "; ".join(problems)
        raise UserError(f"{path} is damaged, or is not paxzero's ({detail:.400}).") from None


def read_record(path: Path, kind: type[Record]) -> Record:
    """A JSON file that `write_record` wrote."""
    return parse_record(read_text(path, _MAX_RECORD_BYTES), kind, path)


def write_record(path: Path, record: BaseModel) -> None:
    """Write `record` as JSON, atomically."""
    with atomic_write(path) as file:
        file.write(record.model_dump_json(indent=2).encode() + b"\n")
