"""The legal moves of a batch of positions, as lists of one length.

A game may number thousands of actions, of which a few dozen are legal. Self-play, the replay buffer
and the learner work on these lists, so their time and memory follow the legal moves.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.game.positions import Positions, legal_actions, outcome_chances

_WORD = 32  # bits


class MoveList(NamedTuple):
    """For each of B positions, K *entries* for actions, and then one for each of O outcomes."""

    is_legal: jax.Array  # bool[B, K + O]; all false once the game is over
    chances: jax.Array  # float32[B, O]
    shown: jax.Array  # bool[B, K]: the legal actions or, during chance, the action that led to it
    numbers: jax.Array | None  # int32[B, K + O]: each entry's move. None if entry i is move i.

    @property
    def num_actions(self) -> int:
        """K."""
        return self.shown.shape[1]

    @property
    def is_chance(self) -> jax.Array:
        """bool[B]: does chance move next?"""
        return self.is_legal[:, self.num_actions :].any(-1)

    def move(self, entry: jax.Array) -> jax.Array:
        """The moves that stand at these entries, both int32[B, ...]."""
        if self.numbers is None:
            return entry
        rows = entry.reshape(len(entry), -1)
        return jnp.take_along_axis(self.numbers, rows, 1, mode="clip").reshape(entry.shape)


def list_moves(positions: Positions, length: int | None = None) -> MoveList:
    """With `length` entries, K + O, or with one for each of the game's moves.

    A position with more than K legal actions gets an evenly spread sample of them, which differs
    from game to game.
    """
    legal, chances = legal_actions(positions), outcome_chances(positions)
    actions, outcomes = jnp.split(legal, [positions.env.num_actions()], axis=1)
    is_chance = outcomes.any(-1, keepdims=True)
    was_last = positions.past.last_action[:, None] == np.arange(actions.shape[1])
    shown = jnp.where(is_chance, was_last, actions) if outcomes.size else actions
    if length is None or length >= legal.shape[1]:
        return MoveList(legal, chances, shown, None)
    offset = positions.num_moves + np.arange(len(legal))
    numbers, shown = places_of_true(shown, length - outcomes.shape[1], offset)
    of_outcomes = np.broadcast_to(np.arange(actions.shape[1], legal.shape[1]), outcomes.shape)
    numbers = jnp.hstack([numbers, of_outcomes], dtype=jnp.int32)
    return MoveList(jnp.hstack([shown & ~is_chance, outcomes]), chances, shown, numbers)


def at_entries(by_action: Any, actions: jax.Array | None) -> Any:
    """[B, K, ...] from [B, A, ...], for the int[B, K] `actions` of a list's entries."""
    if actions is None:
        return by_action
    count, length = by_action.shape[:2]
    places = np.arange(count)[:, None] * length + actions.astype(jnp.int32)
    rows = jnp.reshape(by_action, (count * length, *by_action.shape[2:]))
    return rows.at[places].get(mode="clip", wrap_negative_indices=False)


def places_of_true(mask: jax.Array, count: int, offset: jax.Array) -> tuple[jax.Array, jax.Array]:
    """int32[B, count]: where bool[B, A] `mask` is true, in order. And which of those are in use.

    Of more than `count`, the int[B] `offset` picks an evenly spread sample. Working on words of
    bits is many times as fast as sorting.
    """
    mask = jax.lax.optimization_barrier(mask)
    bits = jnp.pad(mask, ((0, 0), (0, -mask.shape[1] % _WORD))).reshape(len(mask), -1, _WORD)
    words = (bits * (np.uint32(1) << np.arange(_WORD, dtype=np.uint32))).sum(-1, dtype=jnp.uint32)
    words = jax.lax.optimization_barrier(words)
    sizes = jax.lax.population_count(words).astype(jnp.float32)
    # As a product, since XLA's cumulative sum is slow on a CPU
    earlier = np.tri(words.shape[1], k=-1, dtype="f").T
    starts = jnp.matmul(sizes, earlier, precision="highest").astype(jnp.int32)
    total, places = starts[:, -1:] + sizes[:, -1:].astype(jnp.int32), np.arange(count)
    spread = (places * total + offset[:, None] % jnp.maximum(total, 1)) // count
    rank, starts = jax.lax.optimization_barrier((jnp.where(total > count, spread, places), starts))
    index, last = jnp.zeros_like(rank), words.shape[1] - 1
    for power in reversed(range(last.bit_length())):  # a binary search for each entry's word
        later = jnp.minimum(index + 2**power, last)
        index = jax.lax.optimization_barrier(
            jnp.where(at_entries(starts, later) <= rank, later, index)
        )
    word, first = (at_entries(each, index) for each in (words, starts))
    word, rank = jax.lax.optimization_barrier((word, rank - first))
    is_used = total > places
    return jnp.where(is_used, _WORD * index + _place_of_bit(word, rank), 0), is_used


def _place_of_bit(word: jax.Array, rank: jax.Array) -> jax.Array:
    """Of the set bit that has `rank` set bits below it, by binary search."""
    place = jnp.zeros_like(word)
    for step in np.array([16, 8, 4, 2, 1], np.uint32):
        below = jax.lax.population_count(word << (_WORD - place - step))
        place += step * (below.astype(jnp.int32) <= rank)
    return place.astype(jnp.int32)
