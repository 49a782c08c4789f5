"""Self-play in a batch of games that restart as soon as they end."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import (
    Positions,
    advance,
    legal_actions,
    mask_logits,
    observe,
    select_positions,
    start_positions,
)
from paxzero.base.settings import TrainSettings
from paxzero.search.gumbel import gumbel_search

_EXPLORATION_SHARPNESS = 0.3


class Moves(NamedTuple):
    """T moves in each of B games, with A actions.

    A move's value target is `offset + carry * (the next move's target)`.
    """

    observation: jax.Array  # [T, B, ...], before the move
    legal: jax.Array  # bool[T, B, A]
    policy: jax.Array  # float32[T, B, A], the policy target
    search_value: jax.Array  # float32[T, B]
    offset: jax.Array  # float32[T, B]
    carry: jax.Array  # float32[T, B]; 0 on the last move of a game


def play_round(
    settings: TrainSettings, env: Enviroment, agent: pax.Module, games: Positions, key: jax.Array
) -> tuple[Positions, Moves, jax.Array]:
    """Play on in `games`. Returns them, the moves, and the number of games that ended."""
    agent = agent.eval()
    new_games = start_positions(env, settings.num_games)

    def play_move(games: Positions, noise: jax.Array) -> tuple[Positions, Any]:
        legal = legal_actions(games)
        for_search, for_exploring = jnp.split(noise[:, 1:], 2, axis=1)
        result = gumbel_search(agent, games, for_search, settings)

        # Exploring samples a flattened policy: any move can come up, but blunders less often.
        flattened = _EXPLORATION_SHARPNESS * jnp.log(result.policy + 1e-6)
        explored = jnp.argmax(mask_logits(flattened + for_exploring, legal), axis=-1)
        in_opening = games.num_moves < settings.opening_moves
        rate = jnp.where(in_opening, settings.opening_exploration, settings.exploration)
        dice = jnp.exp(-jnp.exp(-noise[:, 0]))  # uniform again
        action = jnp.where(dice < rate, explored, result.action)
        after, reward, sign = advance(games, action)
        ended = ~legal_actions(after).any(-1)

        # What follows a move that the search did not choose says nothing about this position.
        trust = settings.td_lambda * (action == result.action)
        offset = (1 - trust) * result.value + trust * reward
        carry = jnp.where(ended, 0, trust * sign)
        moves = Moves(observe(games), legal, result.policy, result.value, offset, carry)
        return select_positions(ended, new_games, after), (moves, ended)

    # One draw for the whole round: each use of JAX's generator is slow to compile.
    shape = (settings.moves_per_round, settings.num_games, 1 + 2 * env.num_actions())
    games, (moves, ended) = jax.lax.scan(play_move, games, jax.random.gumbel(key, shape))
    return games, moves, ended.sum()
