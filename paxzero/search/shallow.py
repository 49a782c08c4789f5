"""A search one move deep, for self-play in games with more moves than simulations.

A tree would seldom get deeper there. Without one, the positions that the moves lead to need no
policy, which is most of their cost when a game has many actions.
"""

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import game_type
from paxzero.game.networks import StructuredNetwork
from paxzero.game.positions import Positions, legal_actions, mask_logits
from paxzero.search import slots
from paxzero.search.layout import Record, Root
from paxzero.search.moves import evaluate, first_record, make_move
from paxzero.search.node import priors
from paxzero.search.tree import Rank


def try_moves(
    agent: pax.Module, positions: Positions, num_simulations: int, rank: Rank
) -> tuple[Root, jax.Array]:
    """The root after one visit to each of its best moves by `rank`, and its logits [B, M]."""
    if isinstance(agent, StructuredNetwork):
        agent = agent.for_many_calls()
    game, legal = game_type(positions.env), legal_actions(positions)
    logits, evaluation = evaluate(agent, positions, legal)
    # At least 2 slots, since a node where chance moves may leave its last one empty
    prior, count = priors(logits, legal), min(max(num_simulations, 2), legal.shape[1])
    scores = mask_logits(rank(logits, prior), legal)
    kept = slots.fill(count, evaluation, jnp.int32(0), logits, prior, scores)
    actions, kept_logits, kept_priors = (array.T for array in kept)

    def visit(move: tuple[jax.Array, jax.Array]) -> Record:
        action, is_legal = move
        after, origin = make_move(positions, action, is_legal)
        legal = legal_actions(after)
        origin = origin._replace(evaluation=evaluate(agent, after, legal)[1])
        record = first_record(game, origin, legal, (jnp.zeros(len(action)),) * 2)
        return jax.tree.map(lambda field: jnp.where(is_legal, field, 0), record)

    records = jax.lax.map(visit, (actions, kept_priors > 0))
    return Root(evaluation, kept_logits, kept_priors, records, actions, game=game), logits
