"""A convolutional residual network, for boards."""

import math
from collections.abc import Sequence
from typing import Any, Self

import jax
import jax.numpy as jnp

from agents._layers import BuiltInNetwork, Conv3x3, Dense, check_same_game
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError, check_range

_POLICY_PLANES = 4


class ResidualBlock(pax.Module):
    """Two convolutions beside a skip connection. A small start stands in for normalisation.

    Between them, each cell also learns of the mean over the board.
    """

    def __init__(self, channels: int, gain: float) -> None:
        super().__init__()
        self.first = Conv3x3(channels, channels, gain=math.sqrt(2))
        self.of_board = Dense(channels, channels, gain=0.5, with_bias=False)
        self.second = Conv3x3(channels, channels, gain=gain)

    def __call__(self, x: jax.Array) -> jax.Array:
        active = jax.nn.relu(x)
        everywhere = self.of_board(_board_mean(active))[:, None, None]
        return x + self.second(jax.nn.relu(self.first(active) + everywhere))

    def with_weights_of(self, old: Self) -> Self:
        """This block with the trained `old` one among its first channels."""
        return _with_layers_of(self, old, "first", "of_board", "second")


def _with_layers_of(new: pax.Module, old: pax.Module, *layers: str) -> Any:
    return new.replace(
        **{name: getattr(new, name).with_weights_of(getattr(old, name)) for name in layers}
    )


def _board_mean(x: jax.Array) -> jax.Array:
    """[B, channels] from [B, rows, columns, channels]."""
    return x.mean((1, 2))


class ResNet(BuiltInNetwork):
    """For observations [columns], [rows, columns] or [rows, columns, planes...].

    Where there is an action for each cell and at most one more, they are taken to be the cells row
    by row and a pass, and no weight depends on the board's size. `cell_actions` can deny that.
    """

    _TIED_TO_ITS_BOARD = False

    def __init__(
        self,
        input_dims: Sequence[int],
        num_actions: int,
        channels: int = 32,
        num_blocks: int = 4,
        cell_actions: bool = True,
    ) -> None:
        super().__init__()
        check_range("channels", channels, 1, 1024)
        check_range("num_blocks", num_blocks, 0, 64)
        rows, columns = (1, 1, *input_dims[:2])[-2:]
        self.board_shape = (rows, columns, math.prod(input_dims[2:]))
        self.stem = Dense(2 * self.board_shape[2], channels, gain=2.0)
        self.blocks = [ResidualBlock(channels, num_blocks**-0.5) for _ in range(num_blocks)]
        self.num_actions = num_actions
        by_cell = cell_actions and num_actions - rows * columns in (0, 1)
        planes, gain = (1, 0.05) if by_cell else (_POLICY_PLANES, 1)
        self.policy_planes = Dense(channels, planes, gain)
        self.policy_head = None if by_cell else Dense(rows * columns * planes, num_actions, 0.05)
        self.cell_head = Dense(channels, 1, gain=0.05)
        self.of_cells = Dense(1, 2 * channels, gain=2.0, with_bias=False)
        self.of_mean = Dense(channels, 2 * channels, gain=0.5**0.5)
        self.of_max = Dense(channels, 2 * channels, gain=0.5**0.5, with_bias=False)
        self.value_and_pass = Dense(2 * channels, 2, gain=0.05)

    def __call__(
        self, observation: jax.Array, batched: bool = False
    ) -> tuple[jax.Array, jax.Array]:
        """Logits [num_actions] and a value in [-1, 1], each with a leading axis if `batched`."""
        logits, values, _ = self.with_cells(observation)
        return (logits, values) if batched else (logits[0], values[0])

    def with_cells(self, observations: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        """For a batch: logits, values, and the logits [B, cells] of a game's cell targets."""
        x = jnp.asarray(observations, jnp.float32).reshape(-1, *self.board_shape)
        x = self.stem(jax.nn.relu(jnp.concatenate([x, -x], axis=-1)))  # a plane for each side
        for block in self.blocks:
            x = block(x)
        x = jax.nn.relu(x)
        moves, cells = (
            head(x).reshape(len(x), -1) for head in (self.policy_planes, self.cell_head)
        )
        # Where the cells are owned, their sum is the score, and that all but decides the value.
        lead = self.of_cells(jnp.tanh(cells).mean(-1, keepdims=True))
        pooled = jax.nn.relu(self.of_mean(_board_mean(x)) + self.of_max(x.max((1, 2))) + lead)
        value, pass_logit = self.value_and_pass(pooled).T
        if self.policy_head is None:
            logits = jnp.column_stack([moves, pass_logit])[:, : self.num_actions]
        else:
            logits = self.policy_head(moves)
        return logits, jnp.tanh(value), cells

    def _grown_from(self, smaller: Self) -> Self:
        check_same_game(self.stem, smaller.stem, -2)
        if (self.policy_head is None) != (smaller.policy_head is None):
            raise UserError("only one of the two networks takes the actions to be cells")
        blocks = [
            new.with_weights_of(old) for new, old in zip(self.blocks, smaller.blocks, strict=False)
        ]
        blocks += [new.replace(second=new.second.silent()) for new in self.blocks[len(blocks) :]]
        heads = ("policy_planes", "cell_head", "of_cells", "of_mean", "of_max", "value_and_pass")
        held = _with_layers_of(self, smaller, "stem", *heads)
        same_game = (self.board_shape, self.num_actions) == (
            smaller.board_shape,
            smaller.num_actions,
        )
        policy_head = smaller.policy_head if same_game else self.policy_head
        return held.replace(blocks=blocks, policy_head=policy_head)
