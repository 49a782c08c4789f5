"""The matrix products of dense layers, in the forms that XLA computes fastest on a CPU."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp


@jax.custom_vjp
def rough_product(x: jax.Array, weight: jax.Array) -> jax.Array:
    """Of float32[..., inputs] and bfloat16[inputs, outputs]. JAX's own gradient takes float32."""
    return _rounded_product(x, weight)


def _product_for(weight: jax.Array) -> Callable[[jax.Array, jax.Array], jax.Array]:
    return _rounded_product if weight.dtype == jnp.bfloat16 else jnp.matmul


def _rounded_product(a: jax.Array, b: jax.Array) -> jax.Array:
    rounded = a.astype(jnp.bfloat16), b.astype(jnp.bfloat16)
    return jnp.matmul(*rounded, preferred_element_type=jnp.float32)


def _rough_gradients(kept: tuple[jax.Array, jax.Array], change: jax.Array) -> tuple[Any, Any]:
    x, weight = kept
    of_weight = _rounded_product(x.reshape(-1, x.shape[-1]).T, change.reshape(-1, change.shape[-1]))
    return _rounded_product(change, weight.T), of_weight.astype(weight.dtype)


rough_product.defvjp(lambda x, weight: (_rounded_product(x, weight), (x, weight)), _rough_gradients)


@jax.custom_vjp
def column_product(weight: jax.Array, x: jax.Array) -> jax.Array:
    """[outputs, B] from `weight` [inputs, outputs] and `x` [inputs, B].

    On a CPU, XLA takes twice as long where it folds a transposition into a product's left side,
    as it would here and in JAX's own gradient.
    """
    return _product_for(weight)(jax.lax.optimization_barrier(weight.T), x)


def _column_gradients(kept: tuple[jax.Array, jax.Array], change: jax.Array) -> tuple[Any, Any]:
    weight, x = kept
    product, change = _product_for(weight), change.astype(weight.dtype)
    return product(x, change.T).astype(weight.dtype), product(weight, change)


column_product.defvjp(
    lambda weight, x: (column_product(weight, x), (weight, x.astype(weight.dtype))),
    _column_gradients,
)
