"""In up to an eighth of the self-play games, one side is a greedy novice.

Self-play never learns of a danger that both of its sides ignore. In Othello neither grabs discs,
so neither finds out that it can lose them all. A novice tries up to 16 moves, and takes one that
wins. Otherwise it makes one count as large or as small as it can: the sum of a plane of the
observation, or the number of legal replies.

The more often a novice beats the agent, the more games it gets, as in AlphaStar's prioritised
fictitious self-play. So a game without such a danger spends few of its moves here.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.game.move_lists import MoveList
from paxzero.game.positions import (
    Positions,
    advance,
    for_player,
    legal_actions,
    mask_logits,
    observe,
    seats,
)

NOBODY = -1
_SLOTS = slice(3, None, 8)  # the games that may have a novice
_MOST_MOVES_TRIED = 16
_MOST_PLANES = 8
_SHARE_FOR_EACH_WIN_RATE = 10  # a novice who wins a tenth of its games may fill all the slots
_MEMORY = 0.9  # of a slot's record, from one game against a novice to the next
_WINS_ON_TRUST = 0.05  # so that a novice who has not played for long is tried again


class Sparring(NamedTuple):
    """For B games and N novices."""

    novice: jax.Array  # int32[B]: who plays in the game now, or NOBODY
    num_games: jax.Array  # float32[B, N]: of late, in this slot
    num_wins: jax.Array  # float32[B, N]

    def is_its_turn(self, positions: Positions) -> jax.Array:
        """bool[B]."""
        return (self.novice != NOBODY) & (seats(positions) == _seats_of_novices(len(self.novice)))

    def after_games(self, ended: jax.Array, totals: jax.Array, luck: jax.Array) -> "Sparring":
        """Note the games that have `ended`, and draw the novices for the next ones.

        `totals` [B, 2] are their results, and `luck` [B] is uniform.
        """
        count, num_novices = self.num_games.shape
        played = ended[:, None] & (self.novice[:, None] == np.arange(num_novices))
        has_won = for_player(totals, jnp.asarray(_seats_of_novices(count))) > 0
        kept = jnp.where(played.any(1, keepdims=True), _MEMORY, 1)
        games = kept * self.num_games + played
        wins = kept * self.num_wins + (played & has_won[:, None])
        shares = _SHARE_FOR_EACH_WIN_RATE * (wins.sum(0) + _WINS_ON_TRUST) / (games.sum(0) + 1)
        bounds = jnp.cumsum(shares) / jnp.maximum(shares.sum(), 1)
        drawn = (luck[:, None] >= bounds).sum(1)
        is_a_slot = np.isin(np.arange(count), np.arange(count)[_SLOTS])
        novice = jnp.where(is_a_slot & (drawn < num_novices), drawn, NOBODY)
        return Sparring(jnp.where(ended, novice, self.novice), games, wins)


def no_novices(start: Positions) -> Sparring:
    """For games at their start."""
    count, num_counts = jax.eval_shape(_counts, start).shape
    record = jnp.zeros((count, 2 * num_counts), jnp.float32)
    return Sparring(jnp.full(count, NOBODY, jnp.int32), record, record)


def with_novices_moves(
    sparring: Sparring, positions: Positions, moves: MoveList, noise: jax.Array, entry: jax.Array
) -> jax.Array:
    """int32[B] `entry`, replaced where a novice moves. `noise` [B, M] picks among many moves."""
    everything = positions, moves, sparring.novice, sparring.is_its_turn(positions), noise
    positions, moves, novice, is_its_turn, noise = jax.tree.map(lambda a: a[_SLOTS], everything)
    if not len(novice):
        return entry
    count = min(_MOST_MOVES_TRIED, noise.shape[1])
    _, tried = jax.lax.top_k(mask_logits(noise, moves.is_legal), count)
    is_legal = jnp.take_along_axis(moves.is_legal, tried, 1, mode="clip")
    tried = jnp.where(is_legal, tried, tried[:, :1])

    copies = jax.tree.map(lambda leaf: leaf.repeat(count, 0), positions)
    wanted = (is_legal & is_its_turn[:, None]).ravel()
    after, rewards = advance(copies, moves.move(tried).ravel(), wanted)
    sign = jnp.where(seats(after) == seats(copies), 1, -1)
    counts = (sign[:, None] * _counts(after)).reshape(*tried.shape, -1)
    scores = jnp.concatenate([counts, -counts], -1)
    scores = jnp.take_along_axis(scores, novice[:, None, None], -1, mode="clip")[..., 0]
    reward = mask_logits(for_player(rewards, seats(copies)).reshape(tried.shape), is_legal)
    best = mask_logits(scores, reward == reward.max(1, keepdims=True)).argmax(1, keepdims=True)
    chosen = jnp.take_along_axis(tried, best, 1, mode="clip")[:, 0]
    return entry.at[_SLOTS].set(jnp.where(is_its_turn, chosen, entry[_SLOTS]))


def _counts(positions: Positions) -> jax.Array:
    """float32[B, N / 2]. An observation of up to two axes is one plane."""
    planes = observe(positions).astype(jnp.float32)
    if planes.ndim < 4:
        planes = planes[..., None]
    elif _has_planes_first(planes.shape[1], planes.shape[2], planes.shape[-1]):
        planes = jnp.moveaxis(planes, 1, -1)
    sums = planes[..., :_MOST_PLANES].sum(tuple(range(1, planes.ndim - 1)))
    return jnp.column_stack([sums, legal_actions(positions).sum(-1, dtype=jnp.float32)])


def _has_planes_first(first: int, second: int, last: int) -> bool:
    """Two equal axes are taken for the board. Otherwise the planes are the fewer."""
    return first != second and (second == last or first < last)


def _seats_of_novices(count: int) -> np.ndarray:
    """int[B]: the slots give their novices the first seat and the second by turns."""
    return np.arange(count) // _SLOTS.step % 2
