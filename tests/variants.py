"""Games written in the many ways in which users write them."""

import jax.numpy as jnp
import numpy as np

from examples.breakthrough import Breakthrough
from examples.connect_four import ConnectFour
from examples.hex import Hex
from games.env import Enviroment
from paxzero import kit
from paxzero.backend.pax_bridge import pax


class Row(Enviroment):
    """`length` in a row on a grid of any rank. `view` names how the observation is laid out."""

    def __init__(self, shape=(4, 5), length=3, view="signed", dead_line=False):
        super().__init__()
        self.shape, self.length, self.view, self.dead_line = tuple(shape), length, view, dead_line
        self.reset()

    def reset(self):
        self.board = jnp.zeros(self.num_actions(), jnp.int8)
        self.turn, self.over = jnp.int8(1), jnp.bool_(False)

    @pax.pure
    def step(self, action):
        self.board = self.board.at[action].set(self.turn)
        ways = [d for d in np.ndindex(*[3] * len(self.shape)) if d > (1,) * len(self.shape)]
        lines = kit.lines(self.shape, self.length, np.array(ways) - 1)[int(self.dead_line) :]
        won = (self.board[lines] == self.turn).all(1).any()
        self.over, self.turn = won | self.board.all(), -self.turn
        return self, won * 1.0

    def is_terminated(self):
        return self.over

    def observation(self):
        return self.canonical_observation()

    def canonical_observation(self):
        board = (self.board * self.turn).reshape(self.shape)
        sides = [board == 1, board == -1]
        return {
            "signed": board,
            "flat": board.reshape(-1),
            "planes first": jnp.stack([*sides, jnp.full(self.shape, self.turn == 1)]),
            "with empty": jnp.stack([*sides, board == 0], -1),
            "planes last": jnp.stack(sides, -1) * 255.0,
            "0 1 2": board % 3,
            "thousands": 4000 + 3000 * board.astype(jnp.int32),
            "by colour": board * self.turn,
        }[self.view]

    def num_actions(self):
        return int(np.prod(self.shape))

    def max_num_steps(self):
        return self.num_actions()

    def invalid_actions(self):
        return self.board != 0


class RowWithFeatures(Row):
    def cell_features(self):
        return 50 * kit.neighbours(self.canonical_observation() == 1)[..., None]

    def action_features(self):
        return kit.neighbours(self.canonical_observation() == -1).reshape(-1, 1)


class NumberedRow(Row):
    """Its observation is a grid of numbers, in which no side's stones can be made out."""

    def canonical_observation(self):
        return (jnp.abs(self.board) * (1 + np.arange(self.board.size))).reshape(self.shape)


class Toggles(Row):
    """An action puts a stone on its cell, or takes away the one that is there."""

    @pax.pure
    def step(self, action):
        self.board = self.board.at[action].set(jnp.where(self.board[action], 0, self.turn))
        self.turn = -self.turn
        return self, jnp.float32(0)

    def invalid_actions(self):
        return jnp.zeros(self.num_actions(), bool)


class Converts(Row):
    """A stone turns those beside it, and the player with more on the full board wins."""

    def __init__(self, view="signed", last_move_passes_the_turn=True):
        super().__init__((3, 5), view=view)
        self.last_move_passes_the_turn = last_move_passes_the_turn

    @pax.pure
    def step(self, action):
        rows, columns = np.indices(self.shape).reshape(2, -1)
        distance = abs(rows - action // 5) + abs(columns - action % 5)
        self.board = jnp.where(distance <= (self.board != 0), self.turn, self.board)
        self.over, lead = self.board.all(), self.turn * self.board.sum()
        self.turn = jnp.where(
            self.over & (not self.last_move_passes_the_turn), self.turn, -self.turn
        )
        return self, self.over * jnp.sign(lead) * 1.0


class ShuffledFour(ConnectFour):
    """The columns' actions are in no order."""

    ORDER = (3, 0, 5, 1, 6, 4, 2)

    def step(self, action):
        return super().step(jnp.array(self.ORDER)[action])

    def invalid_actions(self):
        return super().invalid_actions()[np.array(self.ORDER)]


class FourInPlanes(ConnectFour):
    """With planes for empty cells and the turn, which stays with the winner. Row 0 is lowest."""

    def step(self, action):
        env, reward = super().step(action)
        return env.replace(turn=jnp.where(env.over, self.turn, env.turn)), reward

    def observation(self):
        return self.canonical_observation()

    def canonical_observation(self):
        board = self.board[::-1] * self.turn
        return jnp.stack([board == 1, board == -1, board == 0, jnp.full((6, 7), self.turn == 1)])


class TransposedHex(Hex):
    """Its author has turned the second player's board, and forgotten the actions."""

    def canonical_observation(self):
        return jnp.where(self.turn == 1, self.board, -self.board.T)


class LopsidedBreakthrough(Breakthrough):
    """Reaching the far row in the leftmost column is only a draw."""

    def step(self, action):
        env, reward = super().step(action)
        return env, reward * (action // 3 % 6 + action % 3 != 1)


class LoudNim(Enviroment):
    """The manual's Nim, with 100 and 800 for 0 and 1."""

    def __init__(self, reward=1.0, stones=15):
        super().__init__()
        self.reward, self.first = reward, stones
        self.reset()

    def reset(self):
        self.stones = jnp.array(self.first)

    @pax.pure
    def step(self, action):
        self.stones = self.stones - (action + 1)
        return self, jnp.where(self.stones == 0, self.reward, 0.0)

    def is_terminated(self):
        return self.stones <= 0

    def observation(self):
        return jnp.where(jnp.arange(15) < self.stones, 800, 100)

    def canonical_observation(self):
        return self.observation()

    def num_actions(self):
        return 3

    def max_num_steps(self):
        return self.first

    def invalid_actions(self):
        return jnp.arange(1, 4) > self.stones


class CountedNim(LoudNim):
    """One number in the thousands."""

    def observation(self):
        return 1000.0 * self.stones
