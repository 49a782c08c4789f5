"""A residual multilayer perceptron, for observations of any shape."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp

from agents._layers import Dense
from paxzero.base.errors import check_range
from paxzero.base.pax_bridge import pax


class ResidualMLP(pax.Module):
    """An input layer, `depth` residual layers of `width` units, and one layer for both heads."""

    def __init__(
        self, input_dims: Sequence[int], num_actions: int, width: int = 128, depth: int = 3
    ) -> None:
        super().__init__()
        check_range("width", width, 1, 4096)
        check_range("depth", depth, 0, 64)
        self.stem = Dense(2 * math.prod(input_dims), width, gain=2.0)
        self.layers = [Dense(width, width, gain=depth**-0.5) for _ in range(depth)]
        self.head = Dense(width, num_actions + 1, gain=0.05)

    def __call__(
        self, observation: jax.Array, batched: bool = False
    ) -> tuple[jax.Array, jax.Array]:
        """Logits [num_actions] and a value in [-1, 1], each with a leading axis if `batched`."""
        x = jnp.asarray(observation, jnp.float32)
        x = x.reshape((len(x), -1) if batched else -1)
        # Boards often hold 1 and -1 for the two sides, which are better told apart.
        x = jax.nn.relu(self.stem(jnp.concatenate([jax.nn.relu(x), jax.nn.relu(-x)], axis=-1)))
        for layer in self.layers:
            x += jax.nn.relu(layer(x))
        outputs = self.head(x)
        return outputs[..., :-1], jnp.tanh(outputs[..., -1])
