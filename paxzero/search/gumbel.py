"""The search for self-play: Gumbel sampling and sequential halving at the root.

It follows "Policy improvement by planning with Gumbel" (Danihelka et al., 2022), which
improves on the network's policy with only a handful of simulations.
"""

import math

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.pax_bridge import pax
from paxzero.base.positions import Positions, legal_actions, mask_logits, predict
from paxzero.base.settings import TrainSettings
from paxzero.search import bounds
from paxzero.search.node import Edges, best_of, pick
from paxzero.search.result import SearchResult
from paxzero.search.tree import Tree, new_tree, simulate

_VISITS_TO_DOUBLE_SCALE = 50  # the paper's c_visit


def gumbel_search(
    agent: pax.Module,
    positions: Positions,
    noise: jax.Array,
    settings: TrainSettings,
) -> SearchResult:
    """Search with float32[B, A] Gumbel `noise`. The agent is in evaluation mode.

    The policy is softmax(prior_weight * logits + scale * completed values) over the moves that
    no proof rules out, and the value is that policy's expectation.
    """
    num_simulations = settings.num_simulations
    legal = legal_actions(positions)
    logits, network_value = predict(agent, positions, legal)
    tree = new_tree(positions, legal, logits, network_value, num_simulations + 1)
    legal, logits, noise = legal.T, logits.T, noise.T
    num_actions = len(legal)
    most = min(settings.num_considered_actions, num_actions)
    schedules = np.stack([halving_schedule(count, num_simulations) for count in range(most + 1)])
    schedule_row = jnp.minimum(legal.sum(0), most)

    def improve(tree: Tree) -> tuple[jax.Array, jax.Array]:
        values = _completed_values(tree.root, network_value)
        scale = settings.value_scale * (1 + tree.root.visits.max(0) / _VISITS_TO_DOUBLE_SCALE)
        return settings.prior_weight * logits + scale * values, values

    def run_one(index: jax.Array, carry: tuple[Tree, jax.Array]) -> tuple[Tree, jax.Array]:
        tree, turns = carry  # turns: int32[A, B], how often the schedule picked each move
        due = legal & (turns == jnp.asarray(schedules)[schedule_row, index])
        action = best_of(improve(tree)[0] + noise, due)
        turns += jnp.arange(num_actions)[:, None] == action
        # A move that is settled gives its turn to one that can still matter.
        worthwhile = bounds.may_exceed(pick(tree.root.upper, action), tree.root.lower.max(0))
        action = jnp.where(worthwhile, action, tree.root_choice)
        return simulate(agent, tree, index, action), turns

    no_turns = jnp.zeros(legal.shape, jnp.int32)
    tree, turns = jax.lax.fori_loop(0, num_simulations, run_one, (tree, no_turns))

    edges = tree.root
    lower, upper = edges.lower.max(0), edges.upper.max(0)
    improved, values = improve(tree)
    contenders = bounds.contenders(edges.lower, edges.upper)
    policy = jax.nn.softmax(mask_logits(improved, contenders), axis=0)
    finalists = contenders & (turns == jnp.where(contenders, turns, 0).max(0))
    value = jnp.clip((policy * values).sum(0), lower, upper)
    return SearchResult(
        action=best_of(improved + noise, finalists),
        policy=policy.T,
        value=jnp.where(legal.any(0), value, 0),
        visits=edges.visits.astype(jnp.int32).T,
        lower=lower,
        upper=upper,
    )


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
    """float32[A, B]: each move's value, with a blend of what is known for the unvisited."""
    visited = edges.visits > 0
    weights = jnp.where(visited, edges.prior + 1e-30, 0)
    mean = (weights * edges.value).sum(0) / jnp.maximum(weights.sum(0), 1e-30)
    total = edges.visits.sum(0)
    return jnp.where(visited, edges.value, (network_value + total * mean) / (1 + total))
