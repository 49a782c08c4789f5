"""Pseudo-random numbers that follow from their input."""

import jax
import jax.numpy as jnp
import numpy as np


def scramble(bits: jax.Array | np.ndarray) -> jax.Array:
    """uint32. Cheaper to compile and to run than JAX's generator, and random enough for a move."""
    mixed = jnp.asarray(bits)
    for factor in (0x85EBCA6B, 0xC2B2AE35):  # MurmurHash3's
        mixed = (mixed ^ (mixed >> 15)) * np.uint32(factor)
    return mixed ^ (mixed >> 16)


def bits_for_each(seeds: jax.Array, count: int) -> jax.Array:
    """uint32[..., count] from uint32[...]."""
    return scramble(seeds[..., None] ^ scramble(np.arange(1, count + 1, dtype=np.uint32)))


def bits_from_key(key: jax.Array, count: int) -> jax.Array:
    """uint32[count] from uint32[2]."""
    return bits_for_each(scramble(scramble(key[0]) + key[1]), count)


def uniform(bits: jax.Array) -> jax.Array:
    """float32 between 0 and 1, and neither."""
    return ((bits >> 9).astype(jnp.float32) + 0.5) / 2**23


def gumbel(bits: jax.Array) -> jax.Array:
    """Added to logits, this noise makes their argmax a draw from their softmax."""
    return -jnp.log(-jnp.log(uniform(bits)))
