"""Some self-play games wander: their moves are random, but do not lose on the spot.

Their positions are searched and learned from like any other. Good play never leads to most of
them, but a person or a weak opponent does.
"""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.game.compiled_game import game_type
from paxzero.game.positions import Positions, advance, legal_actions, mask_logits
from paxzero.search.instant_wins import affordable_moves, find_wins
from paxzero.search.result import SearchResult


def wanderers(share: float, count: int) -> np.ndarray:
    """bool[count]. They are the last games, since the first may have an opponent."""
    return np.arange(count) >= count - round(share * count)


def with_random_moves(
    share: float, positions: Positions, result: SearchResult, noise: jax.Array, action: jax.Array
) -> jax.Array:
    """int32[B] `action`, replaced in the games that wander. `noise` is float32[B, A].

    They make the search's move if that wins at once, or if the random one loses at once.
    """
    if not (count := wanderers(share, len(action)).sum()):
        return action
    positions, result, noise = jax.tree.map(lambda leaf: leaf[-count:], (positions, result, noise))
    drawn = jnp.argmax(mask_logits(noise, legal_actions(positions)), -1)
    if game_type(positions.env).is_classic:
        wins_at_once = result.lower >= 1  # the bound of a later win is a little less
        follows_the_search = wins_at_once | _loses_at_once(positions, drawn, noise)
        drawn = jnp.where(follows_the_search, result.action, drawn)
    return action.at[-count:].set(drawn)


def _loses_at_once(positions: Positions, action: jax.Array, noise: jax.Array) -> jax.Array | bool:
    """bool[B]: does `action` lose, or allow a reply that wins at once?

    Of very many replies, `noise` picks a sample. Plain or very slow rules are not asked.
    """
    if not (count := affordable_moves(positions)):
        return False
    step = advance(positions, action)
    legal = legal_actions(step.positions)
    is_won, _ = find_wins(step.positions, legal, mask_logits(noise, legal), count)
    return (step.reward <= -1) | (is_won & (step.sign < 0))
