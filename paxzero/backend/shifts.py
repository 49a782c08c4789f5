"""Keeps XLA from fusing long chains of shifted boards, such as rules for rays and flood fills have.

Fused, each link of a chain repeats the earlier ones, in a kernel of its own. If every link is
stored, they share a few small kernels, which compile and run several times as fast.
"""

import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import jax

from paxzero.backend.inlining import apply, trace, walk
from paxzero.backend.jax_internals import ClosedJaxpr, Jaxpr, JaxprEqn, jaxprs_in_params

Function = TypeVar("Function", bound=Callable[..., Any])

_SHIFTS = ("pad", "concatenate")  # `roll` is a concatenation
_MANY_SHIFTS = 32


def for_many_shifts(function: Function) -> Function:
    """The same function of arrays. If it has many shifts, it works no array out twice."""

    @functools.wraps(function)
    def rewritten(*arguments: Any) -> Any:
        program, like = trace(function, *arguments)
        if program.effects or _count_shifts(program.jaxpr) < _MANY_SHIFTS:
            return function(*arguments)
        results = _with_barriers(program, jax.tree.leaves(arguments))
        return jax.tree.unflatten(jax.tree.structure(like), results)

    return cast(Function, jax.jit(rewritten))


def _count_shifts(program: Jaxpr) -> int:
    return sum(
        (operation.primitive.name in _SHIFTS)
        + sum(map(_count_shifts, jaxprs_in_params(operation.params)))
        for operation in program.eqns
    )


def _with_barriers(program: ClosedJaxpr, inputs: Sequence[Any]) -> list[Any]:
    """The program's outputs, with a barrier after each array that several operations read."""
    inlined, _ = trace(lambda *inputs: walk(program, inputs, apply), *inputs)
    readers = Counter(id(read) for operation in inlined.jaxpr.eqns for read in operation.invars)

    def run(operation: JaxprEqn, operands: list[Any]) -> list[Any]:
        return [
            jax.lax.optimization_barrier(result) if readers[id(variable)] > 1 else result
            for variable, result in zip(operation.outvars, apply(operation, operands), strict=True)
        ]

    return walk(inlined, inputs, run)
