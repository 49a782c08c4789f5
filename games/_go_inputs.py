"""What the rules of Go say about each point, as a network's input planes."""

import itertools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit.bitboards import Cells, Shape, union

DIRECTIONS = ((-1, 0), (0, -1), (0, 1), (1, 0))
_DIAGONALS = ((-1, -1), (-1, 1), (1, -1), (1, 1))


def eyes(side: Cells, other: Cells) -> Cells:
    """The empty points that `side` encloses, and that `other` has not made false."""
    enclosed = ~(side | other) - (~side).neighbours(DIRECTIONS)
    corners = [other.moved(direction) for direction in _DIAGONALS]
    inside = np.pad(np.ones(np.subtract(side.shape, 2), bool), 1)
    twice = union(a & b for a, b in itertools.combinations(corners, 2))
    return enclosed - twice - (union(corners) - Cells.fixed(inside))


def chain_planes(plus: Cells, minus: Cells, chains: Cells) -> list[jax.Array]:
    """Eight planes [points], positive for one side and negative for the other.

    `chains` holds a set for each point: the chain that its stone is part of.
    """
    stones = _signed(plus, minus)
    air = chains.neighbours(DIRECTIONS) - (plus | minus)
    liberties, sides_eyes = air.count(), (eyes(plus, minus), eyes(minus, plus))
    of_chains = (
        *(liberties == count for count in (1, 2, 3)),
        jnp.minimum(liberties, 8) / 4,
        jnp.minimum(chains.count(), 16) / 8,
        jnp.minimum((air & union(sides_eyes)).count(), 2) / 2,
    )
    return [stones, *(stones * plane for plane in of_chains), _signed(*sides_eyes)]


def move_planes(plus: Cells, minus: Cells, chains: Cells, in_atari: jax.Array) -> list[jax.Array]:
    """For each side, [points]: 1 where a new stone would have under two liberties, -1 if two."""
    stone, empty = Cells.each(plus.shape), ~(plus | minus)
    touched, weak = _beside(chains), _beside(chains.when(in_atari))

    def plane(side: Cells, other: Cells) -> jax.Array:
        air = (empty | (weak & other)) - stone
        liberties = ((stone | (touched & side)).neighbours(DIRECTIONS) & air).count()
        return jnp.where(empty.to_mask(), (liberties < 2) * 1.0 - (liberties == 2), 0)

    return [plane(plus, minus), plane(minus, plus)]


def as_observation(planes: list[Any], shape: Shape) -> jax.Array:
    """float16[rows, columns, planes], from planes [points] and scalars."""
    points = shape[0] * shape[1]
    stacked = jnp.stack([jnp.broadcast_to(plane, points) for plane in planes], dtype=np.float32)
    return stacked.T.reshape(*shape, -1).astype(np.float16)


def _signed(plus: Cells, minus: Cells) -> jax.Array:
    return plus.to_mask().astype(np.float32) - minus.to_mask()


def _beside(sets: Cells) -> Cells:
    """For each point, the union of its neighbours' sets."""

    def gather(word: jax.Array) -> jax.Array:
        grid = jnp.pad(word.reshape(sets.shape), 1)
        return (grid[:-2, 1:-1] | grid[2:, 1:-1] | grid[1:-1, :-2] | grid[1:-1, 2:]).reshape(-1)

    return jax.tree.map(gather, sets)
