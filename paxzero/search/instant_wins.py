"""Asks the rules whether a move wins on the spot, before a search in play trusts the network.

Self-play seldom meets some ways to win, such as taking every disc in Othello. The network then
gives those moves so low a prior that no search would try them.
"""

import jax
import jax.numpy as jnp

from paxzero.backend.operations import count_operations
from paxzero.game.compiled_game import game_type
from paxzero.game.move_lists import MoveList
from paxzero.game.positions import Positions, wins_at_once
from paxzero.search.node import Evaluation

_OPERATIONS_A_NODE = 2**19  # about what the smallest default networks cost
_MOST_MOVES = 128
_LEAD_OF_A_WIN = 30  # over the other moves' logits


def with_wins_first(
    positions: Positions, moves: MoveList, logits: jax.Array, node: Evaluation, wanted: jax.Array
) -> tuple[jax.Array, Evaluation]:
    """Where the mover can win at once, the value is 1 and the `logits` [B, M] favour that move.

    Nothing changes unless the scalar `wanted` holds.
    """
    if not (count := _affordable_moves(positions)):
        return logits, node
    is_won, winner = _find_wins(positions, moves, logits, count)
    is_won &= wanted
    is_winner = jnp.arange(logits.shape[1]) == winner[:, None]
    raised = logits.max(-1, keepdims=True) + _LEAD_OF_A_WIN
    logits = jnp.where(is_won[:, None] & is_winner, raised, logits)
    return logits, node._replace(value=jnp.where(is_won, 1, node.value))


def _find_wins(
    positions: Positions, moves: MoveList, logits: jax.Array, count: int
) -> tuple[jax.Array, jax.Array]:
    """Does one of the `count` entries with the highest masked `logits` win, bool[B], and which?"""
    every = jnp.arange(logits.shape[1])
    tried = jnp.where(moves.is_legal, every, logits.argmax(-1)[:, None])  # so all are legal
    if count < len(every):
        tried = jnp.take_along_axis(tried, jax.lax.top_k(logits, count)[1], 1, mode="clip")
    wins = jax.vmap(jax.vmap(wins_at_once, (None, 0)))(positions.env, moves.move(tried))
    winner = jnp.take_along_axis(tried, wins.argmax(-1)[:, None], 1, mode="clip")
    return wins.any(-1) & moves.is_legal.any(-1), winner[:, 0]


def _affordable_moves(positions: Positions) -> int:
    """How many to try at each node."""
    if positions.env.RULES_RUN_ON_THE_HOST or not game_type(positions.env).is_classic:
        return 0
    one = jax.tree.map(lambda leaf: jax.ShapeDtypeStruct(leaf.shape[1:], leaf.dtype), positions)
    cost = sum(count_operations(wins_at_once, one.env, one.num_moves))
    return min(_OPERATIONS_A_NODE // max(cost, 1), _MOST_MOVES)
