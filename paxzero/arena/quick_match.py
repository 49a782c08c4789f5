"""A match between two networks without search, compiled whole, to measure strength in training."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.arena.openings import needs_openings, random_openings
from paxzero.backend.pax_bridge import pax
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.networks import quickest_form
from paxzero.game.positions import (
    Positions,
    advance,
    draw_outcomes,
    for_player,
    legal_actions,
    seats,
    start_positions,
)
from paxzero.search.puct import puct_search
from paxzero.study.playouts import GameRunner

_FEWEST_PAIRS, _MOST_PAIRS = 16, 64
_LONGEST_OPENING = 6


class MatchPlan(NamedTuple):
    """Each of P pairs of games begins with the same moves."""

    openings: np.ndarray  # int32[P, moves], without the forced ones, and filled up with -1
    opponent_is_random: np.bool_
    key: np.ndarray  # uint32[2], for the random opponent and for chance


class _Match(NamedTuple):
    games: Positions
    legal: jax.Array  # bool[G, A + O]; stays all false once a game is over
    totals: jax.Array  # float32[G, players]
    num_choices: jax.Array  # int32[G]: the moves so far that were not forced


def pairs_for(num_games: int) -> int:
    """As many games as self-play has in progress, which are few where the rules are slow."""
    return min(max(num_games // 2, _FEWEST_PAIRS), _MOST_PAIRS)


def against_random_moves(key: np.ndarray, num_pairs: int = _MOST_PAIRS) -> MatchPlan:
    """Such games differ without an opening."""
    return MatchPlan(np.full((num_pairs, _LONGEST_OPENING), -1, np.int32), np.True_, key)


def against_a_network(
    runner: GameRunner, key: np.ndarray, num_pairs: int = _MOST_PAIRS
) -> MatchPlan:
    """With short random openings."""
    length = min(1 + runner.max_num_steps // 12, _LONGEST_OPENING) * needs_openings(runner.game)
    openings = random_openings(runner, num_pairs, length, np.random.default_rng(key))
    plan = against_random_moves(key, num_pairs)._replace(opponent_is_random=np.False_)
    for row, line, is_choice in zip(plan.openings, *openings, strict=True):
        row[: is_choice.sum()] = line[is_choice]
    return plan


def play_match(
    env: Enviroment, agent: pax.Module, opponent: pax.Module, plan: MatchPlan
) -> jax.Array:
    """The agent's results, float32[2, P]: 1, 0.5 or 0, moving first and then second.

    With more players, the agent takes each seat in turn, and gets the share of the others that it
    beats. With one, each plays a game with the same dice, and the higher score wins.
    """
    # Side by side, so that the network is compiled only once
    both = jax.tree.map(
        lambda *pair: jnp.stack(pair), quickest_form(agent), quickest_form(opponent)
    )
    num_pairs, openings = len(plan.openings), jnp.tile(plan.openings, (2, 1))

    games, players = start_positions(env, 2 * num_pairs), np.arange(game_type(env).num_players)
    row = np.arange(2 * num_pairs)
    # In a game for one, seat 1 is nobody's.
    place = row % len(players) if len(players) > 2 else row // num_pairs
    our_seat = (seats(games) + place) % max(len(players), 2)

    def play_move(match: _Match) -> _Match:
        games, legal, totals, num_choices = match
        move_number, mover = games.num_moves[0], seats(games)
        ours, theirs = jax.lax.map(lambda network: puct_search(network, games, 0).action, both)
        luck = jax.random.uniform(plan.key + move_number.astype(np.uint32), legal.shape)
        theirs = jnp.where(plan.opponent_is_random, jnp.argmax(legal * (1 + luck), -1), theirs)
        opening = openings.at[row, num_choices].get(mode="fill", fill_value=-1)
        is_choice = legal.sum(-1) > 1
        action = jnp.select(
            [is_choice & (opening >= 0), mover == our_seat], [opening, ours], theirs
        )
        dice = -jnp.log(-jnp.log(jnp.tile(luck[:num_pairs], (2, 1)) + 1e-20))
        playing = legal.any(-1)
        games, rewards = advance(games, draw_outcomes(games, dice, action), playing)
        totals += jnp.where(playing[:, None], rewards, 0)
        return _Match(
            games, legal_actions(games) & playing[:, None], totals, num_choices + is_choice
        )

    no_totals, no_choices = jnp.zeros((len(row), len(players))), jnp.zeros(len(row), jnp.int32)
    start = _Match(games, legal_actions(games), no_totals, no_choices)
    totals = jax.lax.while_loop(lambda match: match.legal.any(), play_move, start).totals
    if len(players) == 1:
        leads = jnp.tile(jnp.sign(totals[:num_pairs, 0] - totals[num_pairs:, 0]), 2)
    else:
        leads = jnp.sign(for_player(totals, our_seat)[:, None] - totals).sum(1) / (len(players) - 1)
    return (leads.reshape(2, num_pairs) + 1) / 2
