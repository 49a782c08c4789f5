"""Spells an operation out in simpler ones, as JAX itself does for XLA.

Each release of JAX turns more functions into primitives. It still lowers them to StableHLO, whose
few operations hardly change, and which this reads back as calls of `jax.lax`.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.core import ClosedJaxpr, JaxprEqn
from jax.extend.mlir import ir

from paxzero.backend.inlining import apply, trace, type_of

_TYPES = {
    **{"i1": jnp.bool_, "bf16": jnp.bfloat16, "f16": jnp.float16, "f32": jnp.float32},
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32)},
}
_NAMES_IN_LAX = {  # where they differ
    **{"subtract": "sub", "multiply": "mul", "divide": "div", "remainder": "rem", "negate": "neg"},
    **{"maximum": "max", "minimum": "min", "power": "pow", "sine": "sin", "cosine": "cos"},
    **{"exponential": "exp", "exponential_minus_one": "expm1", "log_plus_one": "log1p"},
    **{"count_leading_zeros": "clz", "popcnt": "population_count", "round_nearest_afz": "round"},
    **{name: f"bitwise_{name}" for name in ("and", "or", "xor", "not")},
}


class _UnreadableError(Exception):
    """The lowering has something with no counterpart here, such as a call of LAPACK."""


def lowered(operation: JaxprEqn) -> ClosedJaxpr | None:
    """A program with the same operands and results, or None."""
    types = [type_of(atom) for atom in (*operation.invars, *operation.outvars)]
    if any(each.dtype not in _TYPES.values() for each in types):
        return None
    like = [jax.ShapeDtypeStruct(each.shape, each.dtype) for each in types[: len(operation.invars)]]
    alone = jax.jit(lambda *operands: apply(operation, operands), keep_unused=True)
    module = alone.trace(*like).lower(lowering_platforms=("cpu",)).compiler_ir("stablehlo")
    functions: Any = ir.SymbolTable(module.operation)
    try:
        return trace(lambda *inputs: _run(functions["main"].body, inputs, functions), *like)[0]
    except _UnreadableError:
        return None


def _run(region: Any, inputs: Sequence[Any], functions: Any, outer: Any = ()) -> list[Any]:
    """What a function or a loop's part returns. The latter may read the `outer` values."""
    (block,) = region.blocks
    values = dict(outer) | dict(zip(block.arguments, inputs, strict=True))
    *steps, last = (each.operation for each in block.operations)
    for step in steps:
        operands = [values[operand] for operand in step.operands]
        if step.name == "func.call":
            results = _run(functions[step.attributes["callee"].value].body, operands, functions)
        elif step.name == "stablehlo.while":
            results = _loop(step, operands, functions, values)
        else:
            results = [_compute(step, operands)]
        values |= zip(step.results, results, strict=True)
    return [values[operand] for operand in last.operands]


def _loop(step: Any, first: list[Any], functions: Any, outer: Any) -> list[Any]:
    goes_on, body = step.regions
    return lax.while_loop(
        lambda carried: _run(goes_on, carried, functions, outer)[0],
        lambda carried: _run(body, carried, functions, outer),
        first,
    )


def _compute(step: Any, operands: list[Any]) -> Any:
    name, settings = step.name.partition(".")[2], step.attributes
    result = step.results[0].type if len(step.results) == 1 else None
    if not isinstance(result, ir.RankedTensorType) or str(result.element_type) not in _TYPES:
        raise _UnreadableError
    shape, dtype = result.shape, _TYPES[str(result.element_type)]
    x: Any = operands[0] if operands else None
    match name:
        case "constant" if settings["value"].is_splat:
            number = settings["value"].get_splat_value().value
            return jnp.full(shape, np.array(number).astype(dtype))
        case "constant":
            return jnp.array(np.array(settings["value"])).reshape(shape)
        case "iota":
            return lax.broadcasted_iota(dtype, shape, settings["iota_dimension"].value)
        case "convert":
            return lax.convert_element_type(x, dtype)
        case "bitcast_convert":
            return lax.bitcast_convert_type(x, dtype)
        case "compare":  # its direction is written as #stablehlo<comparison_direction GT>
            return getattr(lax, str(settings["comparison_direction"])[-3:-1].lower())(*operands)
        case "round_nearest_even":
            return lax.round(x, lax.RoundingMethod.TO_NEAREST_EVEN)
        case "reshape":
            return lax.reshape(x, shape)
        case "broadcast_in_dim":
            return lax.broadcast_in_dim(x, shape, list(settings["broadcast_dimensions"]))
        case "concatenate":
            return lax.concatenate(operands, settings["dimension"].value)
        case "slice":
            starts, limits = list(settings["start_indices"]), list(settings["limit_indices"])
            return lax.slice(x, starts, limits, list(settings["strides"]))
        case "dynamic_slice":
            return lax.dynamic_slice(x, operands[1:], shape)
    function = getattr(lax, _NAMES_IN_LAX.get(name, name), None)
    if len(settings) or len(step.regions) or function is None:
        raise _UnreadableError
    return function(*operands)
