"""JAX's operations on single numbers, as JavaScript expressions in `a`, `b` and `c`.

Storing a result in a typed array rounds it, or wraps it round, as XLA does.
"""

import jax.numpy as jnp
import numpy as np
from jax.extend.core import JaxprEqn

from paxzero.backend.inlining import type_of

_OPERATORS = {
    **{"add": "+", "add_any": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%"},
    **{"eq": "===", "ne": "!==", "lt": "<", "le": "<=", "gt": ">", "ge": ">="},
    **{"and": "&", "or": "|", "xor": "^"},
}
_IN_MATH = (
    *("abs", "sign", "floor", "ceil", "sqrt", "cbrt", "exp", "expm1", "log", "log1p", "log2"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    *("asinh", "acosh", "atanh"),
)
# Abramowitz and Stegun's 7.1.26, which is right to 1.5e-7
_ERFC_OF_ABS = (
    "[1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592]"
    ".reduce((sum, k) => (sum + k) / (1 + 0.3275911 * Math.abs(a)), 0) * Math.exp(-a * a)"
)
_FOR_ANY_TYPE = {
    **{name: f"a {operator} b" for name, operator in _OPERATORS.items()},
    **{name: f"Math.{name}(a)" for name in _IN_MATH},
    **{name: f"Math.{name}(a, b)" for name in ("min", "max", "atan2")},
    "pow": "a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b",
    # In the total order, NaN is the largest number.
    "lt_to": "a < b || (b !== b && a === a)",
    "le_to": "a <= b || b !== b",
    "eq_to": "a === b || (a !== a && b !== b)",
    "neg": "-a",
    "not": "!a",
    "fma": "a * b + c",
    "square": "a * a",
    "rsqrt": "1 / Math.sqrt(a)",
    "exp2": "2 ** a",
    "logistic": "1 / (1 + Math.exp(-a))",
    "erf": f"Math.sign(a) * (1 - {_ERFC_OF_ABS})",
    "erfc": f"2 * (a < 0) + (a < 0 ? -1 : 1) * {_ERFC_OF_ABS}",
    "is_finite": "Number.isFinite(a)",
    "clamp": "Math.min(Math.max(a, b), c)",
}


def operand_names(count: int) -> list[str]:
    """As the expressions call them."""
    return [*"abc", *(f"c{number}" for number in range(3, count))][:count]


def combination(name: str, dtype: np.dtype) -> str | None:
    """For an operation with no parameters, on operands of this type. None if there is none."""
    if not jnp.issubdtype(dtype, jnp.integer):
        return _FOR_ANY_TYPE.get(name)
    bits = 8 * dtype.itemsize
    unsigned, signed = f"(a << {32 - bits} >>> {32 - bits})", f"(a << {32 - bits} >> {32 - bits})"
    for_integers = {
        "mul": "Math.imul(a, b)",
        "square": "Math.imul(a, a)",
        "div": "b ? Math.trunc(a / b) : -1",
        "rem": "b ? a % b : a",
        "not": "~a",
        "shift_left": f"b >>> 0 < {bits} ? a << b : 0",
        "shift_right_logical": f"b >>> 0 < {bits} ? {unsigned} >>> b : 0",
        "shift_right_arithmetic": f"{signed} >> Math.min(b >>> 0, 31)",
        "clz": f"Math.clz32({unsigned}) - {32 - bits}",
        "population_count": f'{unsigned}.toString(2).replaceAll("0", "").length',
    }
    return for_integers.get(name) or _FOR_ANY_TYPE.get(name)


def expression(operation: JaxprEqn) -> str | None:
    """None unless the operation treats each number by itself."""
    name, settings = operation.primitive.name, operation.params
    before, after = type_of(operation.invars[0]).dtype, type_of(operation.outvars[0]).dtype
    match name:
        case "convert_element_type" if jnp.issubdtype(after, jnp.bool_):
            return "a !== 0"
        case "convert_element_type":
            if jnp.issubdtype(before, jnp.floating) and jnp.issubdtype(after, jnp.integer):
                return f"Math.min(Math.max(a, {np.iinfo(after).min}), {np.iinfo(after).max})"
            return "a"
        case "select_n":
            *others, last = operand_names(len(operation.invars))[1:]
            return "".join(f"a <= {i} ? {case} : " for i, case in enumerate(others)) + last
        case "integer_pow" if jnp.issubdtype(before, jnp.integer):
            return "Math.imul(a, " * settings["y"] + "1" + ")" * settings["y"]
        case "integer_pow":
            return "a * a" if settings["y"] == 2 else f"a ** {settings['y']}"
        case "round" if settings["rounding_method"].name == "TO_NEAREST_EVEN":
            return "Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)"
        case "round":
            return "Math.sign(a) * Math.round(Math.abs(a))"
    return combination(name, before)
