"""Backgammon for one point: there is no doubling cube, and a gammon is a plain win."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np

from games._backgammon_board import as_text, as_view
from paxzero.kit import TurnGame, View

BAR = 25
_PLACES = np.arange(BAR + 1)
_ROLLS = np.array(list(itertools.combinations_with_replacement(range(1, 7), 2)))
_IS_DOUBLE = _ROLLS[:, 0] == _ROLLS[:, 1]
_PASS = BAR * 6


class BackgammonGame(TurnGame):
    """Action 6 * (point - 1) + die - 1 moves one checker by one die, and the last action passes.

    Points count down to the mover's home, from 25 for their bar. The observation is int32[36]:
    the checkers from 0, the other's bar, to 25, with the mover's above 0; how often each die is
    still to be played; and each side's checkers and pips that are left.
    """

    board: jax.Array  # int8[26]
    dice: jax.Array  # int8[6], all 0 before a roll
    legal: jax.Array  # bool[25, 6]
    has_begun: jax.Array

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        own = np.bincount([24, 13, 8, 6], [2, 5, 3, 5], BAR + 1).astype(np.int8)
        start = own - own[::-1], np.zeros(6, np.int8), np.zeros((BAR, 6), bool), np.False_
        self.board, self.dice, self.legal, self.has_begun = jax.device_put(start)

    def chance_probabilities(self) -> jax.Array:
        """The first roll is never a double."""
        chances = jnp.where(self.has_begun, (2 - _IS_DOUBLE) / 36, ~_IS_DOUBLE / 15)
        return chances * ~self.dice.any()

    def make_move(self, action: jax.Array) -> jax.Array:
        is_roll, (point, die) = ~self.dice.any(), divmod(action, 6)
        moves = ~is_roll & (action != _PASS)
        board = jnp.where(moves, _moved(self.board, point + 1, die + 1), self.board)
        rolls = (_ROLLS[..., None] == np.arange(1, 7)).sum(1) * (1 + _IS_DOUBLE[:, None])
        rolled = jnp.asarray(rolls).at[action].get(mode="clip")
        dice = jnp.where(is_roll, rolled, moves * (self.dice - (die == np.arange(6)))).astype(
            "int8"
        )
        self.legal, self.terminated = _legal_moves(board, dice), ~(board > 0).any()
        passes = ~is_roll & ~self.legal.any()
        self.board, self.dice = jnp.where(passes, -board[::-1], board), dice * ~passes
        self.player = jnp.where(passes, 1 - self.player, self.player)
        self.has_begun |= is_roll
        return self.terminated

    def observation(self) -> jax.Array:
        return self.canonical_observation()

    def canonical_observation(self) -> jax.Array:
        sides = jnp.stack([self.board, -self.board[::-1]]).clip(0).astype(jnp.int32)
        return jnp.concatenate([self.board, self.dice, sides.sum(1), (sides * _PLACES).sum(1)])

    def num_actions(self) -> int:
        return _PASS + 1

    def max_num_steps(self) -> int:
        return 4000

    def invalid_actions(self) -> jax.Array:
        return ~jnp.append(self.legal.reshape(-1), ~self.legal.any())

    def format_action(self, action: int) -> str:
        """Such as 13/7, bar/20 or 6/off. A die that is larger than needed follows in brackets."""
        point, die = action // 6 + 1, action % 6 + 1
        target = point - die if point > die else "off" + f"({die})" * (die > point)
        return "pass" if action == _PASS else f"{'bar' if point == BAR else point}/{target}"

    def format_outcome(self, outcome: int) -> str:
        return "{1}-{0}".format(*_ROLLS[outcome])

    def aim(self) -> str:
        return "Bring your 15 checkers home, and be first to bear them off."

    def commentary(self, last_action: int | None) -> str:
        dice = " ".join(map(str, self._dice_to_play()))
        return f"Still to play: {dice}." if dice else ""

    def effect_of(self, action: int) -> str:
        target = action // 6 - action % 6
        hits = action != _PASS and target > 0 and np.asarray(self.board)[target] == -1
        return "hitting" if hits else ""

    def render(self, last_action: int | None = None) -> str:
        return as_text(np.asarray(self.board), int(self.player))

    def board_view(self, last_action: int | None) -> View:
        board, legal = np.asarray(self.board), np.asarray(self.legal)
        return as_view(board, int(self.player), self._dice_to_play(), legal)

    def _dice_to_play(self) -> list[int]:
        return np.repeat(np.arange(1, 7), np.asarray(self.dice))[::-1].tolist()


def _moved(board: jax.Array, point: jax.Array, die: jax.Array) -> jax.Array:
    """A lone checker of the other's on the target goes to their bar."""
    is_target = (point - die == _PLACES) & (point > die)
    hits = (is_target & (board == -1)).any()
    return board - (point == _PLACES) + is_target * jnp.int8(1 + hits) - hits * (_PLACES == 0)


def _can_move(own: jax.Array, is_open: jax.Array, die: jax.Array) -> jax.Array:
    """The points from which this die can be played, whatever the other die.

    A set of points is an int32 with bit n for point n.
    """
    too_near = (2 << die) - 1  # to stay on the board
    has_one_behind = own >> 1 | own >> 2 | own >> 3 | own >> 4 | own >> 5
    are_all_home = own < 1 << 7
    bears_off = are_all_home * (1 << die | ~has_one_behind)
    movers = jnp.where(own >> BAR, 1 << BAR, own)
    return movers & (is_open << die & ~too_near | bears_off & too_near)


def _legal_moves(board: jax.Array, dice: jax.Array) -> jax.Array:
    """bool[25, 6]. Both dice must be played if they can be, and else the larger."""
    faces, bits = np.arange(1, 7), 1 << _PLACES[1:].astype(np.int32)
    high = ((dice > 0) * faces).max()
    low = jnp.where(dice > 0, faces, high).min()
    counts = board[1:]
    own, alone, is_open = ((bits * has).sum() for has in (counts > 0, counts == 1, counts > -2))

    def options(die: jax.Array, other: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The points for this die, and those after which the other can be played too."""
        after_each = (own & ~(bits & alone) | bits >> die) & ~1
        points = _can_move(own, is_open, die)
        return points, points & (bits * (_can_move(after_each, is_open, other) > 0)).sum()

    (by_low, low_first), (by_high, high_first) = options(low, high), options(high, low)
    both_are_played = (low < high) & (low_first | high_first > 0)
    by_low = jnp.where(both_are_played, low_first, by_low * (by_high == 0))
    by_high = jnp.where(both_are_played, high_first, by_high)
    return bits[:, None] & (by_low * (faces == low) | by_high * (faces == high)) > 0
