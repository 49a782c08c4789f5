"""SOAP: Adam in the eigenbases of each weight matrix's recent gradients.

It follows "SOAP: Improving and Stabilizing Shampoo using Adam" (Vyas et al., 2024). A weight with
more than two axes counts as a matrix [all but the last axis, last axis]; a vector gets plain Adam.
"""

import functools
import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from paxzero.backend.products import product, transposed

_MOMENTUM = 0.9
_MEMORY = 0.99  # of the squared gradients and the covariances
_STEPS_BETWEEN_BASES = 64
_LONGEST_ROTATED_AXIS = 512  # finding a basis takes time with the cube of its length

Axes = tuple[Any, Any]
"""float32[n, n] for a matrix's rows and for its columns, or None for an axis left as it is."""


class Moments(NamedTuple):
    """For one weight. The two means are in the coordinates of the bases."""

    mean: jax.Array
    mean_square: jax.Array
    covariances: Axes
    bases: Axes  # the covariances' eigenvectors as columns, when they were last computed


class OptimizerState(NamedTuple):
    """The steps taken, and the moments of each weight."""

    num_steps: jax.Array
    moments: Any  # a list of `Moments`


def scale_by_soap(dtype: Any = jnp.float32) -> optax.GradientTransformation:
    """For a list of weights. The caller also renews the bases, as `needs_new_bases` says.

    A step rounds the factors of its products to `dtype`. The state is always float32.
    """
    return optax.GradientTransformation(_init, functools.partial(_update, dtype))


def _init(weights: list[jax.Array]) -> OptimizerState:
    def moments(shape: tuple[int, ...]) -> Moments:
        shape = (math.prod(shape[:-1]), shape[-1]) if len(shape) > 1 else shape
        rows, columns = (
            np.eye(length, dtype=np.float32) if 1 < length <= _LONGEST_ROTATED_AXIS else None
            for length in (shape if len(shape) == 2 else (1, 1))
        )
        zeros: Any = np.zeros(shape, np.float32)
        return Moments(zeros, zeros, jax.tree.map(np.zeros_like, (rows, columns)), (rows, columns))

    # NumPy makes the arrays, because JAX would compile a program for each shape.
    num_steps: Any = np.int32(0)
    return jax.device_put(OptimizerState(num_steps, [moments(w.shape) for w in weights]))


def _update(
    dtype: Any, gradients: list[jax.Array], state: OptimizerState, _weights: object = None
) -> tuple[list[jax.Array], OptimizerState]:
    step = state.num_steps + 1
    unbias = jnp.sqrt(1 - _MEMORY**step) / (1 - _MOMENTUM**step)
    directions, all_moments = [], []
    for old, gradient in zip(state.moments, gradients, strict=True):
        matrix = gradient.reshape(old.mean.shape).astype(jnp.float32)
        covariances = _with_gradient(old.covariances, matrix.astype(dtype))
        rows, columns = jax.tree.map(lambda basis: basis.astype(dtype), old.bases)
        rows_back, columns_back = jax.tree.map(transposed, (rows, columns))
        matrix = _between(rows_back, matrix, columns)
        mean = _MOMENTUM * old.mean + (1 - _MOMENTUM) * matrix
        mean_square = _MEMORY * old.mean_square + (1 - _MEMORY) * matrix**2
        all_moments.append(Moments(mean, mean_square, covariances, old.bases))
        direction = unbias * mean / (jnp.sqrt(mean_square) + 1e-10)
        directions.append(_between(rows, direction, columns_back).reshape(gradient.shape))
    return directions, OptimizerState(step, all_moments)


def _with_gradient(covariances: Axes, matrix: jax.Array) -> Axes:
    if matrix.ndim < 2:
        return covariances
    sides = (matrix, transposed(matrix))
    rows, columns = (
        None if old is None else _MEMORY * old + product(left, right, matrix.dtype)
        for old, left, right in zip(covariances, sides, sides[::-1], strict=True)
    )
    return rows, columns


def needs_new_bases(num_steps: int) -> bool:
    """After this many steps. They come closer together at first, when gradients change fast."""
    return num_steps % _STEPS_BETWEEN_BASES == 0 or num_steps.bit_count() == 1


def with_new_bases(state: OptimizerState) -> OptimizerState:
    """The state in the eigenbases of its present covariances."""
    covariances, structure = jax.tree.flatten([moments.covariances for moments in state.moments])
    bases = jax.tree.unflatten(structure, _eigenvectors(covariances))
    return state._replace(moments=list(map(_rebase, state.moments, bases)))


def _eigenvectors(matrices: list[jax.Array]) -> list[jax.Array]:
    """A GPU finds those of one size together, in little more time than one.

    On a CPU, JAX hands such a batch to threads that may all be waiting for it, and then hangs.
    """
    if jax.default_backend() == "cpu":
        return [jnp.linalg.eigh(matrix, symmetrize_input=False)[1] for matrix in matrices]
    found = {}
    for size in sorted({len(matrix) for matrix in matrices}):
        alike = jnp.stack([matrix for matrix in matrices if len(matrix) == size])
        found[size] = iter(jnp.linalg.eigh(alike, symmetrize_input=False)[1])
    return [next(found[len(matrix)]) for matrix in matrices]


def _rebase(old: Moments, bases: Axes) -> Moments:
    change = jax.tree.map(lambda before, after: before.T @ after, old.bases, bases)
    # A variance along a new axis is a weighted mean of those along the old ones.
    mean_square = _rotate(old.mean_square, jax.tree.map(jnp.square, change))
    return Moments(_rotate(old.mean, change), mean_square, old.covariances, bases)


def _rotate(matrix: jax.Array, axes: Axes) -> jax.Array:
    rows, columns = axes
    return _between(jax.tree.map(jnp.transpose, rows), matrix, columns)


def _between(left: jax.Array | None, matrix: jax.Array, right: jax.Array | None) -> jax.Array:
    """float32 `left @ matrix @ right`, without the factors that are None."""
    matrix = matrix if left is None else product(left, matrix, left.dtype)
    return matrix if right is None else product(matrix, right, right.dtype)
