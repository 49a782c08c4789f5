"""Self-play in a batch of games that restart as soon as they end."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend import hashing
from paxzero.backend.pax_bridge import pax
from paxzero.base.settings import TrainSettings
from paxzero.game.compiled_game import Enviroment, game_type, has_hook, num_outcomes
from paxzero.game.networks import Context, call_network, quickest_form
from paxzero.game.positions import (
    Positions,
    Transition,
    actions_to_show,
    advance,
    beginner_to_move,
    context_for,
    draw_outcomes,
    is_chance,
    legal_actions,
    like_values,
    mask_logits,
    observe,
    seats,
    select_positions,
    start_positions,
)
from paxzero.search.gumbel import GumbelSettings, gumbel_search
from paxzero.search.puct import puct_search
from paxzero.search.result import SearchResult
from paxzero.training import branching, cell_targets, hindsight, policies, sparring, wandering
from paxzero.training.game_lines import GameLines, no_lines

_GAMES_FOR_ONE_WITHOUT_EXPLORATION = 16


class Games(NamedTuple):
    """B games in progress."""

    positions: Positions
    reward: jax.Array  # float32[B]: so far, for the player who began; [B, P] for three or more
    lines: GameLines
    fork: branching.Fork | None = None  # unless every game begins at the start
    novices: sparring.Sparring | None = None  # with --sparring


class Moves(NamedTuple):
    """T moves in each of B games, with A actions.

    A move's value target is `offset + carry * (the next move's target)`. For three or more players,
    `search_value` and `offset` have a last axis with a number for each.
    """

    observation: jax.Array  # [T, B, ...], before the move
    legal: jax.Array  # bool[T, B, A]
    policy: policies.Stored  # the policy target, float32[T, B, A] unless there are many actions
    search_value: jax.Array  # float32[T, B]
    offset: jax.Array  # float32[T, B]
    carry: jax.Array  # float32[T, B]; 0 on the last move of a game
    surprise: jax.Array  # float32[T, B]: the search's, which makes a move likelier to be learned
    cells: cell_targets.CellMoves | None = None
    context: Context | None = None  # leaves [T, B, ...], without its legal moves
    is_chance: jax.Array | None = None  # bool[T, B], in a game that has chance
    seat: jax.Array | None = None  # int8[T, B], for three or more players
    foreseen: jax.Array | None = None  # like `search_value`: what chance was taken to bring here
    by_novice: jax.Array | None = None  # bool[T, B], with --sparring


class Tally(NamedTuple):
    """Scalars about a round."""

    num_ended: jax.Array  # games
    first_player_wins: jax.Array
    second_player_wins: jax.Array
    later_players_wins: jax.Array
    num_moves: jax.Array  # in the games that ended
    total: jax.Array  # of their first players' results
    squared_total: jax.Array
    largest_reward: jax.Array  # in absolute value


class _Outcomes(NamedTuple):
    length: jax.Array  # [T, B]: of the game that the move ended, else 0
    result: jax.Array  # of that game, for the player who began
    reward: jax.Array  # of the move


class _Noise(NamedTuple):
    dice: jax.Array  # [T, B], uniform
    for_search: jax.Array  # [T, B, A]
    for_exploring: jax.Array  # [T, B, A], Gumbel
    for_forks: jax.Array  # [T, B], uniform
    for_novices: jax.Array  # [T, B], uniform
    branches: jax.Array  # bool[T, B]: if the game ends here, is the next to begin at its fork?


def new_games(
    env: Enviroment, count: int, with_forks: bool = False, with_novices: bool = False
) -> Games:
    """Before their first move."""
    reward = jnp.zeros((count, *game_type(env).value_shape), jnp.float32)
    start = start_positions(env, count, in_self_play=True)
    fork = branching.no_fork(start, reward) if with_forks else None
    novices = sparring.no_sparring_yet(start) if with_novices else None
    return Games(start, reward, no_lines(env, count), fork, novices)


def never_explore(count: int) -> np.ndarray:
    """bool[count]: a few games follow the search, and so reach what only good play reaches."""
    period = _GAMES_FOR_ONE_WITHOUT_EXPLORATION
    return np.arange(count) % period == period // 2 - 1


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
    agent, count = quickest_form(agent), len(games.reward)
    start, is_for_two = (
        start_positions(env, count, in_self_play=True),
        game_type(env).num_players == 2,
    )
    uses_hindsight = (
        settings.hindsight and settings.method == "gumbel" and game_type(env).is_classic
    )
    if opponent is not None:  # whose games do not wander
        share = min(settings.wandering, 1 - settings.opponent_share)
        settings = settings.model_copy(update={"wandering": share})

    def play_move(before: Games, noise: _Noise) -> tuple[Games, Any]:
        positions, beginner = before.positions, beginner_to_move(env, before.positions)
        result = _search(settings, agent, positions, noise.for_search)
        action = result.action
        if opponent is not None:
            action = _with_opponent_s_moves(settings, opponent, positions, noise, beginner, action)
        action = _with_exploration(settings, before, result, noise, action)
        action = wandering.with_random_moves(
            settings.wandering, positions, result, noise.for_exploring, action
        )
        if novices := before.novices:  # the agent does not explore against a novice
            action = jnp.where(novices.novice == sparring.NOBODY, action, result.action)
            action = sparring.with_novices_moves(novices, positions, noise.for_exploring, action)
        move = draw_outcomes(positions, noise.for_exploring, action)
        step, lines = advance(positions, move), before.lines.with_move(positions.num_moves, move)
        ended = ~legal_actions(step.positions).any(-1)
        moves = _record_move(settings, env, agent, before, result, action, step, ended)
        total = before.reward + jnp.where(
            beginner if is_for_two else True, step.reward, -step.reward
        )
        result_if_ended = like_values(ended, total) * total
        outcomes = _Outcomes(ended * step.positions.num_moves, result_if_ended, step.reward)
        fork = before.fork and branching.consider(
            env, agent, before.fork, positions, before.reward, result.value, noise.for_forks
        )
        after = _restart(Games(step.positions, total, lines, fork, novices), ended, start, noise)
        played = hindsight.note(result, action, step, ended) if uses_hindsight else None
        return after, (moves, outcomes, played)

    noise = _draw_noise(settings, count, env.num_actions() + num_outcomes(env), key)
    games, (moves, outcomes, played) = jax.lax.scan(play_move, games, noise)
    if played is not None:
        scale = settings.hindsight * settings.value_scale
        policy = hindsight.corrected(moves.policy, played, moves.search_value, scale)
        moves = moves._replace(policy=policy)
    if moves.cells is not None:
        moves, outcomes, settled = _leave_settled_games(
            settings, env, agent, games, moves, outcomes
        )
        games = _restart(games, settled, start, jax.tree.map(lambda rows: rows[-1], noise))
    return games, moves, _tally(outcomes)


def _tally(outcomes: _Outcomes) -> Tally:
    lengths, results, rewards = outcomes
    if results.ndim == lengths.ndim:
        results = jnp.stack([results, -results, -jnp.abs(results)], -1)
    is_best = results == results.max(-1, keepdims=True)
    wins = is_best & (is_best.sum(-1, keepdims=True) == 1)
    first = results[..., 0]
    counts = [lengths > 0, wins[..., 0], wins[..., 1], wins[..., 2:].any(-1), lengths]
    sums = jnp.stack([*counts, first, first**2], dtype=jnp.float32).sum((1, 2))
    return Tally._make([*sums, jnp.abs(rewards).max()])


def _search(
    settings: TrainSettings, agent: pax.Module, positions: Positions, noise: jax.Array
) -> SearchResult:
    if settings.method == "textbook":
        return puct_search(agent, positions, settings.num_simulations, noise)
    chosen = GumbelSettings(**settings.model_dump(include=set(GumbelSettings._fields)))
    value_scale = chosen.value_scale * game_type(positions.env).stretch
    return gumbel_search(agent, positions, noise, chosen._replace(value_scale=value_scale))


def _with_opponent_s_moves(
    settings: TrainSettings,
    opponent: pax.Module,
    positions: Positions,
    noise: _Noise,
    beginner: jax.Array,
    action: jax.Array,
) -> jax.Array:
    """In the first few games the opponent has one side, the first and the second by turns."""
    few = max(round(settings.opponent_share * len(action)), 1)
    shared = jax.tree.map(lambda leaf: leaf[:few], (positions, noise.for_search))
    its_turn = beginner[:few] == (jnp.arange(few) % 2 == 0)
    its_action = _search(settings, quickest_form(opponent), *shared).action
    return action.at[:few].set(jnp.where(its_turn, its_action, action[:few]))


def _with_exploration(
    settings: TrainSettings, games: Games, result: SearchResult, noise: _Noise, action: jax.Array
) -> jax.Array:
    """Some moves are drawn from a flattened policy: any can come up, but blunders less often."""
    positions, allowed = games.positions, legal_actions(games.positions)
    flattened = settings.exploration_sharpness * jnp.log(result.policy + 1e-6)
    cut = jnp.arange(len(action)) % max(settings.opening_moves, 1) * settings.varied_openings
    in_opening = positions.num_moves < settings.opening_moves - cut
    rate = jnp.where(in_opening, settings.opening_exploration, settings.exploration)
    rate *= ~never_explore(len(action))
    if games.fork:  # a branch begins with a move that the search did not choose
        is_chosen = jnp.arange(allowed.shape[1]) == result.action[:, None]
        allowed &= ~(games.fork.is_here[:, None] & is_chosen)
        rate = jnp.where(games.fork.is_here, 1, rate)
    scores = mask_logits(flattened + noise.for_exploring, allowed)
    return jnp.where(noise.dice < rate, jnp.argmax(scores, axis=-1), action)


def _record_move(
    settings: TrainSettings,
    env: Enviroment,
    agent: pax.Module,
    games: Games,
    result: SearchResult,
    action: jax.Array,
    step: Transition,
    ended: jax.Array,
) -> Moves:
    """What is learned from one move in each game, so without the axis T."""
    # What follows a move that the search did not choose says nothing about this position.
    # The textbook learns from it all the same, unless it began a branch or the game wanders.
    wanders = wandering.wanderers(settings.wandering, len(action))
    begins_a_branch = games.fork.is_here if games.fork else False
    trusts_any_move = settings.method == "textbook" and ~(wanders | begins_a_branch)
    before = games.positions
    by_novice = games.novices and games.novices.is_its_turn(before)
    if by_novice is not None:  # `replay.store` keeps what follows only if it beats the search
        trusts_any_move |= by_novice
    trust = settings.td_lambda * (trusts_any_move | (action == result.action))
    game, has_cells = game_type(env), cell_targets.num_cells(env, agent) > 0
    value, legal = result.by_player if game.value_shape else result.value, legal_actions(before)
    offset = like_values(1 - trust, value) * value + like_values(trust, value) * step.reward
    by_chance = is_chance(before, legal) if game.has_chance else None
    if by_chance is not None:
        # At chance nodes, use the search's mean over outcomes. `replay.store` adds a correction.
        trust = jnp.where(by_chance, settings.td_lambda, trust)
        offset = jnp.where(like_values(by_chance, value), value, offset)
    # Small differences in score drown in the noise of a mean over only some of the outcomes.
    is_noisy = game.is_scored and num_outcomes(env) > settings.num_simulations
    return Moves(
        observation=observe(before),
        # The network must also learn to shun the legal moves that self-play leaves out.
        legal=actions_to_show(before, legal) | has_hook(env, "for_self_play"),
        policy=policies.pack(result.policy[:, : env.num_actions()]),
        search_value=value,
        offset=offset,
        carry=jnp.where(ended, 0, trust * step.sign),
        surprise=result.surprise,
        cells=cell_targets.after_move(agent, before, step, ended) if has_cells else None,
        context=context_for(agent, before, legal=None),
        is_chance=by_chance,
        seat=seats(before) if game.value_shape else None,
        foreseen=(value if is_noisy else result.network_value) if game.has_chance else None,
        by_novice=by_novice,
    )


def _restart(games: Games, ended: jax.Array, start: Positions, noise: _Noise) -> Games:
    fork, novices, branches = games.fork, games.novices, noise.branches
    first_reward = jnp.zeros_like(games.reward)
    if novices:
        lead = jnp.where(seats(start) == 0, games.reward, -games.reward)
        novices = novices.after_games(ended, lead, noise.for_novices)
        branches &= novices.novice == sparring.NOBODY  # a novice may lay its trap early
    if fork:
        fork = branching.after_games(fork, ended, branches)
        start = select_positions(fork.is_here, fork.positions, start)
        first_reward = like_values(fork.is_here, fork.reward) * fork.reward
    reward = jnp.where(like_values(ended, games.reward), first_reward, games.reward)
    return Games(
        select_positions(ended, start, games.positions), reward, games.lines, fork, novices
    )


def _leave_settled_games(
    settings: TrainSettings,
    env: Enviroment,
    agent: pax.Module,
    games: Games,
    moves: Moves,
    outcomes: _Outcomes,
) -> tuple[Moves, _Outcomes, jax.Array]:
    """Close the round's cell targets. Games whose cells seem certain, bool[B], count as ended."""
    positions, (lengths, results, rewards) = games.positions, outcomes
    context = context_for(agent, positions, legal_actions(positions))
    _, (_, value, logits) = call_network(agent, observe(positions), context, with_cells=True)
    forecast = jnp.tanh(logits)
    certainty = settings.settled_at if settings.cell_weight else 1  # else it means nothing
    settled = cell_targets.are_settled(forecast, certainty) & (lengths[-1] == 0)
    assert moves.cells is not None
    cells = cell_targets.close_round(moves.cells, forecast, settled)
    result = games.reward + jnp.where(beginner_to_move(env, positions), value, -value)
    lengths = lengths.at[-1].add(settled * positions.num_moves)
    outcomes = _Outcomes(lengths, results.at[-1].add(settled * result), rewards)
    return _cut_short(moves, settled, value)._replace(cells=cells), outcomes, settled


def _cut_short(moves: Moves, settled: jax.Array, value: jax.Array) -> Moves:
    """End the `settled` [B] games with the network's `value` [B] after their last move."""
    return moves._replace(
        offset=moves.offset.at[-1].add(settled * moves.carry[-1] * value),
        carry=moves.carry.at[-1].multiply(~settled),
    )


def _draw_noise(settings: TrainSettings, count: int, num_actions: int, key: jax.Array) -> _Noise:
    seeds = hashing.bits_for_each(hashing.bits_from_key(key, count), 3 * settings.moves_per_round)
    dice, *seeds_of_moves = jnp.split(seeds.T, 3)
    for_search, for_exploring = (
        hashing.gumbel(hashing.bits_for_each(each, num_actions)) for each in seeds_of_moves
    )
    if settings.method == "textbook":
        concentration = min(10 / num_actions, 1)  # flatter noise for fewer moves
        for_search = jax.random.gamma(~key, concentration, for_search.shape)
    uniform = hashing.uniform(hashing.bits_for_each(dice, 3))
    for_forks, luck, for_novices = jnp.moveaxis(uniform, -1, 0)
    branches = luck < settings.branching
    return _Noise(
        hashing.uniform(dice), for_search, for_exploring, for_forks, for_novices, branches
    )
