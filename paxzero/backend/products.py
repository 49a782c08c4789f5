"""Matrix products in the form that XLA computes fastest on a CPU.

There, a product takes bfloat16 only if both factors lie in memory row by row. Given a transposed
view, XLA silently turns both into float32.
"""

from typing import Any

import jax
import jax.numpy as jnp


def transposed(matrix: jax.Array) -> jax.Array:
    """On a CPU, a copy that lies row by row. A barrier alone would let XLA keep the old order."""
    if jax.default_backend() != "cpu":
        return matrix.T
    # Without this barrier, XLA computes the matrix in the same loop, and ten times as slowly.
    matrix = jax.lax.optimization_barrier(matrix)
    return jax.lax.optimization_barrier(matrix.T.reshape(-1)).reshape(matrix.shape[::-1])


def product(a: jax.Array, b: jax.Array, dtype: Any) -> jax.Array:
    """float32 `a @ b`, with the factors rounded to `dtype`."""
    return jnp.matmul(a.astype(dtype), b.astype(dtype), preferred_element_type=jnp.float32)


@jax.custom_vjp
def rough_product(x: jax.Array, weight: jax.Array) -> jax.Array:
    """Of float32[..., inputs] and bfloat16[inputs, outputs]. JAX's own gradient takes float32."""
    return product(x, weight, weight.dtype)


def _rough_gradients(kept: tuple[jax.Array, jax.Array], change: jax.Array) -> tuple[Any, Any]:
    x, weight = kept
    rows, changes = (a.reshape(-1, a.shape[-1]).astype(weight.dtype) for a in (x, change))
    of_weight = product(transposed(rows), changes, weight.dtype).astype(weight.dtype)
    return product(change, transposed(weight), weight.dtype), of_weight


rough_product.defvjp(lambda x, weight: (rough_product(x, weight), (x, weight)), _rough_gradients)
