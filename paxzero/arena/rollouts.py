"""Plain Monte Carlo tree search: no move is preferred, and a random game gives the value."""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.positions import Judge, Positions, advance, legal_actions


class Rollouts(Judge):
    """A position's game depends on `seed` and the position, and not on the rest of its batch."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.seed = np.array(seed, np.uint32)

    def judge(self, positions: Positions, legal: jax.Array) -> tuple[jax.Array, jax.Array]:
        Playout = tuple[Positions, jax.Array, jax.Array, jax.Array, jax.Array]
        per_action = _scramble(np.arange(1, legal.shape[1] + 1, dtype=np.uint32))

        def play_move(playout: Playout) -> Playout:
            games, legal, side, total, dice = playout
            luck = _scramble(dice[:, None] ^ per_action) | 1
            playing = legal.any(-1)
            games, reward, sign = advance(games, jnp.argmax(legal * luck, -1), playing)
            total += jnp.where(playing, side * reward, 0)
            return (
                games,
                legal_actions(games) & playing[:, None],
                side * sign,
                total,
                _scramble(dice + 1),
            )

        ones = jnp.ones(len(legal), jnp.float32)
        start = (positions, legal, ones, 0 * ones, _scramble(_hash(positions) + self.seed))
        *_, total, _ = jax.lax.while_loop(lambda playout: playout[1].any(), play_move, start)
        return jnp.zeros(legal.shape), total


def _hash(positions: Positions) -> jax.Array:
    """uint32[B]."""
    generator, total = np.random.default_rng(0), jnp.uint32(0)
    for leaf in jax.tree.leaves(positions):
        rows = leaf.reshape(len(leaf), -1)
        rows = rows.astype(jnp.int32).astype(jnp.uint32)
        salt = generator.integers(2**32, size=rows.shape[1], dtype=np.uint32)
        total += _scramble(rows + salt).sum(1)
    return total


def _scramble(bits: jax.Array | np.ndarray) -> jax.Array:
    """Cheaper to compile and to run than JAX's generator, and random enough to pick a move."""
    mixed = jnp.asarray(bits)
    for factor in (0x85EBCA6B, 0xC2B2AE35):  # MurmurHash3's
        mixed = (mixed ^ (mixed >> 15)) * np.uint32(factor)
    return mixed ^ (mixed >> 16)
