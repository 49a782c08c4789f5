"""Nodes in games with chance, scores, or other than two players. Arrays are [moves, B] or [B].

Nothing is proven in such games. A move's value is exact once all that follows it has been searched,
and its bounds then equal it. Until then they are -1 and 1. Each player goes for their own value.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from paxzero.game.game_type import GameType
from paxzero.search import bounds
from paxzero.search.node import Edges, Summary, best_of, pick

_WORTH_OF_THE_NETWORK = 3  # in estimating untried outcomes, the network counts as 3 tried ones


class Evaluation(NamedTuple):
    """What is known of a node before any move from it."""

    value: jax.Array  # the network's, for the player to move
    is_chance: jax.Array | None = None  # in a game that has chance
    by_player: tuple[jax.Array, ...] = ()


def summarise(edges: Edges, node: Evaluation, game: GameType, greed: float) -> Summary:
    """The mean of the network's value and the moves', weighted by visits or by probability."""
    weights, is_exact = _weights_of_choices(edges, node, game, greed)
    if node.is_chance is not None:
        weights = jnp.where(node.is_chance, _weights_of_outcomes(edges), weights)
        is_exact = jnp.where(node.is_chance, ~_are_open(edges).any(0), is_exact)
    return weighted(edges, node, weights, is_exact)


def weighted(edges: Edges, node: Evaluation, weights: jax.Array, is_exact: jax.Array) -> Summary:
    """The network's value gets what the moves' `weights` lack of 1."""
    rest = 1 - weights.sum(0)
    value, *by_player = (
        (weights * moves).sum(0) + rest * own
        for moves, own in zip(
            (edges.value, *edges.by_player), (node.value, *node.by_player), strict=True
        )
    )
    lower, upper = (jnp.where(is_exact, value, bound) for bound in (-1.0, 1.0))
    return Summary(value, lower, upper, tuple(by_player))


def rescaled(edges: Edges, node: Evaluation, game: GameType, *values: jax.Array) -> tuple[Any, ...]:
    """The `edges` and further `values` as the choice of a move sees them.

    The constants of that choice suit differences of about 1. So in a game with scores, the values
    at a node are stretched to span just that, as in MuZero.
    """
    if not game.is_scored:
        return edges, *values
    tried = edges.visits > 0
    known = jnp.where(tried, edges.value, node.value)
    low, high = jnp.minimum(known.min(0), node.value), jnp.maximum(known.max(0), node.value)
    spread = jnp.maximum(high - low, 1e-5 * jnp.abs(high) + 1e-12)
    value, *others = ((v - (low + high) / 2) / spread for v in (known, *values))
    is_exact = tried & ~_are_open(edges)
    lower, upper = (jnp.where(is_exact, value, bound) for bound in (edges.lower, edges.upper))
    return edges._replace(value=tried * value, lower=lower, upper=upper), *others


def next_outcome(edges: Edges) -> jax.Array:
    """int32[B]: the next untried one, or else the one that is furthest behind its probability.

    Among very many outcomes, ever fewer simulations go to new ones, so that some go deeper.
    """
    untried = _are_open(edges) & (edges.visits == 0)
    again = _are_open(edges) & ~untried
    may_widen = (edges.visits > 0).sum(0) < 2 + 5 * jnp.sqrt(edges.visits.sum(0))
    widens = untried.any(0) & (may_widen | ~again.any(0))
    return jnp.where(widens, untried.argmax(0), best_of(edges.prior / (edges.visits + 0.5), again))


def _are_open(edges: Edges) -> jax.Array:
    return edges.upper > edges.lower


def _weights_of_choices(
    edges: Edges, node: Evaluation, game: GameType, greed: float
) -> tuple[jax.Array, jax.Array]:
    """The moves' weights, and whether the node is exact. An exact move gets weight 1 or 0."""
    is_open = _are_open(edges)
    weights = jnp.where(is_open, edges.visits, 0)
    count = weights.sum(0)
    if greed:
        weights *= jnp.exp(greed * rescaled(edges, node, game)[0].value)
    weights *= count / (1 + count) / jnp.maximum(weights.sum(0), 1e-30)
    estimate = (weights * edges.value).sum(0) + node.value / (1 + count)
    exact_values = jnp.where(is_open, bounds.ILLEGAL, edges.lower)
    best = exact_values.argmax(0)
    surest = pick(exact_values, best)
    is_won = not game.is_scored and ~bounds.may_exceed(jnp.float32(1), surest)
    is_exact = ~is_open.any(0) | is_won
    only_the_best = jnp.arange(len(weights))[:, None] == best
    return jnp.where(is_exact | (surest >= estimate), only_the_best, weights), is_exact


def _weights_of_outcomes(edges: Edges) -> jax.Array:
    """Their probabilities. The tried outcomes and the network share that of the untried ones.

    The tried ones get equal shares, since the likelier ones were likelier to be tried.
    """
    tried = edges.visits > 0
    weights = jnp.where(tried, edges.prior, 0)
    return weights + tried * (1 - weights.sum(0)) / (tried.sum(0) + _WORTH_OF_THE_NETWORK)
