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
from paxzero.search.puct import puct_search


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


class Tally(NamedTuple):
    """Scalars about a round."""

    num_ended: jax.Array  # games
    largest_reward: jax.Array  # in absolute value


class _Noise(NamedTuple):
    dice: jax.Array  # [T, B], uniform
    for_search: jax.Array  # [T, B, A]
    for_exploring: jax.Array  # [T, B, A], Gumbel


def play_round(
    settings: TrainSettings, env: Enviroment, agent: pax.Module, games: Positions, key: jax.Array
) -> tuple[Positions, Moves, Tally]:
    """Play on in `games`, and return them with the moves that were made."""
    agent = agent.eval()
    new_games = start_positions(env, settings.num_games)
    textbook = settings.method == "textbook"

    def play_move(games: Positions, noise: _Noise) -> tuple[Positions, Any]:
        legal = legal_actions(games)
        if textbook:
            result = puct_search(agent, games, settings.num_simulations, noise.for_search)
        else:
            result = gumbel_search(agent, games, noise.for_search, settings)

        # Exploring samples a flattened policy: any move can come up, but blunders less often.
        flattened = settings.exploration_sharpness * jnp.log(result.policy + 1e-6)
        explored = jnp.argmax(mask_logits(flattened + noise.for_exploring, legal), axis=-1)
        in_opening = games.num_moves < settings.opening_moves
        rate = jnp.where(in_opening, settings.opening_exploration, settings.exploration)
        action = jnp.where(noise.dice < rate, explored, result.action)
        after, reward, sign = advance(games, action)
        ended = ~legal_actions(after).any(-1)

        # What follows a move that the search did not choose says nothing about this position.
        trust = settings.td_lambda * (textbook | (action == result.action))
        offset = (1 - trust) * result.value + trust * reward
        carry = jnp.where(ended, 0, trust * sign)
        moves = Moves(observe(games), legal, result.policy, result.value, offset, carry)
        return select_positions(ended, new_games, after), (moves, ended, reward)

    noise = _draw_noise(settings, env.num_actions(), key)
    games, (moves, ended, rewards) = jax.lax.scan(play_move, games, noise)
    return games, moves, Tally(ended.sum(), jnp.abs(rewards).max())


def _draw_noise(settings: TrainSettings, num_actions: int, key: jax.Array) -> _Noise:
    # One draw for the whole round: each use of JAX's generator is slow to compile.
    shape = (settings.moves_per_round, settings.num_games, 1 + 2 * num_actions)
    gumbel = jax.random.gumbel(key, shape)
    for_search, for_exploring = jnp.split(gumbel[..., 1:], 2, axis=-1)
    if settings.method == "textbook":
        concentration = min(10 / num_actions, 1)  # flatter noise for fewer moves
        for_search = jax.random.gamma(~key, concentration, for_search.shape)
    return _Noise(jnp.exp(-jnp.exp(-gumbel[..., 0])), for_search, for_exploring)
