"""Single positions on the host, for what people see and type."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.base.compiler import jit
from paxzero.base.game import Enviroment
from paxzero.base.positions import Positions, advance, legal_actions, start_positions


class Board(NamedTuple):
    """One position on the host, with NumPy leaves."""

    env: Enviroment
    num_moves: int
    legal: np.ndarray  # bool[A], all false once the game is over
    player: int  # to move: 0 for the one who began, else 1
    reward: float  # so far, for the one who began
    last_action: int | None  # None at the start, and after the turn was handed over

    def reward_of(self, player: int) -> float:
        """That player's rewards so far, less the other's."""
        return self.reward * (-1) ** player + 0.0  # no negative zero


class Referee:
    """Plays moves on boards, `batch_size` at a time, and compiles the rules only once."""

    def __init__(self, env: Enviroment, batch_size: int) -> None:
        self.batch_size = batch_size
        start, self._step = _programs()
        positions, legal = jax.device_get(start(env))
        self.start = Board(_unstack(positions.env, 1)[0], 0, legal[0], 0, 0.0, None)

    def play(self, boards: Sequence[Board], actions: Sequence[int]) -> list[Board]:
        """Each board after its own legal action."""
        size, starts = self.batch_size, range(0, len(boards), self.batch_size)
        batches = (self._play(boards[i : i + size], actions[i : i + size]) for i in starts)
        return [board for batch in batches for board in batch]

    def _play(self, boards: Sequence[Board], actions: Sequence[int]) -> list[Board]:
        padded = np.array([*actions, *[actions[0]] * (self.batch_size - len(actions))], np.int32)
        positions, legal, reward, sign = jax.device_get(
            self._step(stack(boards, self.batch_size), padded)
        )
        return [
            Board(
                env=env,
                num_moves=board.num_moves + 1,
                legal=legal[i],
                player=board.player if sign[i] > 0 else 1 - board.player,
                reward=board.reward + float(reward[i]) * (-1) ** board.player,
                last_action=actions[i],
            )
            for i, (board, env) in enumerate(
                zip(boards, _unstack(positions.env, len(boards)), strict=True)
            )
        ]


@functools.cache
def _programs() -> tuple[Any, Any]:
    """To start a game and to make a move. All referees share them."""

    def start(env: Enviroment) -> tuple[Positions, jax.Array]:
        positions = start_positions(env, 1)
        return positions, legal_actions(positions)

    def step(positions: Positions, actions: jax.Array) -> tuple[jax.Array | Positions, ...]:
        positions, reward, sign = advance(positions, actions)
        return positions, legal_actions(positions), reward, sign

    return jit(start), jit(step)


def stack(boards: Sequence[Board], batch_size: int) -> Positions:
    """The boards as one batch, padded with copies of the first."""
    singles: list[Any] = [(board.env, np.int32(board.num_moves)) for board in boards]
    rows = np.where(np.arange(batch_size) < len(boards), np.arange(batch_size), 0)
    return Positions(*jax.tree.map(lambda *leaves: np.array(leaves)[rows], *singles))


def _unstack(envs: Enviroment, count: int) -> list[Enviroment]:
    leaves, structure = jax.tree.flatten(envs)
    return [jax.tree.unflatten(structure, [leaf[i, ...] for leaf in leaves]) for i in range(count)]
