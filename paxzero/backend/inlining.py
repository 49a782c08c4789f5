"""Walks through a traced JAX program one primitive at a time, to convert or rewrite it."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from paxzero.backend.assumptions import relying_on
from paxzero.backend.jax_internals import ClosedJaxpr, Jaxpr, JaxprEqn, Literal, ShapedArray, Tracer
from paxzero.backend.keys import is_key

Convert = Callable[[JaxprEqn, list[Any]], Sequence[Any]]
"""From an operation and its operands, which are NumPy arrays where they are constant: results."""

_CALLS = ("jit", "closed_call", "custom_jvp_call", "custom_vjp_call", "remat2", "checkpoint")
_HINTS = ("optimization_barrier", "stop_gradient", "copy", "copy_p", "device_put", "name")


def trace(function: Callable[..., Any], *arguments: Any) -> tuple[ClosedJaxpr, Any]:
    """The program in JAX's lowest primitives, and the shapes of its results."""
    traced = jax.jit(function).trace(*arguments)
    with relying_on("the attributes of a traced function"):
        return traced.lojax.jaxpr, traced.out_info


def type_of(variable: Any) -> ShapedArray:
    """The shape and dtype of an operand or a result."""
    return variable.aval


@relying_on("the parameters of a traced scan")
def parts_of_a_scan(operation: JaxprEqn) -> tuple[int, int]:
    """Where its carried operands begin, and where those with a row for each step do."""
    body = operation.params["jaxpr"]

    def count_unstacked(outer: Sequence[Any], inner: Sequence[Any]) -> int:
        return sum(type_of(a).ndim == b.ndim for a, b in zip(outer, inner, strict=True))

    end = count_unstacked(operation.invars, body.in_avals)
    return end - count_unstacked(operation.outvars, body.out_avals), end


def walk(program: ClosedJaxpr, inputs: Sequence[Any], convert: Convert) -> list[Any]:
    """The program's outputs. Calls are inlined, and constants are worked out here."""
    values = dict(zip(program.jaxpr.constvars, map(_constant, program.consts), strict=True))
    values |= zip(program.jaxpr.invars, inputs, strict=True)

    def read(atom: Any) -> Any:
        if isinstance(atom, Literal):
            return np.asarray(atom.val, type_of(atom).dtype)
        return values[atom]

    for operation in needed(program.jaxpr):
        operands, name = list(map(read, operation.invars)), operation.primitive.name
        if name in _CALLS:
            results: Sequence[Any] = walk(_called_by(operation), operands, convert)
        elif name in _HINTS:
            results = operands
        elif all(map(is_constant, operands)):
            with jax.ensure_compile_time_eval():
                results = list(map(_constant, apply(operation, operands)))
        else:
            results = convert(operation, operands)
        values |= zip(operation.outvars, results, strict=True)
    return list(map(read, program.jaxpr.outvars))


@relying_on("the parameters of a traced call")
def _called_by(operation: JaxprEqn) -> ClosedJaxpr:
    inner = operation.params.get("jaxpr") or operation.params["call_jaxpr"]
    return inner if hasattr(inner, "consts") else ClosedJaxpr(inner, ())


def apply(operation: JaxprEqn, operands: Sequence[Any], **changed: Any) -> list[Any]:
    """JAX's own results of the operation, with some of its parameters `changed`."""
    results = operation.primitive.bind(*operands, **operation.params | changed)
    return results if operation.primitive.multiple_results else [results]


def is_constant(value: object) -> bool:
    """Is it known before the program runs?"""
    return isinstance(value, np.ndarray) or (is_key(value) and not isinstance(value, Tracer))


def _constant(value: Any) -> Any:
    """A fixed random key, which NumPy cannot hold, may make a table for hashing."""
    return value if is_key(value) else np.array(value)


def needed(program: Jaxpr) -> list[JaxprEqn]:
    """The operations that some output depends on."""
    wanted, kept = set(map(id, program.outvars)), []
    for operation in reversed(program.eqns):
        if wanted.intersection(map(id, operation.outvars)):
            wanted.update(map(id, operation.invars))
            kept.append(operation)
    return kept[::-1]
