"""A convolutional residual network, for boards."""

import math
from collections.abc import Sequence
from typing import Self

import jax
import jax.numpy as jnp

from agents._layers import BuiltInNetwork, Conv3x3, Dense, check_same_game
from paxzero.base.errors import UserError, check_range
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


class ResNet(BuiltInNetwork):
    """For observations [columns], [rows, columns] or [rows, columns, planes...].

    Where there is an action for each cell and at most one more, they are taken to be the cells row
    by row and a pass, and no weight depends on the board's size. `cell_actions` can deny that.
    """

    def __init__(
        self,
        input_dims: Sequence[int],
        num_actions: int,
        channels: int = 32,
        num_blocks: int = 3,
        cell_actions: bool = True,
    ) -> None:
        super().__init__()
        check_range("channels", channels, 1, 1024)
        check_range("num_blocks", num_blocks, 0, 64)
        rows, columns = (1, 1, *input_dims[:2])[-2:]
        self.board_shape = (rows, columns, math.prod(input_dims[2:]))
        self.stem = Conv3x3(2 * self.board_shape[2] + 1, channels, gain=math.sqrt(2))
        self.blocks = [ResidualBlock(channels, num_blocks**-0.5) for _ in range(num_blocks)]
        self.num_actions = num_actions
        by_cell = cell_actions and num_actions - rows * columns in (0, 1)
        planes, gain = (1, 0.05) if by_cell else (_POLICY_PLANES, 1)
        self.policy_planes = Dense(channels, planes, gain)
        self.policy_head = None if by_cell else Dense(rows * columns * planes, num_actions, 0.05)
        self.of_mean = Dense(channels, 2 * channels, gain=0.5**0.5)
        self.of_max = Dense(channels, 2 * channels, gain=0.5**0.5, with_bias=False)
        self.value_and_pass = Dense(2 * channels, 2, gain=0.05)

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
        pooled = jax.nn.relu(self.of_mean(x.mean((1, 2))) + self.of_max(x.max((1, 2))))
        value, pass_logit = self.value_and_pass(pooled).T
        cells = self.policy_planes(x).reshape(len(x), -1)
        if self.policy_head is None:
            logits = jnp.column_stack([cells, pass_logit])[:, : self.num_actions]
        else:
            logits = self.policy_head(cells)
        return (logits, jnp.tanh(value)) if batched else (logits[0], jnp.tanh(value[0]))

    def _grown_from(self, smaller: Self) -> Self:
        check_same_game(self.stem, smaller.stem, -2)
        if (self.policy_head is None) != (smaller.policy_head is None):
            raise UserError("only one of the two networks takes the actions to be cells")
        blocks = [
            new.replace(first=new.first.holding(old.first), second=new.second.holding(old.second))
            for new, old in zip(self.blocks, smaller.blocks, strict=False)
        ]
        blocks += [new.replace(second=new.second.silent()) for new in self.blocks[len(blocks) :]]
        layers = ("stem", "policy_planes", "of_mean", "of_max", "value_and_pass")
        held = {name: getattr(self, name).holding(getattr(smaller, name)) for name in layers}
        same_game = (self.board_shape, self.num_actions) == (
            smaller.board_shape,
            smaller.num_actions,
        )
        policy_head = smaller.policy_head if same_game else self.policy_head
        return self.replace(blocks=blocks, policy_head=policy_head, **held)
