"""Plain Monte Carlo tree search: no move is preferred, and a random game gives the value."""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.hashing import bits_for_each, gumbel, scramble
from paxzero.game.compiled_game import game_type
from paxzero.game.positions import (
    Judge,
    Positions,
    advance,
    draw_outcomes,
    legal_actions,
    like_values,
)


class Rollouts(Judge):
    """A position's game depends on `seed` and the position, and not on the rest of its batch."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.seed = np.array(seed, np.uint32)

    def judge(self, positions: Positions, legal: jax.Array) -> tuple[jax.Array, jax.Array]:
        Playout = tuple[Positions, jax.Array, jax.Array, jax.Array, jax.Array]

        def play_move(playout: Playout) -> Playout:
            games, legal, side, total, dice = playout
            luck, playing = bits_for_each(dice, legal.shape[1]), legal.any(-1)
            action = draw_outcomes(games, gumbel(luck), jnp.argmax(legal * (luck | 1), -1))
            games, reward, sign = advance(games, action, playing)
            total += jnp.where(like_values(playing, reward), like_values(side, reward) * reward, 0)
            legal = legal_actions(games) & playing[:, None]
            return games, legal, side * sign, total, scramble(dice + 1)

        env, count = positions.env, len(legal)
        nothing = jnp.zeros((count, *game_type(env).value_shape))
        start = (positions, legal, jnp.ones(count), nothing, scramble(_hash(positions) + self.seed))
        *_, total, _ = jax.lax.while_loop(lambda playout: playout[1].any(), play_move, start)
        return jnp.zeros((count, env.num_actions())), total


def _hash(positions: Positions) -> jax.Array:
    """uint32[B]."""
    generator, total = np.random.default_rng(0), jnp.uint32(0)
    for leaf in jax.tree.leaves(positions):
        rows = leaf.reshape(len(leaf), -1)
        rows = rows.astype(jnp.int32).astype(jnp.uint32)
        salt = generator.integers(2**32, size=rows.shape[1], dtype=np.uint32)
        total += scramble(rows + salt).sum(1)
    return total
