"""Finds the compiled programs that some Python code runs, so that a page can have them too."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple
from unittest import mock

import jax
import numpy as np
from jax.extend.core import jaxpr_as_fun

from paxzero.backend.callbacks import CheckedProgram
from paxzero.backend.jax_internals import Tracer

_JITTED: Any = type(jax.jit(lambda: None))


class Recorded(NamedTuple):
    """A program for one set of shapes."""

    function: Callable[..., Any]  # the one that was given to `jit`
    flat: Callable[..., list[Any]]  # from its `arguments` to the leaves of its results
    arguments: list[jax.ShapeDtypeStruct]  # the leaves of those that are not static or built in
    results: Any  # a tree of `jax.ShapeDtypeStruct`


def function_of(program: CheckedProgram) -> Callable[..., Any]:
    """The one that was given to `jit`."""
    return program.__wrapped__


@contextlib.contextmanager
def recording(
    is_built_in: Callable[[Any], bool], modules: Iterable[ModuleType] = ()
) -> Iterator[list[Recorded]]:
    """Gives a list that grows as programs from `compiler.jit` are called in the block.

    The functions from `jax.jit` at the top level of these `modules` count too.
    An argument that `is_built_in`, such as a network, becomes a constant of the program.
    """
    found: list[Recorded] = []
    call = CheckedProgram.__call__

    def note_and_call(program: CheckedProgram, *arguments: Any, **named: Any) -> Any:
        if named or any(isinstance(leaf, Tracer) for leaf in jax.tree.leaves(arguments)):
            return call(program, *arguments, **named)
        traced = program.trace(*arguments)
        constants = iter(jax.tree.leaves(list(filter(is_built_in, arguments))))
        inputs = [
            np.array(next(constants)) if is_built_in(argument) else _shape(leaf)
            for argument in traced.args_info[0]
            for leaf in jax.tree.leaves(argument)
        ]
        free = [each for each in inputs if isinstance(each, jax.ShapeDtypeStruct)]
        function = function_of(program)
        if not any(each.function is function and each.arguments == free for each in found):
            results = jax.tree.map(_shape, traced.out_info)
            found.append(Recorded(function, _with_constants(traced, inputs), free, results))
        return call(program, *arguments)

    with contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch.object(CheckedProgram, "__call__", note_and_call))
        for module in modules:
            for name, value in list(vars(module).items()):
                if type(value) is _JITTED and isinstance(value.__wrapped__, FunctionType):
                    patches.enter_context(mock.patch.object(module, name, CheckedProgram(value)))
        yield found


def _shape(leaf: Any) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(leaf.shape, leaf.dtype)


def _with_constants(traced: Any, inputs: Sequence[Any]) -> Callable[..., list[Any]]:
    def flat(*arrays: Any) -> list[Any]:
        given = iter(arrays)
        whole = (each if isinstance(each, np.ndarray) else next(given) for each in inputs)
        return jaxpr_as_fun(traced.lojax.jaxpr)(*whole)

    return flat
