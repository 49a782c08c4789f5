"""What a search returns."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paxzero.search import slots
from paxzero.search.layout import Root, edges_of
from paxzero.search.node import Summary

_WEIGHT_OF_THE_POLICY = 0.3
_USUAL_SURPRISE = 0.2  # for a position where chance moves


class SearchResult(NamedTuple):
    """For B positions whose lists have M moves, in a game for P players."""

    action: jax.Array  # int32[B]: the chosen entry of the list, legal unless the game is over
    policy: jax.Array  # float32[B, M], the search's improvement on the network's policy
    value: jax.Array  # float32[B], for the player to move
    values: jax.Array  # float32[B, P], by seat
    visits: jax.Array  # int32[B, M]
    lower: jax.Array  # float32[B]: the proven bounds on the value
    upper: jax.Array
    surprise: jax.Array  # float32[B]: how far the search has moved from the network's opinion
    network_values: jax.Array  # float32[B, P], before any search
    move_values: jax.Array  # float32[B, M], for the mover, on the scale on which moves are chosen


class Choice(NamedTuple):
    """What the rule at the root makes of its moves. Arrays are [M, B] or [B]."""

    action: jax.Array
    policy: jax.Array
    visits: jax.Array
    move_values: jax.Array
    summary: Summary  # on the scale on which moves are chosen


def search_result(root: Root, whole: Root, choice: Choice, follows_policy: bool) -> SearchResult:
    """From a `root` as it grew, and the `whole` one that has a slot for each entry.

    The value is the root's summary or, if it `follows_policy`, the policy's expectation.
    Where chance moves, only the values mean anything.
    """
    backup, node, policy = root.backup, root.evaluation, choice.policy
    followed = slots.in_slots(policy, root.entries) if follows_policy else None
    edges = edges_of(root.priors, root.records)
    found = backup.at_the_root(choice.summary, edges, node, root.style.greed, followed)
    found = jax.tree.map(lambda each: jnp.where((root.priors > 0).any(0), each, 0), found)
    divergence = (policy * (jnp.log(policy + 1e-9) - jnp.log(whole.priors + 1e-9))).sum(0)
    surprise = jnp.abs(choice.summary.value - whole.network_value)
    surprise += _WEIGHT_OF_THE_POLICY * divergence
    return SearchResult(
        action=choice.action,
        policy=policy.T,
        value=found.value,
        values=backup.by_seat(found, root.mover),
        visits=choice.visits.astype(jnp.int32).T,
        lower=found.lower,
        upper=found.upper,
        surprise=jnp.where(
            node.is_chance is not None and node.is_chance, _USUAL_SURPRISE, surprise
        ),
        network_values=backup.by_seat(node, root.mover),
        move_values=choice.move_values.T,
    )
