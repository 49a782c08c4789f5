"""The matrix products of dense layers, with gradients that are fast on a CPU."""

from typing import Any

import jax
import jax.numpy as jnp

from paxzero.backend.products import product, transposed


@jax.custom_vjp
def column_product(weight: jax.Array, x: jax.Array) -> jax.Array:
    """[outputs, B] from `weight` [inputs, outputs] and `x` [inputs, B].

    Even in float32, XLA takes twice as long where it folds a transposition into a product's left
    side, as it would here and in JAX's own gradient.
    """
    return product(transposed(weight), x, weight.dtype)


def _column_gradients(kept: tuple[jax.Array, jax.Array], change: jax.Array) -> tuple[Any, Any]:
    weight, x = kept
    change = change.astype(weight.dtype)
    by_example = transposed(change) if weight.dtype == jnp.bfloat16 else change.T
    of_weight = product(x, by_example, weight.dtype).astype(weight.dtype)
    return of_weight, product(weight, change, weight.dtype)


column_product.defvjp(
    lambda weight, x: (column_product(weight, x), (weight, x.astype(weight.dtype))),
    _column_gradients,
)


@jax.custom_vjp
def add_to_columns(x: jax.Array, bias: jax.Array) -> jax.Array:
    """`x` [outputs, B] plus `bias` [outputs]. Its gradient sums by a product, which is faster."""
    return x + bias[:, None]


add_to_columns.defvjp(
    lambda x, bias: (add_to_columns(x, bias), None),
    lambda _, change: (change, change @ jnp.ones(change.shape[1], change.dtype)),
)
