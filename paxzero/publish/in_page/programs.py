"""paxzero's compiled programs, which a page has in JavaScript, and their calls back into Python."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from paxzero.publish.in_page import trees
from paxzero.publish.in_page.absent import AbsentError
from paxzero.publish.in_page.arrays import as_array

Key = tuple[str, tuple[tuple[int, ...], ...]]
"""A function's name, and the shapes of the arrays in its arguments."""


class Compiled(NamedTuple):
    """The programs of a page. Each tree's leaves are `trees.Shaped`."""

    results: dict[Key, Any]  # a tree for each. Its function in JavaScript is p0, p1 and so on.
    callbacks: list[tuple[Callable[..., Any], Any]]  # each with the tree of its arguments


def name_of(function: Callable[..., Any]) -> str:
    """The same in the export and in the page."""
    line = getattr(inspect.unwrap(function), "__code__", function.__code__).co_firstlineno
    return f"{function.__module__}.{function.__qualname__}:{line}"  # which tells lambdas apart


class Program:
    """What `paxzero.backend.compiler.jit` gives in a page."""

    compiled: ClassVar[Compiled] = Compiled({}, [])
    run_in_javascript: ClassVar[Any]  # takes a function's name and a list of flat arrays

    def __init__(self, name: str, function: Any = None, static: Sequence[int] = ()) -> None:
        self._name, self._function, self._static = name, function, static

    def __call__(self, *arguments: Any) -> Any:
        arrays = trees.leaves([x for n, x in enumerate(arguments) if n not in self._static])
        key, results = (self._name, tuple(map(np.shape, arrays))), self.compiled.results
        if key in results:
            name = f"p{list(results).index(key)}"
            return _filled(results[key], Program.run_in_javascript(name, _flat(arrays)))
        if self._function is None:
            raise AbsentError(f"The page has no program {self._name} for arrays of these shapes.")
        return self._function(*arguments)  # on the stand-in for JAX


def jit(function: Callable[..., Any], static_argnums: Any = (), **_options: Any) -> Program:
    """In place of `paxzero.backend.compiler.jit`."""
    return Program(name_of(function), function, np.ravel(static_argnums).tolist())


def call_back(number: int, typed_arrays: Any) -> list[np.ndarray]:
    """For the programs in JavaScript."""
    function, arguments = Program.compiled.callbacks[number]
    return _flat(trees.leaves(function(*_filled(arguments, typed_arrays))))


def _flat(arrays: Sequence[Any]) -> list[np.ndarray]:
    """In types that JavaScript has arrays of."""
    narrow = (np.asarray(as_array(array)).ravel() for array in arrays)
    types = {"b": np.uint8, "f": np.float32}
    return [array.astype(types.get(array.dtype.kind, array.dtype), copy=False) for array in narrow]


def _filled(tree: Any, typed_arrays: Any) -> Any:
    shapes, structure = trees.flatten(tree)
    return structure.unflatten(
        as_array(np.asarray(buffer).astype(like.dtype, copy=False).reshape(like.shape))
        for like, buffer in zip(shapes, typed_arrays.to_py(), strict=True)
    )
