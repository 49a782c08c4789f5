"""Weight pickles. Reading one runs no code from it, not even NumPy's own unpickling."""

import io
import pickle
import pickletools
import re
from pathlib import Path
from typing import Any

import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.pax_bridge import pax
from paxzero.storage.files import read_bytes
from paxzero.storage.weights import to_numpy

MAX_BYTES = 4 * 2**30
_MAX_INSTRUCTIONS = 500_000  # about 20 an array
_MAX_DEPTH = 50


def dump_weights(agent: pax.Module) -> bytes:
    """The content of the agent's pickle."""
    return pickle.dumps(to_numpy(agent.state_dict()), protocol=4)


def read_weights(path: Path) -> Any:
    """The containers and arrays in a pickle. Anything else in it is refused."""
    content = read_bytes(path, MAX_BYTES)
    try:
        _check_sizes(content)
        return _with_arrays(_Unpickler(io.BytesIO(content)).load(), 0, set())
    except _ForbiddenError as error:
        raise UserError(
            f"{path} was not loaded: it refers to {error!s:.200}, and a model may hold only NumPy "
            "arrays and containers. Write models with utils.save_model."
        ) from None
    except Exception as error:  # a damaged pickle can raise almost anything
        raise UserError(
            f"{path} is damaged, or is not a model's pickle ({error!s:.200})."
        ) from None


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


def _check_sizes(content: bytes) -> None:
    """The unpickler allocates whatever lengths and memo slots a file claims, so look first."""
    for count, (opcode, argument, _) in enumerate(pickletools.genops(content)):
        if count > _MAX_INSTRUCTIONS or (
            opcode.name.endswith("PUT") and int(argument or 0) > count
        ):
            raise ValueError("it has too many parts")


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
