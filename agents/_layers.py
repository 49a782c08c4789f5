"""Layers shared by the built-in networks."""

import math

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.pax_bridge import pax


def inverse_size(squares: jax.Array) -> jax.Array:
    """[..., 1]: what brings units with these `squares` [..., units] to a mean square of 1."""
    # On a CPU, XLA takes a mean far faster as a product.
    mean = np.full((squares.shape[-1], 1), 1 / squares.shape[-1], np.float32)
    return jax.lax.rsqrt(squares @ mean + 1e-6)


def leaky_square(x: jax.Array) -> jax.Array:
    """Squaring multiplies a unit's inputs with each other, which suits rules made of "and".

    Without the slope below 1/4, half of the units fall silent for good in a long run.
    """
    return x * jnp.maximum(x, 0.25)


class _Affine(pax.ParameterModule):
    def __init__(self, shape: tuple[int, ...], gain: float, with_bias: bool = True) -> None:
        super().__init__()
        # NumPy draws the weights, because JAX would compile its sampler again for every shape.
        generator = np.random.default_rng(np.asarray(pax.next_rng_key()))
        deviation = gain / math.sqrt(math.prod(shape[:-1]))
        self.weight = jax.device_put(generator.normal(0, deviation, shape).astype(np.float32))
        self.bias = jax.device_put(np.zeros(shape[-1], np.float32)) if with_bias else 0.0


class Dense(_Affine):
    """[..., inputs] to [..., outputs]. At first it scales its input's size by `gain`."""

    def __init__(
        self, inputs: int, outputs: int, gain: float = 1.0, with_bias: bool = True
    ) -> None:
        super().__init__((inputs, outputs), gain, with_bias)

    def __call__(self, x: jax.Array, scale: jax.Array | float = 1.0) -> jax.Array:
        """For the input `x * scale`, where `scale` is [..., 1]. Scaling afterwards is cheaper."""
        return x @ self.weight * scale + self.bias


class Conv3x3(_Affine):
    """[B, rows, columns, inputs] to [B, rows, columns, outputs], with zeros beyond the edge."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__((3, 3, inputs, outputs), gain)

    def __call__(self, x: jax.Array) -> jax.Array:
        layout = ("NHWC", "HWIO", "NHWC")
        y = jax.lax.conv_general_dilated(x, self.weight, (1, 1), "SAME", dimension_numbers=layout)
        return y + self.bias
