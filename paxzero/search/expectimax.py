"""The backup for games with chance, scores, or other than two players.

Each player goes for their own value (max^n), and a chance node has the mean of its outcomes.
Nothing is proven. A move's value is exact once all that follows it has been searched, and its
bounds then equal it. Until then they are -1 and 1. Arrays are [moves, B] or [B].
"""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp

from paxzero.game.game_type import GameType
from paxzero.game.positions import for_player
from paxzero.search import bounds
from paxzero.search.node import Edges, Evaluation, Step, Summary, best_of, pick

_WORTH_OF_THE_NETWORK = 3  # in estimating untried outcomes, the network counts as 3 tried ones


@jax.tree_util.register_static
@dataclass(frozen=True)
class Expectimax:
    """A `Backup`, whose docstrings apply."""

    game: GameType

    def evaluation(self, values: jax.Array, mover: jax.Array, is_chance: jax.Array) -> Evaluation:
        by_chance = is_chance.astype(jnp.float32) if self.game.has_chance else None
        return Evaluation(for_player(values, mover), by_chance, (*values.T,))

    def step(self, rewards: jax.Array, mover: jax.Array, next_mover: jax.Array) -> Step:
        """The mover, and each player's reward."""
        return mover.astype(jnp.float32), *rewards.T

    def through_step(self, step: Step, below: Summary) -> Summary:
        mover, *rewards = step
        later = below.by_player if self.game.is_scored else map(bounds.discounted, below.by_player)
        by_player = [jnp.clip(a + b, -1, 1) for a, b in zip(rewards, later, strict=True)]
        value = for_player(jnp.stack(by_player, -1), mover)
        return _exact_where(below.lower == below.upper, value, by_player)

    def summarise(self, edges: Edges, node: Evaluation, greed: float) -> Summary:
        """The mean of the network's value and the moves', weighted by visits or by probability."""
        weights, is_exact = self._weights_of_choices(edges, node, greed)
        if node.is_chance is not None:
            weights = jnp.where(node.is_chance, _weights_of_outcomes(edges), weights)
            is_exact = jnp.where(node.is_chance, ~_are_open(edges).any(0), is_exact)
        return _weighted(edges, node, weights, is_exact)

    def rescaled(self, edges: Edges, node: Evaluation, summary: Summary) -> tuple[Edges, Summary]:
        """In a game with scores, the values at a node are stretched to span 1, as in MuZero."""
        value = summary.value
        if self.game.is_scored:
            edges, value = _stretched(edges, node, value)
        return edges, Summary(value, edges.lower.max(0), edges.upper.max(0))

    def or_outcome(self, move: jax.Array, edges: Edges, node: Evaluation) -> jax.Array:
        if node.is_chance is None:
            return move
        return jnp.where(node.is_chance, _next_outcome(edges), move)

    def at_the_root(
        self, found: Summary, edges: Edges, node: Evaluation, greed: float, policy: Any
    ) -> Summary:
        summary = self.summarise(edges, node, greed)
        if policy is None:
            return summary
        weights = policy * (edges.visits > 0)
        weights /= jnp.maximum(weights.sum(0), 1e-30)
        chosen = _weighted(edges, node, weights, summary.lower == summary.upper)
        by_chance = False if node.is_chance is None else node.is_chance
        return jax.tree.map(lambda a, b: jnp.where(by_chance, a, b), summary, chosen)

    def by_seat(self, node: Summary | Evaluation, mover: jax.Array) -> jax.Array:
        return jnp.stack(node.by_player, -1)

    def _weights_of_choices(
        self, edges: Edges, node: Evaluation, greed: float
    ) -> tuple[jax.Array, jax.Array]:
        """The moves' weights, and whether the node is exact. An exact move gets weight 1 or 0."""
        is_open = _are_open(edges)
        weights = jnp.where(is_open, edges.visits, 0)
        count = weights.sum(0)
        if greed:
            seen = _stretched(edges, node, node.value)[0] if self.game.is_scored else edges
            weights *= jnp.exp(greed * seen.value)
        weights *= count / (1 + count) / jnp.maximum(weights.sum(0), 1e-30)
        estimate = (weights * edges.value).sum(0) + node.value / (1 + count)
        exact_values = jnp.where(is_open, bounds.ILLEGAL, edges.lower)
        best = exact_values.argmax(0)
        surest = pick(exact_values, best)
        is_won = not self.game.is_scored and ~bounds.may_exceed(jnp.float32(1), surest)
        is_exact = ~is_open.any(0) | is_won
        only_the_best = jnp.arange(len(weights))[:, None] == best
        return jnp.where(is_exact | (surest >= estimate), only_the_best, weights), is_exact


def _weighted(edges: Edges, node: Evaluation, weights: jax.Array, is_exact: jax.Array) -> Summary:
    """The network's value gets what the moves' `weights` lack of 1."""
    rest = 1 - weights.sum(0)
    value, *by_player = (
        (weights * moves).sum(0) + rest * own
        for moves, own in zip(
            (edges.value, *edges.by_player), (node.value, *node.by_player), strict=True
        )
    )
    return _exact_where(is_exact, value, by_player)


def _exact_where(is_exact: jax.Array, value: jax.Array, by_player: list[jax.Array]) -> Summary:
    lower, upper = (jnp.where(is_exact, value, bound) for bound in (-1.0, 1.0))
    return Summary(value, lower, upper, tuple(by_player))


def _stretched(edges: Edges, node: Evaluation, other: jax.Array) -> tuple[Edges, jax.Array]:
    """The `edges` with values that span 1, and an `other` value on the same scale."""
    tried = edges.visits > 0
    known = jnp.where(tried, edges.value, node.value)
    low, high = jnp.minimum(known.min(0), node.value), jnp.maximum(known.max(0), node.value)
    spread = jnp.maximum(high - low, 1e-5 * jnp.abs(high) + 1e-12)
    value, other = ((each - (low + high) / 2) / spread for each in (known, other))
    is_exact = tried & ~_are_open(edges)
    lower, upper = (jnp.where(is_exact, value, bound) for bound in (edges.lower, edges.upper))
    return edges._replace(value=tried * value, lower=lower, upper=upper), other


def _next_outcome(edges: Edges) -> jax.Array:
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


def _weights_of_outcomes(edges: Edges) -> jax.Array:
    """Their probabilities. The tried outcomes and the network share that of the untried ones.

    The tried ones get equal shares, since the likelier ones were likelier to be tried.
    """
    tried = edges.visits > 0
    weights = jnp.where(tried, edges.prior, 0)
    return weights + tried * (1 - weights.sum(0)) / (tried.sum(0) + _WORTH_OF_THE_NETWORK)
