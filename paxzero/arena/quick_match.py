"""A match between two networks without search, compiled whole, to measure strength in training."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.arena.openings import random_openings
from paxzero.base.game import Enviroment
from paxzero.base.networks import quickest_form
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import Positions, advance, legal_actions, start_positions
from paxzero.search.puct import puct_search
from paxzero.study.playouts import GameRunner

NUM_PAIRS = 64
_LONGEST_OPENING = 6


class MatchPlan(NamedTuple):
    """Each of P pairs of games begins with the same moves."""

    openings: np.ndarray  # int32[P, moves], filled up with -1
    opponent_is_random: np.bool_
    key: np.ndarray  # uint32[2], for the random opponent


class _Match(NamedTuple):
    games: Positions
    legal: jax.Array  # bool[G, A]; stays all false once a game is over
    side: jax.Array  # float32[G]: 1 where the agent is to move, -1 where its opponent is
    reward: jax.Array  # float32[G], the agent's total


def against_random_moves(key: np.ndarray, num_pairs: int = NUM_PAIRS) -> MatchPlan:
    """Such games differ without an opening."""
    return MatchPlan(np.full((num_pairs, _LONGEST_OPENING), -1, np.int32), np.True_, key)


def against_a_network(runner: GameRunner, key: np.ndarray) -> MatchPlan:
    """With short random openings."""
    length = min(1 + runner.max_num_steps // 12, _LONGEST_OPENING)
    lines = random_openings(runner, NUM_PAIRS, length, np.random.default_rng(key))
    plan = against_random_moves(key)._replace(opponent_is_random=np.False_)
    plan.openings[:, : lines.shape[1]] = lines
    return plan


def play_match(
    env: Enviroment, agent: pax.Module, opponent: pax.Module, plan: MatchPlan
) -> jax.Array:
    """The agent's results, float32[2, P]: 1, 0.5 or 0, moving first and then second."""
    # Side by side, so that the network is compiled only once
    both = jax.tree.map(
        lambda *pair: jnp.stack(pair), quickest_form(agent), quickest_form(opponent)
    )
    num_pairs, openings = len(plan.openings), jnp.tile(plan.openings, (2, 1))

    def play_move(match: _Match) -> _Match:
        games, legal, side, total = match
        move_number = games.num_moves[0]
        ours, theirs = jax.lax.map(lambda network: puct_search(network, games, 0).action, both)
        luck = jax.random.uniform(plan.key + move_number.astype(np.uint32), legal.shape)
        theirs = jnp.where(plan.opponent_is_random, jnp.argmax(legal * (1 + luck), -1), theirs)
        opening = openings.at[:, move_number].get(mode="fill", fill_value=-1)
        games, reward, sign = advance(
            games, jnp.select([opening >= 0, side > 0], [opening, ours], theirs)
        )
        playing = legal.any(-1)
        total += jnp.where(playing, side * reward, 0)
        return _Match(games, legal_actions(games) & playing[:, None], side * sign, total)

    games = start_positions(env, 2 * num_pairs)
    side = jnp.repeat(jnp.array([1, -1], jnp.float32), num_pairs)
    start = _Match(games, legal_actions(games), side, jnp.zeros_like(side))
    end = jax.lax.while_loop(lambda match: match.legal.any(), play_move, start)
    return (jnp.sign(end.reward).reshape(2, num_pairs) + 1) / 2
