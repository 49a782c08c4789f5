"""A search one move deep, for self-play in games with more moves than simulations.

A tree would seldom get deeper there. Without one, the positions that the moves lead to need no
policy, which is most of their cost when a game has many actions.
"""

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import game_type
from paxzero.game.move_lists import MoveList, list_moves
from paxzero.game.networks import for_many_calls
from paxzero.game.positions import Positions, mask_logits, seats
from paxzero.search import slots
from paxzero.search.backup import backup_for
from paxzero.search.layout import Record, Root
from paxzero.search.moves import evaluate, first_record, make_move
from paxzero.search.node import priors
from paxzero.search.tree import Rank


def try_moves(
    agent: pax.Module, positions: Positions, moves: MoveList, num_simulations: int, rank: Rank
) -> tuple[Root, jax.Array]:
    """The root after one visit to each of its best `moves` by `rank`, and its logits [B, M]."""
    agent, backup = for_many_calls(agent), backup_for(game_type(positions.env))
    logits, evaluation = evaluate(backup, agent, positions, moves)
    # At least 2 slots, since a node where chance moves may leave its last one empty
    prior, count = priors(logits, moves.is_legal), min(max(num_simulations, 2), logits.shape[1])
    scores = mask_logits(rank(logits, prior), moves.is_legal)
    kept = slots.fill(count, evaluation, jnp.int32(0), logits, prior, scores)
    entries, kept_logits, kept_priors = (array.T for array in kept)

    def visit(slot: tuple[jax.Array, jax.Array]) -> Record:
        move, is_legal = slot
        after, step = make_move(backup, positions, move, is_legal)
        replies = list_moves(after, logits.shape[1])
        _, node = evaluate(backup, agent, after, replies)
        nowhere = jnp.zeros(len(move))
        record = first_record(backup, step, node, replies, (nowhere, nowhere))
        return jax.tree.map(lambda field: jnp.where(is_legal, field, 0), record)

    records = jax.lax.map(visit, (moves.move(entries.T).T, kept_priors > 0))
    root = Root(evaluation, kept_logits, kept_priors, records, seats(positions), backup, entries)
    return root, logits
