"""Layers whose weights are shared by all the cells of a grid. Arrays are [channels, cells, B]."""

import math
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from agents._layers import Affine, ColumnDense
from paxzero.backend.pax_bridge import pax
from paxzero.base.errors import UserError

_MOST_CELLS = 400  # for a filter with a weight for every offset
_LONGEST_SIDE_BY_PRODUCT = 32  # a product has a faster gradient than a gather, but a cubic table
_WIDEST_GATE = 4


class WholeBoardFilter(Affine):
    """A convolution of each channel by itself, whose kernel reaches across the whole grid.

    As a product with a matrix [cells, cells] for each channel, this is several times as fast on a
    CPU as an ordinary 3x3 convolution. A large grid is filtered along one axis after another.
    """

    def __init__(self, grid: tuple[int, ...], channels: int) -> None:
        parts = [grid] if math.prod(grid) <= _MOST_CELLS else [(side,) for side in grid]
        reach = np.concatenate([_reach(part).reshape(-1) for part in parts])
        super().__init__(
            (len(reach), channels), float(len(parts) / np.mean(reach**2)) ** 0.5, False
        )
        self.parts = parts

    def matrices(self) -> list[jax.Array]:
        """[channels, n, n] for each part of n cells. They are the same for every position."""
        ends = np.cumsum([_reach(part).size for part in self.parts])
        kernels = jnp.split(self.weight.T, ends[:-1], axis=1)
        return [_as_matrices(k, part) for k, part in zip(kernels, self.parts, strict=True)]

    def __call__(self, x: jax.Array, matrices: list[jax.Array] | None = None) -> jax.Array:
        matrices = matrices or self.matrices()
        if len(matrices) == 1:
            return matrices[0] @ x
        y = x.reshape(len(x), *(side for (side,) in self.parts), -1)
        for axis, matrix in enumerate(matrices, start=1):
            y = jnp.moveaxis(
                jnp.einsum("cmn,cn...->cm...", matrix, jnp.moveaxis(y, axis, 1)), 1, axis
            )
        return y.reshape(x.shape)

    def on_this_grid(self, old: Self) -> Self:
        """This filter with the `old` one's weights, for the offsets and channels that both have."""
        if len(self.parts) > 1 or len(old.parts) > 1 or len(self.parts[0]) != len(old.parts[0]):
            return self.with_weights_of(old) if self.parts == old.parts else self
        kernel, known = (
            np.array(f.weight).reshape(*_reach(f.parts[0]).shape, -1) for f in (self, old)
        )
        sides = np.minimum(self.parts[0], old.parts[0])
        new_part, old_part = (
            tuple(slice(side - n, side + n - 1) for side, n in zip(f.parts[0], sides, strict=True))
            for f in (self, old)
        )
        kernel[..., : known.shape[-1]] = 0
        kernel[(*new_part, slice(known.shape[-1]))] = known[old_part]
        return self.replace(weight=jax.device_put(kernel.reshape(self.weight.shape)))


def _reach(grid: tuple[int, ...]) -> np.ndarray:
    """How much each offset's weight counts: near cells most, and then those in a straight line."""
    offsets = np.abs(np.indices([2 * side - 1 for side in grid]).T - np.subtract(grid, 1)).T
    distance = offsets.max(0)
    in_line = ((offsets == distance) | (offsets == 0)).all(0)
    return (np.where(in_line, 1, 0.5) / np.maximum(distance, 1)).astype(np.float32)


def _as_matrices(weights: jax.Array, grid: tuple[int, ...]) -> jax.Array:
    """[channels, cells, cells] from [channels, offsets]."""
    kernel = weights.reshape(-1, *_reach(grid).shape) * _reach(grid)
    for side in grid:  # an axis of offsets becomes one for each of the two cells
        places = np.arange(side)
        offsets = places[:, None] - places + side - 1
        if side <= _LONGEST_SIDE_BY_PRODUCT:
            kernel = jnp.tensordot(kernel, np.eye(2 * side - 1, dtype="f")[offsets], ([1], [2]))
        else:
            kernel = jnp.moveaxis(jnp.take(kernel, offsets, axis=1), (1, 2), (-2, -1))
    rank, cells = len(grid), math.prod(grid)
    kernel = kernel.transpose(0, *range(1, 2 * rank, 2), *range(2, 2 * rank + 1, 2))
    return kernel.reshape(-1, cells, cells)


class Block(pax.Module):
    """A filter across the cells, then a layer across the channels, beside a skip connection."""

    def __init__(self, grid: tuple[int, ...], channels: int, gain: float = 0.7) -> None:
        super().__init__()
        self.filter = WholeBoardFilter(grid, channels)
        self.mix = ColumnDense(channels, channels, gain)

    def __call__(self, x: jax.Array, matrices: list[jax.Array] | None) -> jax.Array:
        return x + jax.nn.relu(self.mix(self.filter(x, matrices)))

    def nearly_silent(self) -> Self:
        """Behind a ReLU, weights of exactly 0 would never learn."""
        return self.replace(mix=self.mix.replace(weight=1e-7 * self.mix.weight))

    def with_weights_of(self, old: Self) -> Self:
        """This untrained block with the trained `old` one among its first channels."""
        return self.replace(
            filter=self.filter.on_this_grid(old.filter), mix=self.mix.with_weights_of(old.mix)
        )


class GatedBlock(Block):
    """What the filter brings to a cell is multiplied by a gate that the cell itself sets.

    So one block can say "and" of a cell and its surroundings, as in "my stone, and hemmed in".
    """

    def __init__(self, grid: tuple[int, ...], channels: int, gain: float) -> None:
        super().__init__(grid, channels, gain=1.4)
        self.gate = ColumnDense(channels, channels, gain=0.7)
        self.out = ColumnDense(channels, channels, gain)

    def __call__(self, x: jax.Array, matrices: list[jax.Array] | None) -> jax.Array:
        # Without a bound, each block could square the size of what it is given.
        gate = jnp.clip(1 + self.gate(x), -_WIDEST_GATE, _WIDEST_GATE)
        return x + self.out(gate * jax.nn.relu(self.mix(self.filter(x, matrices))))

    def nearly_silent(self) -> Self:
        return self.replace(out=self.out.silent())

    def with_weights_of(self, old: Self) -> Self:
        if not isinstance(old, GatedBlock):
            raise UserError("its tower is not gated, so give --agent-args gated=false")
        gate, out = self.gate.with_weights_of(old.gate), self.out.with_weights_of(old.out)
        return super().with_weights_of(old).replace(gate=gate, out=out)


class Tower(pax.Module):
    """From input planes to `outputs` planes, and to the channels that those were read from."""

    def __init__(
        self,
        grid: tuple[int, ...],
        inputs: int,
        outputs: int,
        channels: int,
        num_blocks: int,
        gated: bool = False,
    ) -> None:
        super().__init__()
        self.stem = ColumnDense(inputs, channels, gain=2.0)
        self.places = Affine((math.prod(grid), channels), gain=0.1, with_bias=False)
        self.blocks = [
            GatedBlock(grid, channels, 0.5 / num_blocks**0.5) if gated else Block(grid, channels)
            for _ in range(num_blocks)
        ]
        self.head = ColumnDense(channels, outputs, gain=0.3)
        self.matrices: list[list[jax.Array]] | None = None

    def __call__(self, planes: jax.Array, shift: Any = 0.0) -> tuple[jax.Array, jax.Array]:
        """`shift` [channels, 1, B] is what all cells are told alike."""
        x = jax.nn.relu(self.stem(planes) + 3 * self.places.weight.T[..., None] + shift)
        for index, block in enumerate(self.blocks):
            x = block(x, self.matrices[index] if self.matrices else None)
        return self.head(x), x

    def for_many_calls(self) -> Self:
        """With the filters' matrices made beforehand."""
        matrices = self.matrices or [block.filter.matrices() for block in self.blocks]
        return self.replace(matrices=matrices)

    def with_weights_of(self, old: Self) -> Self:
        """This untrained tower with the trained `old` one among its first channels and blocks."""
        pairs = zip(self.blocks, old.blocks, strict=False)
        blocks = [new.with_weights_of(known) for new, known in pairs]
        same_cells = len(self.places.weight) == len(old.places.weight)
        return self.replace(
            stem=self.stem.with_weights_of(old.stem),
            places=self.places.with_weights_of(old.places) if same_cells else self.places,
            blocks=blocks + [block.nearly_silent() for block in self.blocks[len(blocks) :]],
            head=self.head.with_weights_of(old.head),
        )
