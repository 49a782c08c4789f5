"""A 3x3 convolution in bfloat16 for a CPU, where XLA's own is no faster than in float32.

Each cell is set beside the cells above and below it. One matrix product then gives what those three
add to the cell itself and to its left and right neighbours. Boards are [B, rows, columns, planes].
"""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.products import transposed

_ROWS, _COLUMNS = 1, 2
_SHIFTS = (1, 0, -1)  # that bring the cell before, the cell itself and the one after
_SHIFTS_BACK = (-1, 0, 1)


@jax.custom_vjp
def rough_convolution(boards: jax.Array, weight: jax.Array, bias: jax.Array) -> jax.Array:
    """Of float32 `boards` and a bfloat16[3, 3, inputs, outputs] `weight`. Beyond the edge is 0."""
    return _convolve(boards, weight, bias)[0]


def _convolve(
    boards: jax.Array, weight: jax.Array, bias: jax.Array
) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
    bits = _rounded_bits(boards)
    matrix = _rounded_bits(weight).swapaxes(1, 2).reshape(3 * weight.shape[2], -1)
    shares = _product(_side_by_side(bits, _ROWS, _SHIFTS), matrix)
    return _added_up(shares, boards.shape, _COLUMNS, _SHIFTS) + bias, (bits, matrix)


def _gradients(kept: tuple[jax.Array, jax.Array], change: jax.Array) -> tuple[jax.Array, ...]:
    (bits, matrix), (count, _, columns, outputs) = kept, change.shape
    changes = _side_by_side(_rounded_bits(change), _COLUMNS, _SHIFTS_BACK)
    of_boards = _added_up(_product(changes, transposed(matrix)), bits.shape, _ROWS, _SHIFTS_BACK)
    # The weight's gradient needs the planes first. Transposing before shifting moves less.
    planes = transposed(bits.reshape(len(changes), -1)).reshape(bits.shape[-1], count, -1)
    inputs = jnp.concatenate([_shifted(planes, 2, step * columns) for step in _SHIFTS])
    of_matrix = _product(inputs.reshape(len(matrix), -1), changes)
    of_weight = of_matrix.reshape(3, -1, 3, outputs).swapaxes(1, 2).astype(jnp.bfloat16)
    # XLA takes a sum far faster as a product.
    of_bias = jnp.matmul(np.ones(len(changes), np.float32), change.reshape(-1, outputs))
    return of_boards, of_weight, of_bias


rough_convolution.defvjp(_convolve, _gradients)


def _rounded_bits(x: jax.Array) -> jax.Array:
    """bfloat16 as uint16. XLA would turn the numbers into float32 and back just to move them."""
    return jax.lax.optimization_barrier(x.astype(jnp.bfloat16).view(np.uint16))


def _product(a: jax.Array, b: jax.Array) -> jax.Array:
    """float32, from two matrices of such bits."""
    numbers = (jax.lax.optimization_barrier(bits.view(jnp.bfloat16)) for bits in (a, b))
    return jnp.matmul(*numbers, preferred_element_type=jnp.float32)


def _side_by_side(bits: jax.Array, axis: int, steps: tuple[int, ...]) -> jax.Array:
    """[B * cells, 3 * planes]."""
    joined = jnp.concatenate([_shifted(bits, axis, step) for step in steps], -1)
    return joined.reshape(-1, joined.shape[-1])


def _added_up(
    shares: jax.Array, shape: tuple[int, ...], axis: int, steps: tuple[int, ...]
) -> jax.Array:
    """Boards with the cells of `shape`, from [B * cells, 3 * planes]."""
    shares = shares.reshape(*shape[:-1], 3, -1)
    first, second, third = (_shifted(shares[..., i, :], axis, n) for i, n in enumerate(steps))
    return first + second + third


def _shifted(x: jax.Array, axis: int, step: int) -> jax.Array:
    padding = [(step, -step, 0) if other == axis else (0, 0, 0) for other in range(x.ndim)]
    return jax.lax.pad(x, np.zeros((), x.dtype), padding)
