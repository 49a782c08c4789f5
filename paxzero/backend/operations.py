"""Counts a function's arithmetic. Unlike a time, the count is the same on every machine."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from paxzero.backend.assumptions import relying_on
from paxzero.backend.inlining import needed, trace, type_of
from paxzero.backend.jax_internals import Jaxpr, JaxprEqn, jaxprs_in_params

_TURNS_OF_A_WHILE_LOOP = 8  # a guess, such as for a flood fill across a board
_NO_ARITHMETIC = (
    *("broadcast_in_dim", "reshape", "squeeze", "slice", "transpose"),
    *("iota", "convert_element_type", "optimization_barrier"),
)


class Operations(NamedTuple):
    """Each is one number's worth."""

    products: int  # the multiplications in matrix products and convolutions
    others: int


def count_operations(function: Callable[..., Any], *arguments: Any) -> Operations:
    """For arguments of these shapes. Both branches of a condition count, as they do in a batch."""
    return _of_program(trace(function, *arguments)[0].jaxpr)


def _of_program(program: Jaxpr) -> Operations:
    return _total(list(map(_of_operation, needed(program))))


def _total(counts: list[Operations], repeats: int = 1) -> Operations:
    return Operations(*(repeats * sum(count[kind] for count in counts) for kind in range(2)))


@relying_on("the parameters of traced products and loops")
def _of_operation(operation: JaxprEqn) -> Operations:
    name, params = operation.primitive.name, operation.params
    inner = list(jaxprs_in_params(params))
    if inner and not name.startswith("scatter"):
        repeats = _TURNS_OF_A_WHILE_LOOP if name == "while" else params.get("length", 1)
        return _total(list(map(_of_program, inner)), repeats)
    shapes = [type_of(operand).shape for operand in operation.invars]
    size = sum(type_of(result).size for result in operation.outvars)
    if name == "dot_general":
        (summed, _), _ = params["dimension_numbers"]
        return Operations(size * math.prod(shapes[0][axis] for axis in summed), 0)
    if name == "conv_general_dilated":
        _, *summed = params["dimension_numbers"].rhs_spec
        return Operations(size * math.prod(shapes[1][axis] for axis in summed), 0)
    if name.startswith(("reduce", "arg")):
        size = math.prod(shapes[0])
    return Operations(0, 0 if name in _NO_ARITHMETIC else size)
