"""What is learned from a move of self-play: the search's policy, and a λ-return as its value.

With the reward r, the search's values v, and G' the target of the next move, the target is

    G = (1 - λ) v + λ (r + G')      where a player moves,
    G = v + λ (G' - b')             where chance moves.

At a chance node, v is already the mean over the outcomes, and b' is the value that it expected for
the outcome that came. So only what is found out later counts, and the luck of the draw cancels.
Values are [..., P], with one for each seat.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment, game_type, num_outcomes
from paxzero.game.evaluation import context_for, may_show_legal_moves
from paxzero.game.move_lists import MoveList
from paxzero.game.networks import Context
from paxzero.game.positions import Positions, Transition, for_player, observe
from paxzero.search.result import SearchResult
from paxzero.training import cell_targets


class Played(NamedTuple):
    """One move in each of B games."""

    before: Positions
    moves: MoveList
    result: SearchResult
    entry: jax.Array  # int32[B]: the one of `moves` that the player took
    step: Transition
    ended: jax.Array  # bool[B]
    by_novice: jax.Array  # bool[B]


class Moves(NamedTuple):
    """T moves in each of B games, whose lists have K actions.

    A move's value target is `offset + carry * (the next move's target)`, but for the term b'.
    """

    observation: jax.Array  # [T, B, ...], before the move
    context: Context  # leaves [T, B, ...], without its legal moves
    legal: jax.Array  # bool[T, B, K]
    policy: jax.Array  # float32[T, B, K]
    search_value: jax.Array  # float32[T, B, P]
    offset: jax.Array  # float32[T, B, P]
    carry: jax.Array  # float32[T, B]; 0 on the last move of a game
    value_before_roll: jax.Array  # float32[T, B, P]: b, for a position that chance has led to
    surprise: jax.Array  # float32[T, B]: the search's, which makes a move likelier to be learned
    by_novice: jax.Array  # bool[T, B]
    cells: cell_targets.CellMoves | None  # None unless the network forecasts the cells


def record(
    settings: TrainSettings,
    env: Enviroment,
    agent: pax.Module,
    played: Played,
    begins_a_branch: jax.Array,
) -> Moves:
    """For one move in each game, so without the axis T."""
    before, moves, result, entry, step, ended, by_novice = played
    # What follows a move that the search did not choose says nothing about this position, so λ is
    # 0 there. AlphaZero's own method learns from it all the same.
    looks_ahead = (entry == result.action) | moves.is_chance | by_novice
    looks_ahead |= (settings.method == "textbook") & ~begins_a_branch
    weight = (settings.td_lambda * looks_ahead)[:, None]
    of_a_choice = (1 - weight) * result.values + weight * step.rewards
    # Small differences in score drown in the noise of a mean over only some of the outcomes.
    is_noisy = game_type(env).is_scored and num_outcomes(env) > settings.num_simulations
    return known_position(agent, before, moves, result.policy, result.values)._replace(
        offset=jnp.where(moves.is_chance[:, None], result.values, of_a_choice),
        carry=jnp.where(ended, 0, weight[:, 0]),
        value_before_roll=result.values if is_noisy else result.network_values,
        surprise=result.surprise,
        by_novice=by_novice,
        cells=cell_targets.after_move(env, agent, before, step.positions, ended),
    )


def known_position(
    agent: pax.Module, positions: Positions, moves: MoveList, policy: jax.Array, values: jax.Array
) -> Moves:
    """B positions with this `policy` [B, K + O] and these `values` as their final targets."""
    context, nothing = context_for(agent, positions, moves), jnp.zeros(len(values))
    number = np.min_scalar_type(-positions.env.num_actions())
    actions = None if context.actions is None else context.actions.astype(number)
    return Moves(
        observation=observe(positions),
        context=context._replace(legal=None, actions=actions),
        # The network must also learn to shun the legal moves that self-play leaves out.
        legal=moves.shown | (not may_show_legal_moves(positions.env)),
        policy=policy[:, : moves.num_actions],
        search_value=values,
        offset=values,
        carry=nothing,
        value_before_roll=values,
        surprise=nothing,
        by_novice=nothing > 0,
        cells=None,
    )


def cut_short(moves: Moves, is_left: jax.Array, values: jax.Array) -> Moves:
    """End the games in bool[B] `is_left` with the network's `values` after their last move."""
    return moves._replace(
        offset=moves.offset.at[-1].add((is_left * moves.carry[-1])[:, None] * values),
        carry=moves.carry.at[-1].multiply(~is_left),
    )


def value_targets(moves: Moves) -> jax.Array:
    """float32[T, B, P]. A game that goes on takes the search's value for its newest move, for now.

    A novice's blunder says nothing of its position, but its success shows what the search missed.
    So its move's return counts only if it beats the search's value.
    """
    carry = moves.carry[..., None]
    expected = moves.context.is_chance[..., None] * jnp.roll(moves.value_before_roll, -1, 0)
    offset = moves.offset - carry * expected
    offset = offset.at[-1].set(jnp.where(carry[-1] == 0, offset[-1], moves.search_value[-1]))

    def step_back(later: jax.Array, move: tuple[jax.Array, ...]) -> tuple[jax.Array, jax.Array]:
        offset, carry, searched, by_novice, seat = move
        target = offset + carry * later
        is_a_blunder = by_novice & (for_player(target - searched, seat) < 0)
        target = jnp.where(is_a_blunder[:, None], searched, target)
        return target, target

    rows = offset, carry, moves.search_value, moves.by_novice, moves.context.seat
    return jax.lax.scan(step_back, jnp.zeros_like(offset[0]), rows, reverse=True)[1]
