"""Rewrites a JAX program in the types and shapes that jax2onnx and ONNX's runtime can handle."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import ClosedJaxpr, JaxprEqn

from paxzero.backend.inlining import apply, parts_of_a_scan, type_of, walk

_LOGIC = ("and", "or", "xor", "not", "reduce_and", "reduce_or", "convert_element_type")
_ELEMENTWISE = (
    *("add", "sub", "mul", "div", "rem", "max", "min", "eq", "ne", "lt", "le", "gt", "ge"),
    *("and", "or", "xor", "shift_left", "shift_right_logical", "shift_right_arithmetic"),
)


def rewritten(program: ClosedJaxpr, *inputs: Any) -> list[Any]:
    """Run the program, with the same results."""
    return walk(program, inputs, _in_types_that_onnx_has)


def _in_types_that_onnx_has(operation: JaxprEqn, operands: list[Any]) -> Sequence[Any]:
    """ONNX's runtime has no products of booleans, and few operations on small integers."""
    name, changed = operation.primitive.name, {}
    if name in ("while", "scan"):
        return (_repeat_while if name == "while" else _scan)(operation, operands)
    if name in _ELEMENTWISE:
        shape = type_of(operation.outvars[0]).shape
        operands = [_spread(x, shape) for x in operands]
    if name == "dot_general":
        operands = [_as(x, np.float32) for x in operands]
        changed = {"preferred_element_type": np.dtype(np.float32)}
    elif name not in _LOGIC:
        kept = int(name == "select_n")  # its condition
        operands[kept:] = [_as(x, _wide(x.dtype)) for x in operands[kept:]]
    results = apply(operation, operands, **changed)
    return [_as(x, type_of(out).dtype) for x, out in zip(results, operation.outvars, strict=True)]


def _repeat_while(operation: JaxprEqn, operands: list[Any]) -> Sequence[Any]:
    """The same loop, with its body rewritten. Under vmap, each row stops by itself."""
    settings = operation.params
    first, second = np.cumsum([settings["cond_nconsts"], settings["body_nconsts"]])

    def goes_on(state: list[Any]) -> Any:
        return rewritten(settings["cond_jaxpr"], *operands[:first], *state)[0]

    def step(state: list[Any]) -> list[Any]:
        new = rewritten(settings["body_jaxpr"], *operands[first:second], *state)
        rows = goes_on(state)
        return [_where(rows, *pair) for pair in zip(new, state, strict=True)] if rows.ndim else new

    return jax.lax.while_loop(lambda state: goes_on(state).any(), step, operands[second:])


def _where(rows: Any, new: Any, old: Any) -> Any:
    choices = (_as(x, _wide(old.dtype)) for x in (old, new))
    return _as(jax.lax.select_n(_spread(rows, old.shape), *choices), old.dtype)


def _scan(operation: JaxprEqn, operands: list[Any]) -> Sequence[Any]:
    """The same loop, with its body rewritten."""
    settings, (first, second) = operation.params, parts_of_a_scan(operation)

    def step(state: list[Any], rows: list[Any]) -> tuple[list[Any], list[Any]]:
        results = rewritten(settings["jaxpr"], *operands[:first], *state, *rows)
        # jax2onnx stacks integers as int32, whatever their type.
        rows = [_as(x, np.int32) if x.dtype == np.uint32 else x for x in results[len(state) :]]
        return results[: len(state)], rows

    state, scanned = operands[first:second], operands[second:]
    state, stacks = jax.lax.scan(step, state, scanned, settings["length"], settings["reverse"])
    results = zip((*state, *stacks), operation.outvars, strict=True)
    return [_as(x, type_of(out).dtype) for x, out in results]


def _spread(x: Any, shape: tuple[int, ...]) -> Any:
    if isinstance(x, np.ndarray):
        return np.broadcast_to(x, shape) if x.ndim else x
    return x if x.shape == shape else jax.lax.broadcast_in_dim(x, shape, tuple(range(x.ndim)))


def _wide(dtype: np.dtype) -> Any:
    if jnp.issubdtype(dtype, jnp.floating):
        return np.float32
    return np.int32 if dtype.itemsize < 4 else dtype


def _as(x: Any, dtype: Any) -> Any:
    if x.dtype == dtype:
        return x
    return x.astype(dtype) if isinstance(x, np.ndarray) else jax.lax.convert_element_type(x, dtype)
