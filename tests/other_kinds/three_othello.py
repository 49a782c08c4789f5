"""Othello for three, on 6x6. XLA compiles these rules wrongly without its fusion pass."""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit import EIGHT_NEIGHBOURS, Forms, TurnGame, grid_symmetries
from paxzero.kit.bitboards import Cells, Direction, choose, stack, union, unstack

_SIDE = 6
_SHAPE = (_SIDE, _SIDE)
_START = (14, 15, 20)  # each player's first disc


class ThreeOthelloGame(TurnGame):
    """A disc turns the lines of other colours that it encloses, and must turn one if it can.

    Otherwise it goes next to any disc. Those with the most discs on the full board share a result
    of 1. The observation is int8[6, 6, 3]: the mover's discs, and those of the players who follow.
    """

    discs: jax.Array  # uint32[3, words], in that order

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.discs = stack(*(Cells.each(_SHAPE).pick(jnp.int32(cell)) for cell in _START))

    def num_players(self) -> int:
        return 3

    def return_range(self) -> tuple[float, float]:
        return 0, 1

    def make_move(self, action: jax.Array) -> jax.Array:
        mine, second, third = unstack(_SHAPE, self.discs)
        disc = Cells.each(_SHAPE).pick(action)
        runs = {way: _run(disc, second | third, way) for way in EIGHT_NEIGHBOURS}
        turned = union(run.when((run.moved(way) & mine).any()) for way, run in runs.items())
        sides = second - turned, third - turned, mine | disc | turned
        self.discs, self.player = stack(*sides), (self.player + 1) % 3
        counts = jnp.roll(jnp.stack([side.count() for side in sides]), self.player)
        self.terminated, has_most = counts.sum() == _SIDE**2, counts == counts.max()
        return self.terminated * has_most / has_most.sum()

    def observation(self) -> jax.Array:
        return jnp.roll(self.canonical_observation(), self.player, -1)

    def canonical_observation(self) -> jax.Array:
        planes = [side.to_mask().reshape(_SHAPE) for side in unstack(_SHAPE, self.discs)]
        return jnp.stack(planes, -1).astype(jnp.int8)

    def num_actions(self) -> int:
        return _SIDE**2

    def max_num_steps(self) -> int:
        return _SIDE**2 - len(_START)

    def invalid_actions(self) -> jax.Array:
        mine, second, third = unstack(_SHAPE, self.discs)
        taken = mine | second | third
        turning = (
            union(_run(mine, second | third, way).moved(way) for way in EIGHT_NEIGHBOURS) - taken
        )
        return ~choose(turning.any(), turning, taken.neighbours(EIGHT_NEIGHBOURS) - taken).to_mask()

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        return grid_symmetries(state, action_weights)


def _run(start: Cells, discs: Cells, direction: Direction) -> Cells:
    """The unbroken lines of `discs` that begin one step from `start`."""
    run = start.moved(direction) & discs
    for _ in range(_SIDE - 3):
        run |= run.moved(direction) & discs
    return run
