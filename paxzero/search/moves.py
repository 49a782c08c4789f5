"""One move of a search in each of B trees: making it, judging where it leads, and its record."""

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.evaluation import predict
from paxzero.game.move_lists import MoveList
from paxzero.game.positions import Positions, advance, seats
from paxzero.search.backup import Backup
from paxzero.search.layout import Record
from paxzero.search.node import Evaluation, Step, Summary

Expansion = tuple[jax.Array, jax.Array]
"""The node and the untried move, float32[B], by which a simulation would leave the tree."""


def make_move(
    backup: Backup, before: Positions, move: jax.Array, wanted: jax.Array
) -> tuple[Positions, Step]:
    """Play the int32[B] `move` where it is `wanted`."""
    after, rewards = advance(before, move, wanted)
    return after, backup.step(rewards, seats(before), seats(after))


def evaluate(
    backup: Backup, agent: pax.Module, positions: Positions, moves: MoveList
) -> tuple[jax.Array, Evaluation]:
    """The agent's masked logits [B, M] and its values."""
    logits, values = predict(agent, positions, moves)
    return logits, backup.evaluation(values, seats(positions), moves.is_chance)


def first_record(
    backup: Backup, step: Step, node: Evaluation, moves: MoveList, expansion: Expansion
) -> Record:
    """After one visit, which led to a `node` with these `moves`."""
    unknown = moves.is_legal.any(-1).astype(jnp.float32)
    below = Summary(node.value, -unknown, unknown, node.by_player)
    return record_of(backup, step, below, jnp.ones_like(unknown), expansion)


def record_of(
    backup: Backup, step: Step, below: Summary, visits: jax.Array, expansion: Expansion
) -> Record:
    """The record of a move, from the node that it leads to. All [B]."""
    value, lower, upper, by_player = backup.through_step(step, below)
    return Record(visits, value, lower, upper, *expansion, by_player)
