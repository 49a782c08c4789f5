"""The noise-free search, for play and analysis."""

import jax
import jax.numpy as jnp

from paxzero.base.pax_bridge import pax
from paxzero.base.positions import Positions
from paxzero.search import bounds
from paxzero.search.node import best_of, pick
from paxzero.search.result import SearchResult
from paxzero.search.tree import new_tree, read_root, root_choice, simulate


def puct_search(agent: pax.Module, positions: Positions, num_simulations: int) -> SearchResult:
    """Choose each position's most visited move, unless a proof knows better.

    With no simulations this is the network's own choice. The agent is in evaluation mode.
    """
    tree, _ = new_tree(agent, positions, num_simulations)
    if num_simulations:
        tree = jax.lax.fori_loop(
            0, num_simulations, lambda i, tree: simulate(agent, tree, i, root_choice(tree)), tree
        )
    edges, root = read_root(tree)
    values = jnp.where(edges.visits > 0, edges.value, root.value)

    # The prior breaks ties between visit counts, and is the whole policy before any visit.
    weights = edges.visits + edges.prior + 1e-30
    contenders = bounds.contenders(edges.lower, edges.upper)
    # A proven move gets no more visits, so it is compared with the favourite by value.
    unproven = contenders & bounds.may_exceed(edges.upper, root.lower)
    proven = contenders & (edges.lower == root.lower)
    settle = proven.any(0) & (pick(values, best_of(weights, unproven)) <= root.lower)
    playable = jnp.where(unproven.any(0), jnp.where(settle, proven, unproven), contenders)
    weights = jnp.where(playable, weights, 0)
    action = jnp.argmax(weights, axis=0)

    # Simulations left over once the root is solved count for the move that solves it.
    spare = num_simulations - edges.visits.sum(0)
    visits = edges.visits + spare * jax.nn.one_hot(action, len(weights), axis=0)
    decided = ~bounds.may_exceed(root.upper, root.lower)
    return SearchResult(
        action=action,
        policy=(weights / weights.sum(0)).T,
        value=jnp.where(root.lower == bounds.ILLEGAL, 0, _settled(root.value, decided)),
        action_values=values.T,
        visits=jnp.where(edges.upper == bounds.ILLEGAL, 0, visits).astype(jnp.int32).T,
        lower=root.lower,
        upper=root.upper,
    )


def _settled(value: jax.Array, decided: jax.Array) -> jax.Array:
    return jnp.where(decided, bounds.undiscounted(value), value)
