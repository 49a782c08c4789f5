"""A JavaScript module under construction: flat typed arrays, and statements that fill them."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

from paxzero.backend.javascript.in_place import without_round_trips
from paxzero.base.errors import UserError


class Array(NamedTuple):
    """A typed array in the script. Several shapes may share one."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype
    is_mask: bool = False  # are these booleans as numbers? `rewrites.py` says why that matters

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def reshape(self, *shape: int) -> "Array":
        return self._replace(shape=shape)


Value = Array | np.ndarray  # the second is a constant


class Callback(NamedTuple):
    """A function in Python that the script calls."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]  # trees of `jax.ShapeDtypeStruct`
    result_types: list[np.dtype]  # of the leaves


class Script:
    """Each array is made once, when the module loads, so that a run allocates nothing."""

    def __init__(self, callbacks: list[Callback] | None) -> None:
        """The script adds its `callbacks` to the list. Without one, it can have none."""
        self.callbacks = callbacks
        self._declarations: list[str] = []
        self._statements: list[str] = []
        self._kernels: dict[tuple[str, ...], str] = {}
        self._constants: dict[tuple[str, bytes], str] = {}
        self._data = bytearray()

    def new(self, shape: Sequence[int], dtype: Any) -> Array:
        """An array of zeros."""
        name = self._declare(f"new {array_class(dtype)}({math.prod(shape)})")
        return Array(name, tuple(shape), np.dtype(dtype))

    def viewed_as(self, value: Value, shape: Sequence[int], dtype: Any) -> Array:
        """The same bytes as another type."""
        name = self._declare(f"new {array_class(dtype)}({self.name(value)}.buffer)")
        return Array(name, tuple(shape), np.dtype(dtype))

    def name(self, value: Value) -> str:
        """A constant goes into the module's data when it is first named."""
        if isinstance(value, Array):
            return value.name
        kind, flat = array_class(value.dtype), value.reshape(-1).astype(_stored_type(value.dtype))
        if (key := (kind, flat.tobytes())) not in self._constants:
            # Tables of indexes climb in steps, so their differences compress far better.
            is_table = kind == "Int32Array"
            stored = np.diff(flat, prepend=flat.dtype.type(0)) if is_table else flat
            end = len(self._data) + flat.nbytes
            read = f"new {kind}(data.slice({len(self._data)}, {end}))"
            self._constants[key] = self._declare(f"summed({read})" if is_table else read)
            self._data += stored.tobytes()
        return self._constants[key]

    def write(self, statement: str) -> None:
        self._statements.append(statement)

    def copy(self, target: Array, source: Value, at: int | str = 0) -> None:
        self.write(f"{target.name}.set({self.name(source)}, {at});")

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.write(f"{head} {{")
        yield
        self.write("}")

    def run(self, body: str, **arguments: Value | int) -> None:
        """Call a function with this body. It is kept to one set of types, so that it runs fast."""
        given = arguments.values()
        types = ("" if isinstance(x, int) else array_class(x.dtype) for x in given)
        if (key := (body, *arguments, *types)) not in self._kernels:
            self._kernels[key] = self._declare(f"({', '.join(arguments)}) => {{ {body} }}")
        names = (str(x) if isinstance(x, int) else self.name(x) for x in given)
        self.write(f"{self._kernels[key]}({', '.join(names)});")

    def finish(self) -> tuple[str, bytes]:
        """The source, and its data compressed.

        The default export takes the unpacked data, and a function from a callback's number and
        arrays to its results.
        """
        lines = [
            "// Written by paxzero from a JAX program.",
            "export default (data, callBack) => {",
            "const summed = (a) => a.map((_, i) => i ? (a[i] += a[i - 1]) : a[0]);",
            "const functions = {};",
            *self._declarations,
            *without_round_trips(self._statements, self._declarations),
            "return functions;\n};\n",
        ]
        return "\n".join(lines), zlib.compress(self._data)

    def _declare(self, expression: str) -> str:
        name = f"v{len(self._declarations)}"
        self._declarations.append(f"const {name} = {expression};")
        return name


def array_class(dtype: Any) -> str:
    """Such as Float32Array."""
    return f"{_stored_type(dtype).name.capitalize()}Array"


def _stored_type(dtype: Any) -> np.dtype:
    if jnp.issubdtype(dtype, jnp.floating):
        return np.dtype(np.float32)
    if jnp.issubdtype(dtype, jnp.bool_):
        return np.dtype(np.uint8)
    if not jnp.issubdtype(dtype, jnp.integer) or np.dtype(dtype).itemsize > 4:
        raise UserError(f"A page cannot compute with arrays of {dtype}.")
    return np.dtype(dtype)
