"""Packs a folder as .zip or .tar.gz, and unpacks a stranger's archive within limits."""

import gzip
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, BinaryIO, NamedTuple, cast

from paxzero.base.errors import UserError
from paxzero.storage import files

PACKED_SUFFIXES = (".zip", ".tar.gz", ".tgz")
SUFFIXES = (".zip", ".tar", ".gz", ".tgz")
MAX_BYTES = 2 * 2**30
MAX_MEMBERS = 50_000
_MAX_DEPTH = 40
_MAX_INDEX_BYTES = 16 * 2**20
_MAX_TAR_READ = 2**19  # below the 1 MiB pieces in which newer Pythons read a long header


class _Member(NamedTuple):
    name: str
    size: int
    is_folder: bool
    is_plain: bool  # a file or a folder, and not a link or a device
    open: Callable[[], Any]


def pack(folder: Path, file: BinaryIO, as_zip: bool) -> None:
    """Write an archive that holds `folder`, under its own name."""
    paths = sorted(folder.rglob("*"))
    if len(paths) >= MAX_MEMBERS or sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise UserError(
            f"The archive would be past the loader's limit of {MAX_BYTES // 2**30} GiB or "
            f"{MAX_MEMBERS:,} members. Export with --format orbax instead."
        )
    if as_zip:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in paths:
                archive.write(path, path.relative_to(folder.parent))
    else:
        with tarfile.open(f"{folder.name}.tar", "w:gz", file, compresslevel=6) as tar:
            tar.add(folder, folder.name, filter=_ownerless)


def _ownerless(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def unpack(archive: Path, folder: Path) -> None:
    """Check every member, and only then write the files that could be part of a model."""
    files.check_size(archive, MAX_BYTES)
    try:
        with archive.open("rb") as file, _members(file, archive.suffix.lower()) as members:
            for path, member in list(_checked(members, archive)):
                with files.explaining_os_errors("unpack", archive):
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    with member.open() as source, (folder / path).open("wb") as target:
                        shutil.copyfileobj(source, target, 2**16)
    except UserError:
        raise
    except Exception as error:  # zipfile, tarfile, gzip and zlib each have errors of their own
        raise UserError(f"{archive} is damaged, or is not an archive ({error!s:.200}).") from None


def _checked(members: Iterator[_Member], archive: Path) -> Iterator[tuple[PurePosixPath, _Member]]:
    def refuse(reason: str) -> UserError:
        return UserError(f"{archive} was not unpacked: {reason}.")

    total = 0
    for count, member in enumerate(members, start=1):
        path = PurePosixPath(member.name.replace("\\", "/"))  # as some Windows programs write it
        total += max(member.size, 0)
        if PureWindowsPath(member.name).anchor or ".." in path.parts:
            raise refuse(f"the path {member.name[:200]!r} leads out of it")
        if not member.is_plain:
            raise refuse(f"{member.name[:200]!r} is a link or a special file")
        if total > MAX_BYTES:
            raise refuse(f"it holds more than the limit of {MAX_BYTES // 2**30} GiB")
        if count > MAX_MEMBERS or len(path.parts) > _MAX_DEPTH:
            raise refuse(f"it has over {MAX_MEMBERS:,} members or {_MAX_DEPTH} levels of folders")
        is_from_macos = "__MACOSX" in path.parts or path.name.startswith("._")
        # Source files stay packed, so that nothing could ever be imported from them.
        if not (member.is_folder or is_from_macos or path.suffix.lower() == ".py"):
            yield path, member


@contextmanager
def _members(file: BinaryIO, suffix: str) -> Iterator[Iterator[_Member]]:
    if suffix == ".zip":
        with zipfile.ZipFile(cast(BinaryIO, _SmallReads(file, _MAX_INDEX_BYTES))) as archive:
            yield map(partial(_zip_member, archive), archive.infolist())
    else:
        is_compressed = file.read(2) == b"\x1f\x8b"  # tar goes by its flags, not by the name
        file.seek(0)
        unpacked = gzip.GzipFile(fileobj=file) if is_compressed else file
        stream = cast(BinaryIO, _SmallReads(unpacked, _MAX_TAR_READ))
        with tarfile.open(fileobj=stream, mode="r:") as tar:
            yield _tar_members(tar, stream)


def _zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> _Member:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed with another method than deflate")  # and with no bound
    is_plain = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
    is_folder = entry.filename.endswith(("/", "\\"))
    return _Member(
        entry.filename, entry.file_size, is_folder, is_plain, partial(archive.open, entry)
    )


def _tar_members(tar: tarfile.TarFile, stream: BinaryIO) -> Iterator[_Member]:
    for entry in tar:
        is_plain = entry.isdir() or (entry.isfile() and not entry.issparse())
        yield _Member(
            entry.name, entry.size, entry.isdir(), is_plain, partial(tar.extractfile, entry)
        )
    # tarfile takes a cut for the end. A whole archive ends in zeros, and gzip then checks its sum.
    if not stream.read():
        raise ValueError("it is cut short")


class _SmallReads:
    """Both libraries read an index in one piece, of whatever length the archive claims."""

    def __init__(self, file: BinaryIO | gzip.GzipFile, most_bytes: int) -> None:
        self._file, self._most_bytes = file, most_bytes
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > self._most_bytes or self.tell() > 2 * MAX_BYTES:
            raise ValueError("its list of members is too long")
        return self._file.read(size if size >= 0 else _MAX_INDEX_BYTES)
