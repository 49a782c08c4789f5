"""Self-play in a batch of games that restart as soon as they end."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from paxzero.base.game import Enviroment
from paxzero.base.pax_bridge import pax
from paxzero.base.positions import (
    Positions,
    advance,
    beginner_to_move,
    legal_actions,
    mask_logits,
    observe,
    select_positions,
    start_positions,
)
from paxzero.base.settings import TrainSettings
from paxzero.search.gumbel import gumbel_search
from paxzero.search.puct import puct_search
from paxzero.search.result import SearchResult
from paxzero.training import cell_targets


class Games(NamedTuple):
    """B games in progress."""

    positions: Positions
    reward: jax.Array  # float32[B]: so far, for the player who began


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
    cells: cell_targets.CellMoves | None = None


class Tally(NamedTuple):
    """Scalars about a round."""

    num_ended: jax.Array  # games
    first_player_wins: jax.Array
    second_player_wins: jax.Array
    num_moves: jax.Array  # in the games that ended
    largest_reward: jax.Array  # in absolute value


class _Noise(NamedTuple):
    dice: jax.Array  # [T, B], uniform
    for_search: jax.Array  # [T, B, A]
    for_exploring: jax.Array  # [T, B, A], Gumbel


def new_games(env: Enviroment, count: int) -> Games:
    """Before their first move."""
    return Games(start_positions(env, count, in_self_play=True), jnp.zeros(count, jnp.float32))


def play_round(
    settings: TrainSettings,
    env: Enviroment,
    agent: pax.Module,
    games: Games,
    key: jax.Array,
    opponent: pax.Module | None = None,
) -> tuple[Games, Moves, Tally]:
    """Play on in `games`, and return them with the moves that were made.

    An `opponent` chooses one side's moves in the first few games. The targets stay the agent's.
    """
    agent, count = agent.eval(), len(games.reward)
    restarted = start_positions(env, count, in_self_play=True)
    has_cells = cell_targets.num_cells(env, agent) > 0
    textbook = settings.method == "textbook"

    def search(network: pax.Module, positions: Positions, noise: jax.Array) -> SearchResult:
        if textbook:
            return puct_search(network, positions, settings.num_simulations, noise)
        return gumbel_search(network, positions, noise, settings)

    def play_move(before: Games, noise: _Noise) -> tuple[Games, Any]:
        positions, reward_so_far = before
        legal, beginner = legal_actions(positions), beginner_to_move(env, positions)
        result = search(agent, positions, noise.for_search)
        action = result.action
        if opponent is not None:
            few = max(round(settings.opponent_share * count), 1)
            shared = jax.tree.map(lambda leaf: leaf[:few], (positions, noise.for_search))
            its_turn = beginner[:few] == (jnp.arange(few) % 2 == 0)
            its_action = search(opponent.eval(), *shared).action
            action = action.at[:few].set(jnp.where(its_turn, its_action, action[:few]))

        # Exploring samples a flattened policy: any move can come up, but blunders less often.
        flattened = settings.exploration_sharpness * jnp.log(result.policy + 1e-6)
        explored = jnp.argmax(mask_logits(flattened + noise.for_exploring, legal), axis=-1)
        in_opening = positions.num_moves < settings.opening_moves
        rate = jnp.where(in_opening, settings.opening_exploration, settings.exploration)
        action = jnp.where(noise.dice < rate, explored, action)
        after, reward, sign = advance(positions, action)
        ended = ~legal_actions(after).any(-1)

        # What follows a move that the search did not choose says nothing about this position.
        trust = settings.td_lambda * (textbook | (action == result.action))
        offset = (1 - trust) * result.value + trust * reward
        carry = jnp.where(ended, 0, trust * sign)
        cells = cell_targets.after_move(after, ended, sign) if has_cells else None
        # The network must also learn to shun the legal moves that self-play leaves out.
        legal |= hasattr(env, "for_self_play")
        moves = Moves(observe(positions), legal, result.policy, result.value, offset, carry, cells)
        total = reward_so_far + jnp.where(beginner, reward, -reward)
        going_on = restart(Games(after, total), ended)
        return going_on, (moves, ended * after.num_moves, ended * total, reward)

    def restart(games: Games, ended: jax.Array) -> Games:
        positions = select_positions(ended, restarted, games.positions)
        return Games(positions, jnp.where(ended, 0, games.reward))

    noise = _draw_noise(settings, count, env.num_actions(), key)
    games, (moves, lengths, results, rewards) = jax.lax.scan(play_move, games, noise)
    if moves.cells is not None:
        _, (_, value, logits) = cell_targets.call_with_cells(agent, observe(games.positions))
        forecast = jnp.tanh(logits)
        certainty = settings.settled_at if settings.cell_weight else 1  # else it means nothing
        settled = cell_targets.are_settled(forecast, certainty) & (lengths[-1] == 0)
        cells = cell_targets.close_round(moves.cells, forecast, settled)
        moves = _cut_short(moves, settled, value)._replace(cells=cells)
        result = games.reward + jnp.where(beginner_to_move(env, games.positions), value, -value)
        lengths = lengths.at[-1].add(settled * games.positions.num_moves)
        results, games = results.at[-1].add(settled * result), restart(games, settled)
    counts = jnp.stack([lengths > 0, results > 0, results < 0, lengths]).sum((1, 2))
    return games, moves, Tally._make([*counts, jnp.abs(rewards).max()])


def _cut_short(moves: Moves, settled: jax.Array, value: jax.Array) -> Moves:
    """End the `settled` [B] games with the network's `value` [B] after their last move."""
    return moves._replace(
        offset=moves.offset.at[-1].add(settled * moves.carry[-1] * value),
        carry=moves.carry.at[-1].multiply(~settled),
    )


def _draw_noise(settings: TrainSettings, count: int, num_actions: int, key: jax.Array) -> _Noise:
    # One draw for the whole round: each use of JAX's generator is slow to compile.
    shape = (settings.moves_per_round, count, 1 + 2 * num_actions)
    gumbel = jax.random.gumbel(key, shape)
    for_search, for_exploring = jnp.split(gumbel[..., 1:], 2, axis=-1)
    if settings.method == "textbook":
        concentration = min(10 / num_actions, 1)  # flatter noise for fewer moves
        for_search = jax.random.gamma(~key, concentration, for_search.shape)
    return _Noise(jnp.exp(-jnp.exp(-gumbel[..., 0])), for_search, for_exploring)
