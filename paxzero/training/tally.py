"""Counts a round's finished games and their results, for the log."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from paxzero.game.move_lists import MoveList
from paxzero.game.positions import Transition


class Outcomes(NamedTuple):
    """Of T moves in each of B games for P players."""

    length: jax.Array  # int32[T, B]: of the game that the move ended, else 0
    totals: jax.Array  # float32[T, B, P]: that game's results, else 0
    rewards: jax.Array  # float32[T, B, P], of the move
    is_full: jax.Array  # bool[T, B]: did the legal moves fill their list?


class Tally(NamedTuple):
    """Scalars about a round."""

    num_ended: jax.Array  # games
    first_player_wins: jax.Array
    second_player_wins: jax.Array
    later_players_wins: jax.Array
    num_moves: jax.Array  # in the games that ended
    total: jax.Array  # of their first players' results
    squared_total: jax.Array
    num_full_lists: jax.Array  # positions that may have had more legal moves than room
    largest_reward: jax.Array  # in absolute value


def outcomes_of(moves: MoveList, step: Transition, ended: jax.Array) -> Outcomes:
    """For one move in each game, so without the axis T."""
    after = step.positions
    is_full = moves.shown.all(-1) & (moves.numbers is not None)
    totals = ended[:, None] * after.past.totals
    return Outcomes(ended * after.num_moves, totals, step.rewards, is_full)


def tally_of(outcomes: Outcomes, first_seat: jax.Array) -> Tally:
    """`first_seat` is that of the player who begins."""
    lengths, results = outcomes.length, jnp.roll(outcomes.totals, -first_seat, -1)
    is_best = results == results.max(-1, keepdims=True)
    wins = is_best & (is_best.sum(-1, keepdims=True) == 1) & (lengths[..., None] > 0)
    by_seat = [wins[..., seats].any(-1) for seats in (slice(1), slice(1, 2), slice(2, None))]
    first = results[..., 0]
    counted = [lengths > 0, *by_seat, lengths, first, first**2, outcomes.is_full]
    sums = jnp.stack(counted, dtype=jnp.float32)
    return Tally._make([*sums.sum((1, 2)), jnp.abs(outcomes.rewards).max()])
