"""How the results of a node's moves become its own. A game gets one of two ways, chosen here.

`Minimax` is for two players, no chance and no scores. One number is then enough for a value, and
results can be proven. `Expectimax` is for every other game. The rest of the search never asks which
it has. Arrays are [B] for B trees, or [K, B] for a node's K moves.
"""

from typing import Any, Protocol

import jax

from paxzero.game.game_type import GameType
from paxzero.search.expectimax import Expectimax
from paxzero.search.minimax import Minimax
from paxzero.search.node import Edges, Evaluation, Step, Summary


class Backup(Protocol):
    """A static part of a tree."""

    @property
    def game(self) -> GameType: ...

    def evaluation(self, values: jax.Array, mover: jax.Array, is_chance: jax.Array) -> Evaluation:
        """What a node keeps of the network's `values` [B, P]."""

    def step(self, rewards: jax.Array, mover: jax.Array, next_mover: jax.Array) -> Step:
        """What it keeps of the move that led to it, which paid `rewards` [B, P]."""

    def through_step(self, step: Step, below: Summary) -> Summary:
        """A move's value and bounds for its mover, from those of the node that it leads to."""

    def summarise(self, edges: Edges, node: Evaluation, greed: float) -> Summary:
        """A node's value and bounds, from its moves'."""

    def rescaled(self, edges: Edges, node: Evaluation, summary: Summary) -> tuple[Edges, Summary]:
        """Both on the scale on which a move is chosen, where a clear difference is about 1."""

    def or_outcome(self, move: jax.Array, edges: Edges, node: Evaluation) -> jax.Array:
        """The chosen `move` or, where chance moves, the outcome to search next."""

    def at_the_root(
        self, found: Summary, edges: Edges, node: Evaluation, greed: float, policy: Any
    ) -> Summary:
        """What the root has `found` on the scale of choices, as a value in the game.

        A `policy` [K, B] is given if the value is to be its expectation.
        """

    def by_seat(self, node: Summary | Evaluation, mover: jax.Array) -> jax.Array:
        """float32[B, P]."""


def backup_for(game: GameType) -> Backup:
    """Minimax where it applies, since it is faster and gives proofs."""
    return Minimax(game) if game.is_classic else Expectimax(game)
