"""The randomness of self-play, and the moves that it makes in place of the search's."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend import hashing
from paxzero.base.settings import TrainSettings
from paxzero.game.move_lists import MoveList
from paxzero.game.positions import Positions, mask_logits
from paxzero.search.result import SearchResult

_GAMES_FOR_ONE_WITHOUT_EXPLORATION = 16


class Noise(NamedTuple):
    """For T moves in each of B games, whose lists have M entries."""

    dice: jax.Array  # [T, B], uniform: does the move explore?
    for_search: jax.Array  # [T, B, M]
    for_exploring: jax.Array  # [T, B, M], Gumbel
    for_forks: jax.Array  # [T, B], uniform
    for_novices: jax.Array  # [T, B], uniform
    branches: jax.Array  # bool[T, B]: if the game ends here, is the next to begin at its fork?


def draw_noise(settings: TrainSettings, count: int, list_length: int, key: jax.Array) -> Noise:
    """For one round of `count` games."""
    seeds = hashing.bits_for_each(hashing.bits_from_key(key, count), 3 * settings.moves_per_round)
    dice, *seeds_of_moves = jnp.split(seeds.T, 3)
    for_search, for_exploring = (
        hashing.gumbel(hashing.bits_for_each(each, list_length)) for each in seeds_of_moves
    )
    if settings.method == "textbook":
        concentration = min(10 / list_length, 1)  # flatter noise for fewer moves
        for_search = jax.random.gamma(~key, concentration, for_search.shape)
    uniform = hashing.uniform(hashing.bits_for_each(dice, 3))
    for_forks, luck, for_novices = jnp.moveaxis(uniform, -1, 0)
    branches = luck < settings.branching
    return Noise(hashing.uniform(dice), for_search, for_exploring, for_forks, for_novices, branches)


def never_explore(count: int) -> np.ndarray:
    """bool[count]: a few games follow the search, and so reach what only good play reaches."""
    period = _GAMES_FOR_ONE_WITHOUT_EXPLORATION
    return np.arange(count) % period == period // 2 - 1


def explore(
    settings: TrainSettings,
    positions: Positions,
    moves: MoveList,
    result: SearchResult,
    begins_a_branch: jax.Array,
    noise: Noise,
    entry: jax.Array,
) -> jax.Array:
    """int32[B] `entry`, with some drawn from a flattened policy, in which blunders are still rare.

    A branch begins with a move that the search did not choose.
    """
    cut = jnp.arange(len(entry)) % max(settings.opening_moves, 1) * settings.varied_openings
    in_opening = positions.num_moves < settings.opening_moves - cut
    rate = jnp.where(in_opening, settings.opening_exploration, settings.exploration)
    rate = jnp.where(begins_a_branch, 1, rate * ~never_explore(len(entry)))
    is_chosen = jnp.arange(result.policy.shape[1]) == result.action[:, None]
    allowed = moves.is_legal & ~(begins_a_branch[:, None] & is_chosen)
    flattened = settings.exploration_sharpness * jnp.log(result.policy + 1e-6)
    drawn = mask_logits(flattened + noise.for_exploring, allowed).argmax(-1)
    return jnp.where(noise.dice < rate, drawn, entry)
