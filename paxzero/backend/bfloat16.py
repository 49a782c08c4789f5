"""Rewrites any network's traced program so that its layers multiply in bfloat16.

A layer is a product or a convolution of a weight with numbers that follow from the input. It gets
the form, and the gradient, that is fast on this device. Sums and all else stay in float32, and so
does a layer that is inside a loop or a function with its own gradient, or that names its precision.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from paxzero.backend.assumptions import relying_on
from paxzero.backend.inlining import apply
from paxzero.backend.jax_internals import ClosedJaxpr, JaxprEqn, Literal, jaxpr_as_fun
from paxzero.backend.products import rough_product, transposed
from paxzero.backend.rough_convolution import rough_convolution

_PLAIN_CONVOLUTION = {
    "window_strides": (1, 1),
    "padding": ((1, 1), (1, 1)),
    "lhs_dilation": (1, 1),
    "rhs_dilation": (1, 1),
    "feature_group_count": 1,
    "batch_group_count": 1,
}


def call_in_bfloat16(function: Callable[[Any, Any], Any], weights: Any, inputs: Any) -> Any:
    """`function(weights, inputs)`, where both and the result are pytrees of arrays."""
    program, shapes = jax.make_jaxpr(function, return_shape=True)(weights, inputs)
    of_weights, of_inputs = jax.tree.leaves(weights), jax.tree.leaves(inputs)
    varies = [False] * len(of_weights) + [True] * len(of_inputs)
    results = _run(program, of_weights + of_inputs, varies)
    return jax.tree.unflatten(jax.tree.structure(shapes), results)


def _run(program: ClosedJaxpr, operands: Sequence[Any], varies: Sequence[bool]) -> list[Any]:
    """`varies` says which of the `operands` follow from the network's input."""
    jaxpr = program.jaxpr
    values = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*program.consts, *operands], strict=True))
    varying = {id(variable) for variable, does in zip(jaxpr.invars, varies, strict=True) if does}

    def read(atom: Any) -> Any:
        return atom.val if isinstance(atom, Literal) else values[atom]

    for operation in jaxpr.eqns:
        operands = list(map(read, operation.invars))
        varies = [id(atom) in varying for atom in operation.invars]
        if operation.primitive.name == "jit":
            results = _run(operation.params["jaxpr"], operands, varies)
        elif (layer := _as_a_layer(operation, operands, varies)) is not None:
            results = [layer]
        else:
            results = _unchanged(program, operation)([values[v] for v in _variables(operation)])
        values |= zip(operation.outvars, results, strict=True)
        varying |= set(map(id, operation.outvars)) if any(varies) else set()
    return list(map(read, jaxpr.outvars))


def _variables(operation: JaxprEqn) -> list[Any]:
    return list(dict.fromkeys(a for a in operation.invars if not isinstance(a, Literal)))


@relying_on("making a traced program of one operation")
def _unchanged(program: ClosedJaxpr, operation: JaxprEqn) -> Callable[[list[Any]], list[Any]]:
    """A function of its variables. JAX itself runs it, and so keeps a custom gradient."""
    alone = program.jaxpr.replace(
        constvars=[], invars=_variables(operation), outvars=operation.outvars, eqns=[operation]
    )
    return lambda operands: jaxpr_as_fun(ClosedJaxpr(alone, ()))(*operands)


@relying_on("the parameters of traced products")
def _as_a_layer(operation: JaxprEqn, operands: list[Any], varies: list[bool]) -> jax.Array | None:
    """Its result in bfloat16, or None if it is to stay as it is."""
    name, params = operation.primitive.name, operation.params
    if name not in ("dot_general", "conv_general_dilated") or varies[0] == varies[1]:
        return None
    if params["precision"] is not None or any(each.dtype != jnp.float32 for each in operands):
        return None
    if name == "conv_general_dilated":
        return _convolution(operation, *operands)
    summed, shared = params["dimension_numbers"]
    if shared[0] or not summed[0]:
        return None
    if varies[0]:
        return _product(*operands, *summed)
    result, count = _product(*operands[::-1], *summed[::-1]), operands[1].ndim - len(summed[1])
    return result.transpose(*range(count, result.ndim), *range(count))


def _product(
    x: jax.Array, weight: jax.Array, of_x: tuple[int, ...], of_weight: tuple[int, ...]
) -> jax.Array:
    """[x's other axes, the weight's other axes], summed over the axes that are given."""
    count, size = len(of_x), math.prod(x.shape[axis] for axis in of_x)
    x, weight = jnp.moveaxis(x, of_x, range(-count, 0)), weight.astype(jnp.bfloat16)
    if tuple(of_weight) == tuple(range(count)):
        outputs, matrix = weight.shape[count:], weight.reshape(size, -1)
    else:
        weight = jnp.moveaxis(weight, of_weight, range(-count, 0))
        outputs, matrix = weight.shape[:-count], transposed(weight.reshape(-1, size))
    return rough_product(x.reshape(-1, size), matrix).reshape(x.shape[:-count] + outputs)


def _convolution(operation: JaxprEqn, x: jax.Array, weight: jax.Array) -> jax.Array | None:
    """On a CPU only the usual 3x3 one is faster in bfloat16."""
    if jax.default_backend() != "cpu":
        rounded = [each.astype(jnp.bfloat16) for each in (x, weight)]
        return apply(operation, rounded, preferred_element_type=None)[0].astype(jnp.float32)
    # Each lists the axis of the batch or the outputs, that of the planes, and then the board's.
    of_x, of_weight, of_result = operation.params["dimension_numbers"]
    is_plain = all(operation.params[name] == value for name, value in _PLAIN_CONVOLUTION.items())
    if not is_plain or [weight.shape[axis] for axis in of_weight[2:]] != [3, 3]:
        return None
    x = x.transpose(of_x[0], *of_x[2:], of_x[1])
    weight = weight.transpose(*of_weight[2:], of_weight[1], of_weight[0]).astype(jnp.bfloat16)
    result = rough_convolution(x, weight, jnp.zeros(weight.shape[-1]))
    return jnp.moveaxis(result, range(4), (of_result[0], *of_result[2:], of_result[1]))
