"""How the replay buffer holds a policy. With many actions, it keeps only the likeliest moves."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

_MOST_ACTIONS = 512  # for a policy that is kept whole
_KEPT = 128
_LARGEST_SHIFT = 8  # of a logit, or rounding errors in the other shares would count


class Packed(NamedTuple):
    """The share that these leave is spread evenly over the other legal moves."""

    actions: jax.Array  # int32[..., 128]
    shares: jax.Array  # float32[..., 128]


Stored = jax.Array | Packed


def are_packed(num_actions: int) -> bool:
    """True if a game with this many actions stores only each policy's likeliest moves."""
    return num_actions > _MOST_ACTIONS


def pack(policy: jax.Array) -> Stored:
    """From float32[B, A]."""
    if not are_packed(policy.shape[-1]):
        return policy
    shares, actions = jax.lax.top_k(policy, _KEPT)
    return Packed(actions, shares)


def unpack(stored: Stored, legal: jax.Array) -> jax.Array:
    """float32[B, A], for bool[B, A] `legal`."""
    if not isinstance(stored, Packed):
        return stored
    rows = jnp.arange(len(legal))[:, None]
    kept = jnp.zeros(legal.shape).at[rows, stored.actions].set(stored.shares)
    others = legal & (kept == 0) & (stored.shares[:, -1:] > 0)
    return kept + others * _left_by(stored.shares) / jnp.maximum(others.sum(1, keepdims=True), 1)


def shifted(stored: Stored, action: jax.Array, shift: jax.Array) -> Stored:
    """Policies [..., A] in which the logit of each one's `action` [...] has moved by `shift`."""
    actions, shares = (
        stored if isinstance(stored, Packed) else (jnp.arange(stored.shape[-1]), stored)
    )
    factor = jnp.exp(shift.clip(-_LARGEST_SHIFT, _LARGEST_SHIFT))
    scaled = shares * jnp.where(actions == action[..., None], factor[..., None], 1)
    scaled /= scaled.sum(-1, keepdims=True) + _left_by(shares)
    return Packed(actions, scaled) if isinstance(stored, Packed) else scaled


def _left_by(shares: jax.Array) -> jax.Array:
    """[..., 1]: the share of all the moves that are not among these."""
    return jnp.maximum(1 - shares.sum(-1, keepdims=True), 0)
