"""PUCT at the root too: without noise for play and analysis, and with it as in AlphaZero."""

import jax
import jax.numpy as jnp

from paxzero.backend.pax_bridge import pax
from paxzero.game.evaluation import Judge
from paxzero.game.game_type import GameType
from paxzero.game.move_lists import list_moves
from paxzero.game.positions import MASKED, Positions, mask_logits, risky_actions
from paxzero.search import bounds, slots
from paxzero.search.layout import Root, Tree
from paxzero.search.node import (
    FOR_PLAY,
    PLAIN,
    Edges,
    Summary,
    best_of,
    next_action,
    pick,
    priors,
    summarise,
)
from paxzero.search.result import Choice, SearchResult, search_result
from paxzero.search.tree import grow_trees

_NOISE_SHARE = 0.25
_DOUBT = 0.5  # how far off a value from one visit is taken to be

Noise = jax.Array | None  # float32[M, B]


def puct_search(
    agent: pax.Module, positions: Positions, num_simulations: int, noise: jax.Array | None = None
) -> SearchResult:
    """Choose each position's best move, by the search's values and proofs.

    With no simulations this is the network's own choice. The agent is in evaluation mode.
    Entry i of the result is move i, unless there is gamma-distributed `noise` [B, M], whose width
    is then the length of the lists of moves. It becomes Dirichlet noise at the root. That search is
    AlphaZero's own, and so is a `Judge`'s: both play the most visited move.
    """
    length = dirichlet = None
    if noise is not None:
        legal = list_moves(positions, length := noise.shape[1]).is_legal
        dirichlet = priors(mask_logits(jnp.log(noise + 1e-30), legal), legal).T

    def rank(logits: jax.Array, prior: jax.Array) -> jax.Array:
        return logits if dirichlet is None else _with_noise(prior, dirichlet.T)

    style = FOR_PLAY if noise is None and not isinstance(agent, Judge) else PLAIN
    tree, _ = grow_trees(
        agent, positions, num_simulations, choose_by_puct, dirichlet, rank, style, length
    )
    risky = risky_actions(positions) if noise is None else None
    return conclude(tree, num_simulations, risky, dirichlet)


def choose_by_puct(root: Root, _simulation: jax.Array, dirichlet: Noise) -> tuple[jax.Array, Noise]:
    """The root's next move."""
    return next_action(*_look_at(root, dirichlet)), dirichlet


def _look_at(root: Root, dirichlet: Noise) -> tuple[Edges, Summary]:
    edges = root.edges
    if dirichlet is not None:
        noise = slots.in_slots(dirichlet, root.entries)
        edges = edges._replace(prior=_with_noise(edges.prior, noise))
    return edges, summarise(edges, root.network_value, root.style.greed)


def _with_noise(prior: jax.Array, dirichlet: jax.Array) -> jax.Array:
    return (1 - _NOISE_SHARE) * prior + _NOISE_SHARE * dirichlet


def conclude(
    tree: Tree, num_simulations: jax.Array | int, risky: jax.Array | None, dirichlet: Noise = None
) -> SearchResult:
    """What the simulations so far have found. Every move outside self-play is chosen here.

    The bool[B, A] `risky` moves come last, unless they have been tried.
    """
    grown = tree.whole_root
    (edges, root), legal = _look_at(grown, dirichlet), grown.logits.T != MASKED
    # The network's policy breaks ties between visit counts, and is all there is before any visit.
    weights = merit = edges.visits + priors(grown.logits.T, legal).T + 1e-30
    if doubt := grown.style.doubt:
        at_least = edges.value - doubt * jax.lax.rsqrt(edges.visits)
        merit = jnp.where(edges.visits > 0, 3 + at_least + 1e-4 * edges.prior, weights)
    if risky is not None:
        merit = jnp.where(risky.T & (edges.visits == 0), 1e-31, merit)
    playable = _playable(edges, root, merit, grown.game)
    # The move is legal even if the network overflows.
    action = best_of(jnp.nan_to_num(jnp.where(playable, merit, 0)), legal.T)
    is_chosen = jnp.arange(len(weights))[:, None] == action
    weights = jnp.where(playable, weights, 0)
    is_behind = (edges.visits > 0) & (weights < weights.max(0))
    weights = jnp.where(is_chosen & is_behind, weights.max(0) + 1, weights)
    policy = weights / weights.sum(0)
    # Simulations left over once the root is solved count for the move that solves it.
    spare = num_simulations - edges.visits.sum(0)
    visits = edges.visits + spare * is_chosen
    decided = ~bounds.may_exceed(root.upper, root.lower)
    value = jnp.where(decided, bounds.undiscounted(root.value), root.value)
    visits = jnp.where(legal.T, visits, 0)
    choice = Choice(action, policy, visits, edges.value, root._replace(value=value))
    return search_result(tree.root, grown, choice, follows_policy=False)


def _playable(edges: Edges, root: Summary, merit: jax.Array, game: GameType) -> jax.Array:
    """bool[A, B]: the moves among which `merit` decides.

    A proven move, such as a sure draw, gets no more visits, so its merit says little. It is
    played unless the favourite among the rest looks better by more than its value's error.
    """
    contenders = bounds.contenders(edges.lower, edges.upper)
    proven = contenders & (edges.lower == root.lower)
    unproven = contenders & bounds.may_exceed(edges.upper, root.lower)
    favourite = best_of(merit, unproven)
    at_least = pick(edges.value - _DOUBT * jax.lax.rsqrt(edges.visits), favourite)
    worst = game.lowest / game.scale if game.value_shape and not game.is_scored else -1
    settle = bounds.may_exceed(root.lower, jnp.float32(worst)) & (at_least <= root.lower)
    return jnp.where(unproven.any(0), jnp.where(settle, proven, unproven), contenders)
