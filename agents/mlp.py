"""A residual multilayer perceptron, for observations of any shape."""

import math
from collections.abc import Sequence
from typing import Self

import jax
import jax.numpy as jnp
import numpy as np

from agents._layers import BuiltInNetwork, Dense, check_same_game
from paxzero.base.errors import check_range

_ECHO = 0.25


class ResidualMLP(BuiltInNetwork):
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

    def _grown_from(self, smaller: Self) -> Self:
        check_same_game(self.stem, smaller.stem, -2)
        check_same_game(self.head, smaller.head, -1)
        layers = [
            new.with_weights_of(old) for new, old in zip(self.layers, smaller.layers, strict=False)
        ]
        # Behind a ReLU a layer of zeros would never learn. So each new one adds a share of its
        # input, which is never negative, and the head divides that out.
        echo = _ECHO * np.eye(len(self.head.weight), dtype=np.float32)
        added = [layer.replace(weight=jax.device_put(echo)) for layer in self.layers[len(layers) :]]
        head = self.head.with_weights_of(smaller.head, scale=(1 + _ECHO) ** -len(added))
        return self.replace(
            stem=self.stem.with_weights_of(smaller.stem), layers=layers + added, head=head
        )
