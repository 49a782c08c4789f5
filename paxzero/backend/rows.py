"""Takes rows that are known beforehand, in the way that XLA does fastest on a CPU."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

_MOST_SLICES = 8


def take_rows(array: Any, rows: np.ndarray) -> Any:
    """`array[rows]`, for a NumPy list of numbers or booleans.

    A gather moves one number at a time, so a few runs of rows are taken as slices.
    """
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
    if not isinstance(array, jax.Array) or not len(rows) or len(runs) > _MOST_SLICES:
        return array[rows]
    if len(array) == 1:
        return jnp.broadcast_to(array, (len(rows), *array.shape[1:]))
    return jnp.concatenate([array[run[0] : run[-1] + 1] for run in runs])


def in_memory_order(array: jax.Array) -> jax.Array:
    """Computed once, and laid out as its axes say. A barrier alone lets XLA keep another order."""
    return jax.lax.optimization_barrier(array.reshape(-1)).reshape(array.shape)
