"""Weight pickles. Reading one runs no code from it, not even NumPy's own unpickling."""

import bz2
import io
import pickle
import pickletools
import re
from pathlib import Path
from typing import Any

import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError
from paxzero.storage import files
from paxzero.storage.records import ExportRecord
from paxzero.storage.trees import Leaves, named_leaves
from paxzero.storage.weights import MAX_BYTES, to_numpy

COMPRESSED_SUFFIXES = (".pbz2", ".bz2")
_MAX_INSTRUCTIONS = 500_000  # about 20 an array
_MAX_DEPTH = 50
# Trained weights hardly shrink, so only a small file gets to grow much.
_MAX_INFLATION = 20
_ALWAYS_UNPACKED_BYTES = 64 * 2**20


def dump(agent: pax.Module, record: ExportRecord | None = None, compress: bool = False) -> bytes:
    """The content of the agent's pickle. A record follows as JSON, which `pickle.load` ignores."""
    content = pickle.dumps(to_numpy(agent.state_dict()), protocol=4)
    content += record.model_dump_json().encode() if record else b""
    return bz2.compress(content) if compress else content


def read_content(path: Path) -> bytes:
    """The bytes of a pickle, unpacked if it is compressed."""
    content = files.read_bytes(path, MAX_BYTES)
    if path.suffix.lower() not in COMPRESSED_SUFFIXES:
        return content
    limit = min(max(_MAX_INFLATION * len(content), _ALWAYS_UNPACKED_BYTES), MAX_BYTES)
    try:
        with bz2.open(io.BytesIO(content)) as file:
            content = file.read(limit + 1)
    except (OSError, EOFError) as error:
        raise UserError(f"{path} is damaged, or is not compressed with bzip2 ({error}).") from None
    if len(content) > limit:
        raise UserError(f"{path} unpacks to more than its limit of {limit // 2**20} MiB.")
    return content


def read(path: Path) -> tuple[Leaves, ExportRecord | None]:
    """The arrays in a pickle, and its record if it has one. Anything else in it is refused."""
    content = read_content(path)
    try:
        after = content[_checked_length(content) :]
        weights = named_leaves(_with_arrays(_Unpickler(io.BytesIO(content)).load(), 0, set()))
    except _ForbiddenError as error:
        raise UserError(
            f"{path} was not loaded: it refers to {error!s:.200}, and a model may hold only NumPy "
            "arrays and containers. Write models with utils.save_model."
        ) from None
    except Exception as error:  # a damaged pickle can raise almost anything
        raise UserError(
            f"{path} is damaged, or is not a model's pickle ({error!s:.200})."
        ) from None
    return weights, files.parse_record(after, ExportRecord, path) if after[:1] == b"{" else None


class _ForbiddenError(Exception):
    pass


class _Dtype:
    """Stands in for numpy.dtype, whose pickled state could make numbers pass for pointers."""

    def __init__(self, code: str, *flags: bool) -> None:
        if not re.fullmatch(r"[biufc]\d{1,2}", code):
            raise _ForbiddenError(f"arrays of type {code}")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    """Stands in for NumPy's array, which is made empty and then given its state."""

    array: np.ndarray

    def __init__(self, *placeholders: object) -> None:
        pass

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran, data = state
        self.array = np.frombuffer(data, dtype.dtype).reshape(shape, order="F" if fortran else "C")


class _Scalar(_Array):
    def __init__(self, dtype: _Dtype, data: bytes) -> None:
        self.__setstate__((1, (), dtype, False, data))


class _BufferArray(_Array):
    def __init__(self, data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: str) -> None:
        self.__setstate__((1, shape, dtype, order == "F", data))


_ALLOWED = {
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Array,
    "numpy._core.multiarray._reconstruct": _Array,
    "numpy._core.multiarray.scalar": _Scalar,
    "numpy._core.numeric._frombuffer": _BufferArray,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        path = f"{module}.{name}"
        allowed = _ALLOWED.get(path.replace("numpy.core.", "numpy._core."))  # NumPy 1's name
        if allowed is None:
            raise _ForbiddenError(path)
        return allowed


def _checked_length(content: bytes) -> int:
    """The unpickler allocates whatever lengths and memo slots a file claims, so look first."""
    stream = io.BytesIO(content)
    for count, (opcode, argument, _) in enumerate(pickletools.genops(stream)):
        if count > _MAX_INSTRUCTIONS or (
            opcode.name.endswith("PUT") and int(argument or 0) > count
        ):
            raise ValueError("it has too many parts")
    return stream.tell()


def _with_arrays(node: Any, depth: int, seen: set[int]) -> Any:
    if isinstance(node, _Array):
        return node.array
    if not isinstance(node, dict | list | tuple) or not node:
        return node
    # Containers that hold each other many times over would take for ever to walk.
    if depth > _MAX_DEPTH or id(node) in seen:
        raise ValueError("its containers are shared or nested too deeply")
    seen.add(id(node))
    if isinstance(node, dict):
        return {key: _with_arrays(value, depth + 1, seen) for key, value in node.items()}
    return [_with_arrays(value, depth + 1, seen) for value in node]
