"""A convolutional residual network, for boards."""

import math
from collections.abc import Sequence

import jax
import jax.numpy as jnp

from agents._layers import Conv3x3, Dense
from paxzero.base.errors import check_range
from paxzero.base.pax_bridge import pax

_POLICY_PLANES = 4


class ResidualBlock(pax.Module):
    """Two convolutions beside a skip connection. A small start stands in for normalisation."""

    def __init__(self, channels: int, gain: float) -> None:
        super().__init__()
        self.first = Conv3x3(channels, channels, gain=math.sqrt(2))
        self.second = Conv3x3(channels, channels, gain=gain)

    def __call__(self, x: jax.Array) -> jax.Array:
        return x + self.second(jax.nn.relu(self.first(jax.nn.relu(x))))


class ResNet(pax.Module):
    """For observations [columns], [rows, columns] or [rows, columns, planes...]."""

    def __init__(
        self, input_dims: Sequence[int], num_actions: int, channels: int = 32, num_blocks: int = 3
    ) -> None:
        super().__init__()
        check_range("channels", channels, 1, 1024)
        check_range("num_blocks", num_blocks, 0, 64)
        rows, columns = (1, 1, *input_dims[:2])[-2:]
        self.board_shape = (rows, columns, math.prod(input_dims[2:]))
        self.stem = Conv3x3(2 * self.board_shape[2] + 1, channels, gain=math.sqrt(2))
        self.blocks = [ResidualBlock(channels, num_blocks**-0.5) for _ in range(num_blocks)]
        self.policy_planes = Dense(channels, _POLICY_PLANES)
        self.policy_head = Dense(rows * columns * _POLICY_PLANES, num_actions, gain=0.05)
        self.value_hidden = Dense(2 * channels, 2 * channels)
        self.value_head = Dense(2 * channels, 1, gain=0.05)

    def __call__(
        self, observation: jax.Array, batched: bool = False
    ) -> tuple[jax.Array, jax.Array]:
        """Logits [num_actions] and a value in [-1, 1], each with a leading axis if `batched`."""
        x = jnp.asarray(observation, jnp.float32).reshape(-1, *self.board_shape)
        # The two sides get planes of their own, and a plane of ones shows where the board ends.
        x = self.stem(jax.nn.relu(jnp.concatenate([x, -x, jnp.ones_like(x[..., :1])], axis=-1)))
        for block in self.blocks:
            x = block(x)
        x = jax.nn.relu(x)
        logits = self.policy_head(self.policy_planes(x).reshape(len(x), -1))
        pooled = jnp.concatenate([x.mean((1, 2)), x.max((1, 2))], axis=-1)
        value = jnp.tanh(self.value_head(jax.nn.relu(self.value_hidden(pooled))))[:, 0]
        return (logits, value) if batched else (logits[0], value[0])
