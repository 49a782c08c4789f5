"""What a search returns."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paxzero.search import expectation, slots
from paxzero.search.layout import Root, edges_of

_WEIGHT_OF_THE_POLICY = 0.3
_USUAL_SURPRISE = 0.2


class SearchResult(NamedTuple):
    """For B positions with A actions and outcomes. Values are for the player to move."""

    action: jax.Array  # int32[B], legal unless the game is over
    policy: jax.Array  # float32[B, A], the search's improvement on the network's policy
    value: jax.Array  # float32[B]
    visits: jax.Array  # int32[B, A]
    lower: jax.Array  # float32[B]: the proven bounds on the value
    upper: jax.Array
    surprise: jax.Array  # float32[B]: how far the search has moved from the network's opinion
    by_player: jax.Array  # float32[B, P] for three or more players, else [B, 0]
    network_value: jax.Array  # float32[B] before any search, or [B, P] for three or more players
    move_values: jax.Array  # float32[B, A] behind the policy of a Gumbel search, else [B, 0]


def measure_surprise(root: Root, policy: jax.Array, value: jax.Array) -> jax.Array:
    """float32[B]: the change in value, plus some of the KL divergence of the `policy` [A, B]."""
    divergence = (policy * (jnp.log(policy + 1e-9) - jnp.log(root.priors + 1e-9))).sum(0)
    return jnp.abs(value - root.network_value) + _WEIGHT_OF_THE_POLICY * divergence


def with_expected_values(result: SearchResult, root: Root, follows_policy: bool) -> SearchResult:
    """Outside classic games, the values on the game's own scale, and for each player.

    They are the root's summary or, if it `follows_policy`, the policy's mean over the tried moves.
    Where chance moves, only they mean anything.
    """
    if root.game.is_classic:
        return result
    edges, node = edges_of(root.priors, root.records), root.evaluation
    summary = expectation.summarise(edges, node, root.game, root.style.greed)
    is_over, by_chance = (
        ~(root.priors > 0).any(0),
        False if node.is_chance is None else node.is_chance > 0,
    )
    if follows_policy:
        weights = slots.in_slots(result.policy.T, root.actions) * (edges.visits > 0)
        weights /= jnp.maximum(weights.sum(0), 1e-30)
        chosen = expectation.weighted(edges, node, weights, summary.lower == summary.upper)
        summary = jax.tree.map(lambda a, b: jnp.where(by_chance, a, b), summary, chosen)
    value, lower, upper, by_player = jax.tree.map(lambda a: jnp.where(is_over, 0, a), summary)
    return result._replace(
        value=value,
        lower=lower,
        upper=upper,
        surprise=jnp.where(by_chance, _USUAL_SURPRISE, result.surprise),
        by_player=jnp.stack(by_player, -1) if by_player else result.by_player,
        network_value=jnp.stack(node.by_player, -1) if by_player else node.value,
    )
