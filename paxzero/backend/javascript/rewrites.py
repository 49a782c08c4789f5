"""The rewrites by XLA's algebraic simplifier that rules come to depend on.

Training ran the rules as XLA compiled them, so the page must too:

- A product with booleans that were turned into numbers is a selection. So false times NaN is 0, as
  in `(total > 0) * (mine / total)`. XLA finds only some such masks, and the page finds more.
- A division by a constant is a product with its reciprocal. So `floor(x / 41)` is 0 for 41.
"""

import jax.numpy as jnp
import numpy as np

from paxzero.backend.javascript.script import Array, Value


def is_mask(value: Value) -> bool:
    """Does it hold booleans as numbers?"""
    return isinstance(value, Array) and value.is_mask


def makes_a_mask(name: str, operands: list[Value]) -> bool:
    """Does the operation of this name turn booleans into numbers?"""
    return name == "convert_element_type" and operands[0].dtype == bool


def as_xla_computes(name: str, formula: str, operands: list[Value]) -> tuple[str, list[Value]]:
    """The formula in `a` and `b`, and its operands, for an operation on single numbers."""
    if name not in ("mul", "div") or not jnp.issubdtype(operands[0].dtype, jnp.floating):
        return formula, operands
    a, b = operands
    if name == "mul":
        return product(a, b, "a", "b"), operands
    if isinstance(b, np.ndarray):
        with np.errstate(divide="ignore", over="ignore"):
            return "a * b", [a, np.asarray(np.reciprocal(b))]
    return formula, operands


def product(a: Value, b: Value, of_a: str, of_b: str) -> str:
    """The expression for the product of two floats, one from each array."""
    for mask, other, flag, number in ((a, b, of_a, of_b), (b, a, of_b, of_a)):
        is_finite = isinstance(other, np.ndarray) and np.isfinite(other).all()
        if is_mask(mask) and not is_finite:
            return f"({flag} ? {number} : 0)"
    return f"{of_a} * {of_b}"
