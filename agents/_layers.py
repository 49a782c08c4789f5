"""Layers shared by the built-in networks."""

import math
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from agents._products import add_to_columns, column_product
from paxzero.backend.pax_bridge import pax
from paxzero.backend.products import product, rough_product, transposed
from paxzero.backend.rough_convolution import rough_convolution
from paxzero.base.errors import UserError


def inverse_size(squares: jax.Array) -> jax.Array:
    """[..., 1]: what brings units with these `squares` [..., units] to a mean square of 1."""
    # On a CPU, XLA takes a mean far faster as a product.
    mean = np.full((squares.shape[-1], 1), 1 / squares.shape[-1], np.float32)
    return jax.lax.rsqrt(squares @ mean + 1e-6)


def leaky_square(x: jax.Array) -> jax.Array:
    """Squaring multiplies a unit's inputs with each other, which suits rules made of "and".

    Without the slope below 1/4, half of the units fall silent for good in a long run.
    """
    return x * jnp.where(x > 0.25, x, 0.25)  # `maximum` has a slower gradient


class BuiltInNetwork(pax.Module):
    """What the engine can ask of these networks beyond the public interface."""

    _TIED_TO_ITS_BOARD = True

    def _grown_from(self, smaller: Self) -> Self:
        """This untrained network, changed to compute what the trained `smaller` one does."""
        raise NotImplementedError

    def _in_bfloat16(self) -> Self:
        return with_rough_products(self)


def with_rough_products(network: pax.Module) -> Any:
    """Its products take bfloat16, and all between them stays float32."""

    def rounded(part: Any) -> Any:
        if isinstance(part, Conv3x3):
            return part.replace(weight=part.weight.astype(jnp.bfloat16))
        return part.astype(jnp.bfloat16) if part.ndim == 2 else part

    return jax.tree.map(rounded, network, is_leaf=lambda part: isinstance(part, Conv3x3))


def check_same_game(new: "Affine", old: "Affine", axis: int) -> None:
    """For the first layer's inputs (axis -2) and the last one's outputs (axis -1)."""
    if new.weight.shape[axis] != old.weight.shape[axis]:
        raise UserError(
            "the game's observation or actions have another shape. Only agents.resnet.ResNet "
            "can move to another board, and only with the same planes"
        )


class Affine(pax.ParameterModule):
    """A weight [..., inputs, outputs], and a bias [outputs]."""

    def __init__(self, shape: tuple[int, ...], gain: float, with_bias: bool = True) -> None:
        super().__init__()
        # NumPy draws the weights, because JAX would compile its sampler again for every shape.
        generator = np.random.default_rng(np.asarray(pax.next_rng_key()))
        deviation = gain / math.sqrt(math.prod(shape[:-1]))
        self.weight = jax.device_put(generator.normal(0, deviation, shape).astype(np.float32))
        self.bias = jax.device_put(np.zeros(shape[-1], np.float32)) if with_bias else 0.0

    def with_weights_of(
        self, old: Self, scale: float = 1.0, from_new: float = 0.0, into_new: float = 1.0
    ) -> Self:
        """This layer with the trained `old` one, times `scale`, among its first units.

        Its own weights `from_new` inputs to old outputs, and `into_new` outputs, are scaled so.
        """
        weight, (inputs, outputs) = np.array(self.weight), old.weight.shape[-2:]
        if inputs > weight.shape[-2] or outputs > weight.shape[-1]:
            raise UserError("the new network can be wider, but not narrower")
        weight[..., inputs:, :outputs] *= from_new
        weight[..., outputs:] *= into_new
        weight[..., :inputs, :outputs] = scale * np.asarray(old.weight)
        layer = self.replace(weight=jax.device_put(weight))
        if isinstance(old.bias, float):
            return layer
        return layer.replace(bias=jax.device_put(np.pad(old.bias, (0, weight.shape[-1] - outputs))))

    def silent(self) -> Self:
        """This untrained layer with an output of 0."""
        return self.replace(weight=jax.device_put(np.zeros(self.weight.shape, np.float32)))


class Dense(Affine):
    """[..., inputs] to [..., outputs]. At first it scales its input's size by `gain`."""

    def __init__(
        self, inputs: int, outputs: int, gain: float = 1.0, with_bias: bool = True
    ) -> None:
        super().__init__((inputs, outputs), gain, with_bias)

    def __call__(self, x: jax.Array, scale: jax.Array | float = 1.0) -> jax.Array:
        """For the input `x * scale`, where `scale` is [..., 1]. Scaling afterwards is cheaper."""
        multiply = rough_product if self.weight.dtype == jnp.bfloat16 else jnp.matmul
        return multiply(x, self.weight) * scale + self.bias

    def of_columns(self, x: jax.Array) -> jax.Array:
        """For `x.T`, where `x` is [inputs, B]. On a CPU, a product with `x.T` is much slower."""
        if self.weight.dtype == jnp.bfloat16:
            return transposed(column_product(self.weight, x)) + self.bias
        return transposed(transposed(self.weight) @ x) + self.bias


class ColumnDense(Affine):
    """[inputs, ..., B] to [outputs, ..., B]: a dense layer for arrays whose batch comes last."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__((inputs, outputs), gain)
        self.transposed_weight: jax.Array | None = None

    def __call__(self, x: jax.Array) -> jax.Array:
        columns = x.reshape(len(x), -1)
        if self.transposed_weight is None:
            y = column_product(self.weight, columns)
        else:
            y = product(self.transposed_weight, columns, self.weight.dtype)
        # `add_to_columns` pays in a tower, which is always float32, but not in a bfloat16 MLP.
        is_rough = self.weight.dtype == jnp.bfloat16
        y = y + jnp.reshape(self.bias, (-1, 1)) if is_rough else add_to_columns(y, self.bias)
        return y.reshape(-1, *x.shape[1:])

    def for_many_calls(self) -> Self:
        """With its weight transposed beforehand."""
        if self.transposed_weight is not None:
            return self
        return self.replace(transposed_weight=transposed(self.weight))


class Conv3x3(Affine):
    """[B, rows, columns, inputs] to [B, rows, columns, outputs], with zeros beyond the edge."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__((3, 3, inputs, outputs), gain)

    def __call__(self, x: jax.Array) -> jax.Array:
        if self.weight.dtype == jnp.bfloat16 and jax.default_backend() == "cpu":
            return rough_convolution(x, self.weight, self.bias)
        layout = ("NHWC", "HWIO", "NHWC")
        x = x.astype(self.weight.dtype)
        y = jax.lax.conv_general_dilated(x, self.weight, (1, 1), "SAME", dimension_numbers=layout)
        return y + self.bias
