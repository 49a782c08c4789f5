"""The search for self-play: Gumbel sampling and sequential halving at the root.

It follows "Policy improvement by planning with Gumbel" (Danihelka et al., 2022), which
improves on the network's policy with only a handful of simulations.
"""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.game.move_lists import list_moves
from paxzero.game.positions import Positions, mask_logits
from paxzero.search import bounds, slots
from paxzero.search.layout import Root
from paxzero.search.node import Edges, Summary, best_of, next_action, pick, summarise
from paxzero.search.result import Choice, SearchResult, search_result
from paxzero.search.shallow import try_moves
from paxzero.search.tree import grow_trees

_VISITS_TO_DOUBLE_SCALE = 50  # the paper's c_visit


class GumbelSettings(NamedTuple):
    """The training settings of these names."""

    num_simulations: int
    num_considered_actions: int
    value_scale: float
    prior_weight: float
    shallow_search: bool = False


def gumbel_search(
    agent: pax.Module,
    positions: Positions,
    noise: jax.Array,
    settings: GumbelSettings,
) -> SearchResult:
    """Search with float32[B, M] Gumbel `noise`, whose width is the length of the lists of moves.

    The agent is in evaluation mode. The policy is softmax(prior_weight * logits + scale * completed
    values) over the moves that no proof rules out, and the value is that policy's expectation.
    """
    num_simulations, length = settings.num_simulations, noise.shape[1]
    moves, noise = list_moves(positions, length), noise.T
    most = min(settings.num_considered_actions, length)
    schedules = np.stack([halving_schedule(count, num_simulations) for count in range(most + 1)])
    schedule_row = jnp.minimum(moves.is_legal.sum(1), most)

    def improve(root: Root) -> tuple[jax.Array, jax.Array]:
        values = _completed_values(root.edges, root.network_value)
        scale = settings.value_scale * (1 + root.edges.visits.max(0) / _VISITS_TO_DOUBLE_SCALE)
        return settings.prior_weight * root.logits + scale * values, values

    def choose(root: Root, index: jax.Array, turns: jax.Array) -> tuple[jax.Array, jax.Array]:
        """`turns` is int32[K, B]: how often the schedule picked the move in each slot."""
        scheduled = jnp.asarray(schedules).at[schedule_row, index].get(mode="clip")
        scores = improve(root)[0] + slots.in_slots(noise, root.entries)
        action, edges = best_of(scores, (root.priors > 0) & (turns == scheduled)), root.edges
        turns += jnp.arange(len(turns))[:, None] == action
        # A move that is settled gives its turn to one that can still matter.
        worthwhile = bounds.may_exceed(pick(edges.upper, action), edges.lower.max(0))
        instead = next_action(edges, summarise(edges, root.network_value))
        return jnp.where(worthwhile, action, instead), turns

    def rank(logits: jax.Array, _priors: jax.Array) -> jax.Array:
        return settings.prior_weight * logits + noise.T

    logits: jax.Array | None
    if settings.shallow_search and num_simulations <= settings.num_considered_actions:
        grown, logits = try_moves(agent, positions, moves, num_simulations, rank)
        turns = grown.records.visits
    else:
        no_turns = jnp.zeros((slots.num_slots(length, num_simulations), noise.shape[1]), jnp.int32)
        tree, turns = grow_trees(
            agent, positions, num_simulations, choose, no_turns, rank, list_length=length
        )
        grown, logits = tree.root, tree.root_logits
    root, turns = grown.with_every_move(logits), slots.by_entry(turns, grown.entries, length)
    edges = root.edges
    lower, upper = edges.lower.max(0), edges.upper.max(0)
    improved, values = improve(root)
    contenders = bounds.contenders(edges.lower, edges.upper)
    policy = jax.nn.softmax(mask_logits(improved, contenders), axis=0)
    finalists = contenders & (turns == jnp.where(contenders, turns, 0).max(0))
    summary = Summary(jnp.clip((policy * values).sum(0), lower, upper), lower, upper)
    choice = Choice(best_of(improved + noise, finalists), policy, edges.visits, values, summary)
    return search_result(grown, root, choice, follows_policy=True)


def halving_schedule(num_considered: int, num_simulations: int) -> np.ndarray:
    """int32[num_simulations]: how many turns the move that each simulation takes has had.

    The budget is split evenly over phases. Each phase gives the moves still in the running
    equal turns, and the better half of them go on.
    """
    running = max(num_considered, 1)
    num_phases = max(math.ceil(math.log2(running)), 1)
    schedule: list[int] = []
    turns = 0
    while len(schedule) < num_simulations:
        for _ in range(max(num_simulations // (num_phases * running), 1)):
            schedule += [turns] * running
            turns += 1
        running = max(running // 2, min(running, 2))
    return np.array(schedule[:num_simulations], np.int32)


def _completed_values(edges: Edges, network_value: jax.Array) -> jax.Array:
    """float32[M, B]: each move's value, with a blend of what is known for the unvisited."""
    visited = edges.visits > 0
    weights = jnp.where(visited, edges.prior, 0)
    mean = (weights * edges.value).sum(0) / jnp.maximum(weights.sum(0), 1e-30)
    total = edges.visits.sum(0)
    return jnp.where(visited, edges.value, (network_value + total * mean) / (1 + total))
