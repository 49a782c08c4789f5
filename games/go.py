"""Go by Tromp and Taylor's area scoring, with suicide and positional superko forbidden."""

import functools
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from games._bitboard import Cells, Shape, difference, no_cells, stack, union, unstack
from games._built_in import FOR_A_SMALL_BOARD
from games._grid import LetteredGame
from paxzero.base.errors import check_range

_DIRECTIONS = ((-1, 0), (0, -1), (0, 1), (1, 0))


class GoGame(LetteredGame):
    """Black begins. Two passes in a row, or twice as many moves as points, end the game.

    The observation is float32[size, size, 8]. Its first five planes have a sign for each side: the
    stones, those with one liberty, those with two, who is Black, and who gets the komi (times
    komi / 8). Then come the empty points that the player to move may not take, whether the last
    move was a pass, and the share of the moves that is used up.
    """

    _LETTERS = "ABCDEFGHJKLMNOPQRST"  # GTP has no I
    _FIRST_ROW_ON_TOP = False
    _CAN_PASS = True

    stones: jax.Array  # uint32[2, words]: those of the player to move, then the other's
    history: jax.Array  # uint32[2, words, moves]: the same before each move so far, then zeros
    chains: jax.Array  # uint32[1, words, points]: the chain that each point's stone is part of
    liberties: jax.Array  # int8[points]: those of that chain, counted up to 3
    forbidden: jax.Array  # bool[points], to the player to move
    passed: jax.Array
    num_moves: jax.Array

    def __init__(self, size: int = 9, komi: float = 7.5) -> None:
        super().__init__()
        check_range("size", size, 2, len(self._LETTERS))
        check_range("komi", komi, -1000, 1000)
        self.shape, self.komi = (size, size), float(komi)
        self.reset()

    def reset(self) -> None:
        super().reset()
        points = self.num_actions() - 1
        self.stones = no_cells(self.shape, 2)
        self.history = no_cells(self.shape, 2, self.max_num_steps())
        self.chains = no_cells(self.shape, 1, points)
        self.liberties, self.forbidden, self.passed, self.num_moves = jax.device_put(
            (np.zeros(points, np.int8), np.zeros(points, bool), np.False_, np.int32(0))
        )

    def _play(self, action: jax.Array) -> jax.Array:
        is_pass = action == self.num_actions() - 1
        now = np.arange(self.max_num_steps()) == self.num_moves
        self.history = jnp.where(now, self.stones[..., None], self.history)[::-1]
        mine, theirs = self._place(action, is_pass)
        self.stones, self.player = stack(theirs, mine), 1 - self.player
        self.num_moves += 1
        self.terminated = (is_pass & self.passed) | (self.num_moves >= self.max_num_steps())
        self.passed = is_pass
        self.forbidden = self._forbidden(theirs, mine)
        # Flooding nothing takes no time, so only a finished game pays for its score.
        lead = _area_lead(mine.when(self.terminated), theirs.when(self.terminated))
        return self.terminated * jnp.sign(lead + self._sign() * self.komi)

    def _place(self, action: jax.Array, is_pass: jax.Array) -> tuple[Cells, Cells]:
        """Bring the chains and liberties up to date, and give both sides' stones after the move."""
        (mine, theirs), (chains,) = (unstack(self.shape, a) for a in (self.stones, self.chains))
        stone = Cells.each(self.shape).pick(action).when(~is_pass)
        points = list(jnp.asarray(_neighbours(self.shape)).at[action].get(mode="clip"))
        touched = [chains.pick(point).when(~is_pass) for point in points]
        merged = stone | (union(touched) & mine)
        in_atari = (c.when(self.liberties[p] == 1) for c, p in zip(touched, points, strict=True))
        captured = union(in_atari) & theirs
        mine, theirs = mine | stone, theirs - captured
        # On the stored form, since XLA does not vectorise the stacking of long words
        survivors = self.chains & ~stack(captured)[..., None]
        self.chains = jnp.where(merged.to_mask(), stack(merged)[..., None], survivors)
        (chains,) = unstack(self.shape, self.chains)
        liberties = (chains.neighbours(_DIRECTIONS) - (mine | theirs)).count()
        self.liberties = jnp.minimum(liberties, 3).astype(jnp.int8)
        return mine, theirs

    def _has_air(self, mine: Cells, theirs: Cells) -> jax.Array:
        """bool[points]: the empty ones where a stone of mine would end up with a liberty."""
        empty = ~(mine | theirs).to_mask()
        # Next to an empty point, a chain of mine with liberties to spare, or a capture
        helps = empty | (mine.to_mask() == (self.liberties > 1))
        adjacent = np.eye(len(empty), dtype=np.float32)[_neighbours(self.shape)].max(1)
        np.fill_diagonal(adjacent, 0)
        return empty & (helps @ adjacent > 0)

    def _repeats(self, mine: Cells, theirs: Cells) -> jax.Array:
        """bool[points]: where a stone of mine would bring back an earlier board.

        That board has my stones and one more, and lacks only stones of theirs that are enclosed
        by mine on it. This is exact, where comparing hashes would not be.
        """
        my_old, their_old = unstack(self.shape, self.history)
        added, removed = my_old - mine, theirs - their_old
        escapes = removed.neighbours(_DIRECTIONS) - (removed | my_old)
        mismatch = (mine - my_old) | (their_old - theirs) | escapes
        nowhere = len(self.forbidden)
        points = jnp.where((added.count() == 1) & ~mismatch.any(), added.only_cell(), nowhere)
        return (
            jnp.zeros(nowhere, bool).at[points].set(True, mode="drop", wrap_negative_indices=False)
        )

    def _handed_over(self) -> Self:
        """The same board with the other player to move, and no pass behind it."""
        mine, theirs = unstack(self.shape, self.stones)
        other = self.replace(
            stones=stack(theirs, mine),
            history=self.history[::-1],
            player=1 - self.player,
            passed=jnp.bool_(False),
            terminated=self.num_moves >= self.max_num_steps(),
        )
        return other.replace(forbidden=other._forbidden(theirs, mine))

    def _forbidden(self, mine: Cells, theirs: Cells) -> jax.Array:
        return ~self._has_air(mine, theirs) | self._repeats(mine, theirs)

    def score(self) -> jax.Array:
        """Black's lead, after komi, if the game ended now. No stone counts as dead."""
        return self._sign() * _area_lead(*unstack(self.shape, self.stones)) - self.komi

    def observation(self) -> jax.Array:
        return self._planes(self._sign())

    def canonical_observation(self) -> jax.Array:
        return self._planes(1)

    def _planes(self, mover: jax.Array | int) -> jax.Array:
        """With `mover` as the sign of the player to move."""
        stones = mover * difference(*unstack(self.shape, self.stones)).reshape(-1, 1)
        black, used = mover * self._sign(), self.num_moves / self.max_num_steps()
        everywhere = jnp.array([0, 0, 0, black, -black * self.komi / 8, 0, self.passed, used])
        # A sum over the planes vectorises, where stacking them would not.
        plane = np.arange(len(everywhere))
        shown = (plane == 0) | ((plane == self.liberties[:, None]) & (plane < 3))
        barred = self.forbidden[:, None] & (stones == 0) & (plane == 5)
        return (everywhere + stones * shown + barred).reshape(*self.shape, -1)

    def max_num_steps(self) -> int:
        return 2 * self.shape[0] * self.shape[1]

    def invalid_actions(self) -> jax.Array:
        return jnp.append(self.forbidden, False)

    def _captions(self) -> list[str]:
        state = "The last move was a pass." if self.passed else ""
        if self.terminated:
            lead = float(self.score())
            state = (
                f"{'X' if lead > 0 else 'O'} leads by {abs(lead):g}." if lead else "It is level."
            )
        return [f"X is Black, and O gets {self.komi:g} komi. {state}"]

    def _settings(self) -> dict[str, Any]:
        # Good play soon settles who wins on a small board, and would then meet nothing new.
        exploring = {"exploration": 0.3, "exploration_sharpness": 0.1, "td_lambda": 0.9}
        return FOR_A_SMALL_BOARD | exploring if self.shape[0] <= 7 else {}


def _area_lead(mine: Cells, theirs: Cells) -> jax.Array:
    """My stones and the empty points that reach only them, less the same for theirs."""
    empty = ~(mine | theirs)
    return mine.flood(empty, _DIRECTIONS).count() - theirs.flood(empty, _DIRECTIONS).count()


@functools.cache
def _neighbours(shape: Shape) -> np.ndarray:
    """int32[points, 4]. A point on the edge stands in for its own missing neighbours."""
    points = np.pad(np.arange(shape[0] * shape[1], dtype=np.int32).reshape(shape), 1, "edge")
    sides = (points[:-2, 1:-1], points[2:, 1:-1], points[1:-1, :-2], points[1:-1, 2:])
    return np.stack(sides, axis=-1).reshape(-1, 4)


class Go5x5(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(5, komi)


class Go7x7(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(7, komi)


class Go9x9(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(9, komi)


class Go13x13(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(13, komi)


class Go19x19(GoGame):
    def __init__(self, komi: float = 7.5) -> None:
        super().__init__(19, komi)
