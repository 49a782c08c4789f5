"""In a game with many actions, a node has slots only for the moves that a search can get to.

PUCT tries a node's moves in the order of their priors, one a simulation at most. So with as many
slots as simulations, filled with the likeliest moves, the search is the same as with all of them.
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend import hashing
from paxzero.search.node import Edges, Evaluation, priors

MOST_SLOTS = 256  # more than any chess position has moves
_GOLDEN_RATIO = np.float32(0.618034)  # its multiples spread evenly, however few are taken
_WORTH_SORTING = 2  # keep only the likeliest moves if there are over this many actions per slot


def num_slots(list_length: int, num_simulations: int) -> int:
    """For each node. Where this is `list_length`, slot i is entry i of the list of moves."""
    wanted = min(max(num_simulations, 1), MOST_SLOTS)
    return wanted if list_length > _WORTH_SORTING * wanted else list_length


def in_slots(by_entry: jax.Array, entries: jax.Array | None) -> jax.Array:
    """[K, B]: the numbers in [M, B] for the int32[K, B] `entries` that the slots hold."""
    if entries is None:
        return by_entry
    return jnp.take_along_axis(by_entry, entries, axis=0, mode="clip")


def by_entry(in_slots: jax.Array, entries: jax.Array | None, list_length: int) -> jax.Array:
    """The reverse, with zeros for the entries that have no slot."""
    if entries is None:
        return in_slots
    zeros = jnp.zeros((list_length, entries.shape[1]), in_slots.dtype)
    return zeros.at[entries, jnp.arange(entries.shape[1])].set(in_slots, unique_indices=True)


def with_last_slot_shunned(edges: Edges) -> Edges:
    """For choosing a move in a node that may have more moves than slots.

    The last slot stands for all those left out. It is never played, so no loss is proven there.
    """
    is_last = (jnp.arange(len(edges.prior)) == len(edges.prior) - 1)[:, None]
    return edges._replace(
        visits=jnp.where(is_last, 1e-9, edges.visits), value=jnp.where(is_last, -1e9, edges.value)
    )


def fill(
    count: int,
    node: Evaluation,
    index: jax.Array,
    logits: jax.Array,
    prior: jax.Array,
    scores: jax.Array,
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The entries with the highest `scores`, with their logits and priors: [B, M] to [B, count].

    Outcomes of chance come in an order drawn by their probability. `index` is the node's number.
    """
    if node.is_chance is not None:
        # The order of the outcomes must not be the same everywhere, and cannot know the real dice.
        seeds = hashing.scramble(node.value.view(jnp.uint32) + index.astype(jnp.uint32))
        noise = hashing.gumbel(hashing.bits_for_each(seeds, logits.shape[1]))
        chances = priors(logits, prior > 0) * node.is_chance[:, None]
        scores = jnp.where(node.is_chance[:, None], logits + noise, scores)
        prior = jnp.where(node.is_chance[:, None], chances, prior)
    actions = jax.lax.top_k(scores, count)[1]
    kept_logits, kept = (jnp.take_along_axis(a, actions, 1, mode="clip") for a in (logits, prior))
    if node.is_chance is not None and count < logits.shape[1]:
        actions, kept = _sample_if_too_many(chances, seeds, actions, kept)
    return actions, kept_logits, kept


def _sample_if_too_many(
    chances: jax.Array, seeds: jax.Array, moves: jax.Array, weights: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """The `moves` and `weights` [B, K] of the slots of nodes with these `chances` [B, A + O].

    Where the possible outcomes do not fit, the slots hold an evenly spread sample of them, all of
    equal weight. The last slot stays empty, since it is never played.
    """
    usable = moves.shape[1] - 1
    steps = np.arange(usable + 1, dtype=np.float32) * _GOLDEN_RATIO % 1
    totals = jnp.cumsum(chances, -1)
    places = (hashing.uniform(seeds)[:, None] + steps) % 1 * totals[:, -1:]
    sample = jax.vmap(functools.partial(jnp.searchsorted, method="scan_unrolled"))(
        totals, places + 1e-30
    )
    too_many = (chances > 0).sum(-1, keepdims=True) > usable
    equal = (np.arange(usable + 1) < usable) / np.float32(usable)
    return jnp.where(too_many, sample, moves), jnp.where(too_many, equal, weights)
