"""Plain Monte Carlo tree search: no move is preferred, and a random game gives the value."""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.backend.hashing import bits_for_each, gumbel, scramble
from paxzero.game.evaluation import Judge
from paxzero.game.move_lists import MoveList
from paxzero.game.positions import Positions, advance, draw_outcomes, legal_actions


class Rollouts(Judge):
    """A position's game depends on `seed` and the position, and not on the rest of its batch."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.seed = np.array(seed, np.uint32)

    def judge(self, positions: Positions, moves: MoveList) -> tuple[jax.Array, jax.Array]:
        Playout = tuple[Positions, jax.Array, jax.Array, jax.Array]

        def play_move(playout: Playout) -> Playout:
            games, legal, totals, dice = playout
            luck, playing = bits_for_each(dice, legal.shape[1]), legal.any(-1)
            action = draw_outcomes(games, gumbel(luck), jnp.argmax(legal * (luck | 1), -1))
            games, rewards = advance(games, action, playing)
            totals += jnp.where(playing[:, None], rewards, 0)
            return games, legal_actions(games) & playing[:, None], totals, scramble(dice + 1)

        nothing, dice = (
            jnp.zeros_like(positions.past.totals),
            scramble(_hash(positions) + self.seed),
        )
        start = (positions, legal_actions(positions), nothing, dice)
        *_, totals, _ = jax.lax.while_loop(lambda playout: playout[1].any(), play_move, start)
        return jnp.zeros(moves.shown.shape), totals


def _hash(positions: Positions) -> jax.Array:
    """uint32[B]."""
    generator, total = np.random.default_rng(0), jnp.uint32(0)
    for leaf in jax.tree.leaves(positions):
        rows = leaf.reshape(len(leaf), -1)
        rows = rows.astype(jnp.int32).astype(jnp.uint32)
        salt = generator.integers(2**32, size=rows.shape[1], dtype=np.uint32)
        total += scramble(rows + salt).sum(1)
    return total
