"""Single positions on the host, for what people see and type."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.positions import (
    Past,
    Positions,
    Transition,
    advance,
    legal_actions,
    outcome_chances,
    start_positions,
)


class Board(NamedTuple):
    """One position on the host, with NumPy leaves. Outcome n of chance is move A + n."""

    env: Enviroment
    num_moves: int
    legal: np.ndarray  # bool[A + O], all false once the game is over
    player: int  # to move. Of two players, 0 is the one who began.
    totals: tuple[float, ...]  # each player's rewards so far; of two, less the other's
    last_action: int | None  # None at the start, and after the turn was handed over
    past: Past
    chances: np.ndarray = np.zeros(0)  # float32[O]

    @property
    def is_over(self) -> bool:
        return not self.legal.any()

    @property
    def is_cut_off(self) -> bool:
        """Has the move cap ended the game, and not its rules?"""
        is_at_the_cap = self.num_moves >= self.env.max_num_steps()
        return is_at_the_cap and not jax.device_put(self.env).is_terminated()

    @property
    def is_chance(self) -> bool:
        """Does chance move next?"""
        return bool(self.legal[self.env.num_actions() :].any())

    @property
    def last_choice(self) -> int | None:
        """The last action of a player's, whatever chance has done since."""
        return int(self.past.last_action) if self.past.last_action >= 0 else None

    def draw_outcome(self, generator: np.random.Generator) -> int:
        """A move of chance, by its probability."""
        totals = np.cumsum(self.chances, dtype=float)
        return self.env.num_actions() + int(np.argmax(totals > generator.random() * totals[-1]))


class Referee:
    """Plays moves on boards, `batch_size` at a time, and compiles the rules only once."""

    def __init__(self, env: Enviroment, batch_size: int) -> None:
        self.batch_size = batch_size
        start, self._step = _programs()
        positions, legal, chances = jax.device_get(start(env))
        ((first, _, past),), self._game = _unstack(positions, 1), game_type(env)
        count = self._game.num_players
        player, totals = int(past.turn) if count > 2 else 0, (0.0,) * count
        self.start = Board(first, 0, legal[0], player, totals, None, past, chances[0])

    def play(self, boards: Sequence[Board], actions: Sequence[int]) -> list[Board]:
        """Each board after its own legal action."""
        size, starts = self.batch_size, range(0, len(boards), self.batch_size)
        batches = (self._play(boards[i : i + size], actions[i : i + size]) for i in starts)
        return [board for batch in batches for board in batch]

    def _play(self, boards: Sequence[Board], actions: Sequence[int]) -> list[Board]:
        padded = np.array([*actions, *[actions[0]] * (self.batch_size - len(actions))], np.int32)
        step, legal, chances = jax.device_get(self._step(stack(boards, self.batch_size), padded))
        played = []
        for i, (board, (env, _, past)) in enumerate(
            zip(boards, _unstack(step.positions, len(boards)), strict=True)
        ):
            player, totals = self._turn_and_totals(board, past, step.rewards[i])
            count = board.num_moves + 1
            played.append(Board(env, count, legal[i], player, totals, actions[i], past, chances[i]))
        return played

    def _turn_and_totals(
        self, before: Board, past: Past, rewards: np.ndarray
    ) -> tuple[int, tuple[float, ...]]:
        shift = before.player - int(before.past.turn)  # from a seat to a board's player
        player, rewards = (int(past.turn) + shift) % len(rewards), np.roll(rewards, shift)
        # Scaling there and back has left a rounding error.
        own_units = (float(f"{each * self._game.scale:.6g}") for each in rewards)
        return player, tuple(map(operator.add, before.totals, own_units))


@functools.cache
def _programs() -> tuple[Any, Any]:
    """To start a game and to make a move. All referees share them."""

    def start(env: Enviroment) -> tuple[Positions, jax.Array, jax.Array]:
        positions = start_positions(env, 1)
        return positions, legal_actions(positions), outcome_chances(positions)

    def step(positions: Positions, actions: jax.Array) -> tuple[Transition, jax.Array, jax.Array]:
        moved = advance(positions, actions)
        return moved, legal_actions(moved.positions), outcome_chances(moved.positions)

    return jit(start), jit(step)


def stack(boards: Sequence[Board], batch_size: int) -> Positions:
    """The boards as one batch, padded with copies of the first."""
    singles: list[Any] = [(board.env, np.int32(board.num_moves), board.past) for board in boards]
    rows = np.where(np.arange(batch_size) < len(boards), np.arange(batch_size), 0)
    return Positions(*jax.tree.map(lambda *leaves: np.array(leaves)[rows], *singles))


def _unstack(positions: Positions, count: int) -> list[Positions]:
    leaves, structure = jax.tree.flatten(positions)
    return [jax.tree.unflatten(structure, [leaf[i, ...] for leaf in leaves]) for i in range(count)]
