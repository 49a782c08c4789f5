"""Single positions on the host, for what people see and type."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, game_type
from paxzero.game.positions import (
    Past,
    Positions,
    Transition,
    advance,
    has_extra_turns,
    legal_actions,
    outcome_chances,
    start_positions,
)

NO_MOVE = -1  # in the place of an action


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
    set_up_from: str | None = None  # the text of a game's first board, if that was given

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


class Boards(NamedTuple):
    """B of them, with NumPy leaves [B, ...]."""

    positions: Positions
    legal: np.ndarray
    player: np.ndarray
    totals: np.ndarray  # float64[B, players]
    last_action: np.ndarray  # NO_MOVE for None
    chances: np.ndarray

    @classmethod
    def of(cls, boards: Sequence[Board], size: int) -> "Boards":
        """Padded to that `size` with copies of the first."""
        padded = [*boards, *[boards[0]] * (size - len(boards))]
        return cls(
            stack(boards, size),
            np.array([board.legal for board in padded]),
            np.array([board.player for board in padded]),
            np.array([board.totals for board in padded], float),
            np.array([NO_MOVE if b.last_action is None else b.last_action for b in padded]),
            np.array([board.chances for board in padded]),
        )

    def unstack(self, rows: Sequence[int]) -> list[Board]:
        """The boards in these `rows`."""
        leaves, structure = jax.tree.flatten(self.positions)
        boards = []
        for row in rows:
            env, count, past = jax.tree.unflatten(structure, [leaf[row, ...] for leaf in leaves])
            player, totals = int(self.player[row]), tuple(self.totals[row].tolist())
            action = None if self.last_action[row] == NO_MOVE else int(self.last_action[row])
            legal, chances = self.legal[row], self.chances[row]
            boards.append(Board(env, int(count), legal, player, totals, action, past, chances))
        return boards

    def with_rows(self, boards: Mapping[int, Board]) -> "Boards":
        """With other boards in some rows."""
        if not boards:
            return self

        def replaced(old: np.ndarray, new: np.ndarray) -> np.ndarray:
            changed = old.copy()
            changed[list(boards)] = new
            return changed

        return jax.tree.map(replaced, self, Boards.of(list(boards.values()), len(boards)))


class Referee:
    """Plays moves on boards, `batch_size` at a time, and compiles the rules only once."""

    def __init__(self, env: Enviroment, batch_size: int) -> None:
        self.batch_size, self._game = batch_size, game_type(env)
        start, self._describe, self._step = _programs()
        positions, legal, chances = jax.device_get(start(env))
        player = positions.past.turn.astype(int) * (self._game.num_players > 2)
        totals, last_action = np.zeros((1, self._game.num_players)), np.full(1, NO_MOVE)
        (self.start,) = Boards(positions, legal, player, totals, last_action, chances).unstack([0])

    def board_of(self, env: Enviroment) -> Board:
        """The first board of a game that begins where `env` stands.

        Unless the game has `current_player`, it is the turn of the player who always begins.
        """
        start, leaves = self.start, jax.tree.leaves(env)
        templates, structure = jax.tree.flatten(start.env)
        if list(map(np.shape, leaves)) != list(map(np.shape, templates)):
            raise UserError(
                f"A position of {type(start.env).__name__} must have the same arrays as its start, "
                "with the same shapes."
            )
        arrays = [np.asarray(new, old.dtype) for new, old in zip(leaves, templates, strict=True)]
        board = start._replace(env=jax.tree.unflatten(structure, arrays))
        if has_extra_turns(env) and (turn := int(env.current_player())) in range(len(start.totals)):
            player = (start.player + turn - int(start.past.turn)) % len(start.totals)
            past = start.past._replace(turn=np.array(turn, np.int8))
            board = board._replace(player=player, past=past)
        legal, chances = jax.device_get(self._describe(stack([board], 1)))
        return board._replace(legal=legal[0], chances=chances[0])

    def play(self, boards: Sequence[Board], actions: Sequence[int]) -> list[Board]:
        """Each board after its own legal action."""
        size, played = self.batch_size, list[Board]()
        for first in range(0, len(boards), size):
            batch, chosen = boards[first : first + size], actions[first : first + size]
            padded = np.array([*chosen, *[NO_MOVE] * (size - len(chosen))])
            played += self.step(Boards.of(batch, size), padded).unstack(range(len(batch)))
        return played

    def step(self, boards: Boards, actions: np.ndarray) -> Boards:
        """The batch after int[B] legal `actions`. A row with NO_MOVE means nothing afterwards."""
        is_wanted = actions != NO_MOVE
        # Compiled rules move in every row, and need not cope with an illegal action.
        moves = np.where(is_wanted, actions, boards.legal.argmax(1)).astype(np.int32)
        step, legal, chances = jax.device_get(self._step(boards.positions, moves, is_wanted))
        count = self._game.num_players
        shift = boards.player - boards.positions.past.turn  # from a seat to a board's player
        player = (step.positions.past.turn + shift) % count
        seats = (np.arange(count) - shift[:, None]) % count
        rewards = np.take_along_axis(step.rewards, seats, 1).astype(float)
        # Scaling there and back has left a rounding error.
        is_paid = (rewards != 0) & is_wanted[:, None]
        rewards[is_paid] = [float(f"{each * self._game.scale:.6g}") for each in rewards[is_paid]]
        return Boards(step.positions, legal, player, boards.totals + rewards, actions, chances)


@functools.cache
def _programs() -> tuple[Any, Any, Any]:
    """To start a game, to find a position's moves, and to make one. All referees share them."""

    def describe(positions: Positions) -> tuple[jax.Array, jax.Array]:
        return legal_actions(positions), outcome_chances(positions)

    def start(env: Enviroment) -> tuple[Positions, jax.Array, jax.Array]:
        positions = start_positions(env, 1)
        return positions, *describe(positions)

    def step(
        positions: Positions, actions: jax.Array, is_wanted: jax.Array
    ) -> tuple[Transition, jax.Array, jax.Array]:
        moved = advance(positions, actions, is_wanted)
        return moved, *describe(moved.positions)

    return jit(start), jit(describe), jit(step)


def stack(boards: Sequence[Board], batch_size: int) -> Positions:
    """The boards as one batch, padded with copies of the first."""
    singles: list[Any] = [(board.env, np.int32(board.num_moves), board.past) for board in boards]
    rows = np.where(np.arange(batch_size) < len(boards), np.arange(batch_size), 0)
    return Positions(*jax.tree.map(lambda *leaves: np.array(leaves)[rows], *singles))
