"""What a node knows about its moves, and the value and next move that follow from it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from paxzero.search import bounds

EXPLORATION = 1.5  # PUCT's constant, for values in [-1, 1]
FIRST_PLAY_PENALTY = 0.2  # how much worse than its node an untried move is assumed to be


@jax.tree_util.register_static
@dataclass(frozen=True)
class Style:
    """How far a search departs from AlphaZero's, which the defaults give."""

    prior_power: float = 1.0  # below 1, PUCT also looks at moves that the network dislikes
    greed: float = 0.0  # a move counts exp(greed * its value) times in its node's value
    doubt: float = 0.0  # if above 0, play the move with the best value - doubt / sqrt(visits)
    spots_wins: bool = False  # ask the rules at each new node whether a move wins at once


PLAIN = Style()
# Self-play leaves the policy too sure of itself for a longer search.
FOR_PLAY = Style(prior_power=0.45, greed=3.0, doubt=0.7, spots_wins=True)


class Edges(NamedTuple):
    """The A moves of one node in each of B trees, all float32[A, B].

    The batch comes last so that sums and maxima over a few moves vectorise across it.
    """

    prior: jax.Array
    visits: jax.Array
    value: jax.Array  # for the mover, its reward included; 0 until visited
    lower: jax.Array
    upper: jax.Array
    by_player: tuple[jax.Array, ...] = ()  # the value for each seat, unless one number says it all


class Evaluation(NamedTuple):
    """What is known of a node before any move from it, all float32[B]."""

    value: jax.Array  # the network's, for the player to move
    is_chance: Any = None  # 1 where chance moves next, in a game that has chance
    by_player: tuple[jax.Array, ...] = ()


Step = tuple[jax.Array, ...]
"""What a backup keeps of a move, such as its reward, all float32[B]."""


class Summary(NamedTuple):
    """A node's estimate and proven bounds for its player to move, all float32[B]."""

    value: jax.Array
    lower: jax.Array
    upper: jax.Array
    by_player: tuple[jax.Array, ...] = ()


def priors(logits: jax.Array, legal: jax.Array, power: float = 1.0) -> jax.Array:
    """float32[B, A] from masked logits [B, A]: above 0 exactly where a move is legal."""
    return jnp.where(legal, jax.nn.softmax(power * logits) + 1e-30, 0)


def summarise(edges: Edges, network_value: jax.Array, greed: float = 0.0) -> Summary:
    """The visit-weighted mean of the network's value and the moves that still matter.

    Recomputing it, instead of adding to a running sum, lets a refuted move drop out whole.
    """
    lower, upper = edges.lower.max(0), edges.upper.max(0)
    weights = jnp.where(bounds.may_exceed(edges.upper, lower), edges.visits, 0)
    count, total = weights.sum(0), (weights * edges.value).sum(0)
    if greed:
        weights *= jnp.exp(greed * edges.value)
        total = count * (weights * edges.value).sum(0) / jnp.maximum(weights.sum(0), 1e-30)
    mean = (network_value + total) / (1 + count)
    return Summary(jnp.clip(mean, lower, upper), lower, upper)


def next_action(edges: Edges, node: Summary) -> jax.Array:
    """int32[B]: the move that the next simulation takes, by PUCT among those still open.

    A decided node follows its most hopeful move instead, which looks for a quicker win or a
    longer defence. Simulations only get there once the root is decided too.
    """
    tried = edges.visits > 0
    untried_value = node.value - FIRST_PLAY_PENALTY * jnp.sqrt((edges.prior * tried).sum(0))
    bonus = EXPLORATION * jnp.sqrt(1 + edges.visits.sum(0)) * edges.prior / (1 + edges.visits)
    score = jnp.where(tried, edges.value, untried_value) + bonus
    candidates = jnp.where(
        bounds.may_exceed(node.upper, node.lower),
        bounds.may_exceed(edges.upper, node.lower),
        edges.upper == node.upper,
    )
    return best_of(score, candidates)


def best_of(score: jax.Array, candidates: jax.Array) -> jax.Array:
    """int32[B]: the candidate with the highest score, both [A, B]."""
    return jnp.argmax(jnp.where(candidates, score, -jnp.inf), axis=0)


def pick(per_action: jax.Array, action: jax.Array) -> jax.Array:
    """[B]: each tree's entry of `per_action` [A, B] for its `action` [B]."""
    return jnp.take_along_axis(per_action, action[None], axis=0, mode="clip")[0]
