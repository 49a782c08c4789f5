"""The backup for two players, no chance and no scores: negamax values, with proofs."""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp

from paxzero.game.game_type import GameType
from paxzero.game.positions import for_player, zero_sum
from paxzero.search import bounds
from paxzero.search.node import Edges, Evaluation, Step, Summary, summarise


@jax.tree_util.register_static
@dataclass(frozen=True)
class Minimax:
    """A `Backup`, whose docstrings apply. Every number is for the player to move."""

    game: GameType

    def evaluation(self, values: jax.Array, mover: jax.Array, is_chance: jax.Array) -> Evaluation:
        return Evaluation(for_player(values, mover))

    def step(self, rewards: jax.Array, mover: jax.Array, next_mover: jax.Array) -> Step:
        """The mover's reward, and -1 if the turn has passed, else 1."""
        sign = jnp.where(mover == next_mover, 1, -1).astype(jnp.float32)
        return for_player(rewards, mover), sign

    def through_step(self, step: Step, below: Summary) -> Summary:
        reward, sign = step
        lower, upper = bounds.through_move(below.lower, below.upper, reward, sign)
        return Summary(jnp.clip(reward + sign * below.value, lower, upper), lower, upper)

    def summarise(self, edges: Edges, node: Evaluation, greed: float) -> Summary:
        return summarise(edges, node.value, greed)

    def rescaled(self, edges: Edges, node: Evaluation, summary: Summary) -> tuple[Edges, Summary]:
        return edges, summary

    def or_outcome(self, move: jax.Array, edges: Edges, node: Evaluation) -> jax.Array:
        return move

    def at_the_root(
        self, found: Summary, edges: Edges, node: Evaluation, greed: float, policy: Any
    ) -> Summary:
        return found

    def by_seat(self, node: Summary | Evaluation, mover: jax.Array) -> jax.Array:
        return zero_sum(node.value, mover, 2)
