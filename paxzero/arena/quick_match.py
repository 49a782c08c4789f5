"""A quick match between two networks without search, as a measure of strength in training."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.base.game import Enviroment
from paxzero.base.networks import quickest_form
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import Positions, advance, legal_actions, predict, start_positions


class _Match(NamedTuple):
    games: Positions
    legal: jax.Array  # bool[G, A]; stays all false once a game is over
    side: jax.Array  # float32[G]: 1 where the agent is to move, -1 where its opponent is
    reward: jax.Array  # float32[G], the agent's total


def play_match(
    env: Enviroment,
    agent: pax.Module,
    opponent: pax.Module,
    opponent_is_random: jax.Array | np.bool_,
    key: jax.Array | np.ndarray,
    num_pairs: int = 64,
) -> jax.Array:
    """The agent's results, float32[2, num_pairs]: 1, 0.5 or 0, moving first and then second.

    Against a network, each pair of games shares a short random opening, or all would be alike.
    """
    # Side by side, so that the network is compiled only once
    both = jax.tree.map(
        lambda *pair: jnp.stack(pair), quickest_form(agent), quickest_form(opponent)
    )
    opening_moves = jnp.where(opponent_is_random, 0, min(1 + env.max_num_steps() // 12, 6))

    def play_move(match: _Match) -> _Match:
        games, legal, side, total = match
        move_number = games.num_moves[0]
        luck = jax.random.uniform(key + move_number.astype(key.dtype), (num_pairs, legal.shape[1]))
        at_random = (move_number < opening_moves) | (opponent_is_random & (side < 0))
        ours, theirs = jax.lax.map(lambda network: predict(network, games, legal)[0], both)
        logits = jnp.where(side[:, None] > 0, ours, theirs)
        preference = jnp.where(at_random[:, None], jnp.tile(luck, (2, 1)), logits)
        games, reward, sign = advance(games, jnp.argmax(jnp.where(legal, preference, -jnp.inf), -1))
        playing = legal.any(-1)
        total += jnp.where(playing, side * reward, 0)
        return _Match(games, legal_actions(games) & playing[:, None], side * sign, total)

    games = start_positions(env, 2 * num_pairs)
    side = jnp.repeat(jnp.array([1, -1], jnp.float32), num_pairs)
    start = _Match(games, legal_actions(games), side, jnp.zeros_like(side))
    end = jax.lax.while_loop(lambda match: match.legal.any(), play_move, start)
    return (jnp.sign(end.reward).reshape(2, num_pairs) + 1) / 2
