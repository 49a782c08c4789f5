"""Chinese checkers for three, with four marbles each on a hexagon of 37 holes."""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit import TurnGame, View, fill_cells, grid_view, move_target

_SIDE, _MOST_TURNS = 7, 60
_LETTERS, _NAMES = "abcdefg", ("Red", "Blue", "Green")
# Each hole of the 7x7 grid has three coordinates that add up to 0. Rolling them turns the board.
_ROW, _COLUMN = np.indices((_SIDE, _SIDE)).reshape(2, -1) - 3
_PLACES = np.stack([_ROW, _COLUMN, -_ROW - _COLUMN], 1)
_DISTANCES = np.abs(_PLACES[:, None] - _PLACES).max(-1)
_IS_HOLE = np.abs(_PLACES).max(1) <= 3
_TURNED = np.where(_IS_HOLE, (_PLACES[:, 1] + 3) * _SIDE + _PLACES[:, 2] + 3, np.arange(_SIDE**2))
_FRAMES = np.stack([np.arange(_SIDE**2), _TURNED, _TURNED[_TURNED]])  # by player: the real cells
_HOME, _GOAL = 3, 45  # the mover's corners
_FROM, _TO = np.nonzero(
    _IS_HOLE[:, None]
    & _IS_HOLE
    & np.isin(_DISTANCES, (1, 2))
    & (_PLACES[:, None] == _PLACES).any(-1)
)
_IS_HOP, _STOP = _DISTANCES[_FROM, _TO] == 2, len(_FROM)
_OVER = np.where(_IS_HOP, (_FROM + _TO) // 2, _SIDE**2)  # a step is over no hole
_CAMP = _IS_HOLE & (_DISTANCES[_HOME] <= 1)


class ChineseCheckersGame(TurnGame):
    """A marble steps to a free hole beside it, or hops over marbles for as long as it likes.

    Each step or hop is an action, and the last action stops. Whoever first fills the far corner
    gets a result of 1. After 20 rounds, those with the fewest steps to go share it.

    The board is kept turned so that the mover heads down. The observation is int8[7, 7, 5]: the
    mover's marbles, those of the players who follow, the trail, and the number of turns so far.
    """

    marbles: jax.Array  # bool[3, 49]
    trail: jax.Array  # int8[49]: 2 on a marble that may hop on, and 1 where it has been
    num_turns: jax.Array

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.marbles = jax.device_put(_CAMP[np.argsort(_FRAMES)])
        self.trail = jax.device_put(np.zeros(_SIDE**2, np.int8))
        self.num_turns = jax.device_put(np.int8(0))

    def num_players(self) -> int:
        return 3

    def return_range(self) -> tuple[float, float]:
        return 0, 1

    def make_move(self, action: jax.Array) -> jax.Array:
        left, reached = (
            np.arange(_SIDE**2) == jnp.append(cells, -1)[action] for cells in (_FROM, _TO)
        )
        self.marbles = self.marbles.at[0].set(self.marbles[0] ^ left ^ reached)
        self.trail = jnp.where(reached, 2, left | (self.trail > 0)).astype(jnp.int8)
        to_go = (self.marbles * _DISTANCES[_GOAL][np.argsort(_FRAMES)]).sum(1)
        goes_on = jnp.append(_IS_HOP, False)[action] & self._moves().any()
        self.num_turns += ~goes_on
        self.terminated = (to_go[0] == _CAMP.sum() - 1) | (self.num_turns == _MOST_TURNS)
        is_nearest = jnp.roll(to_go == to_go.min(), self.player)
        self.marbles = jnp.where(goes_on, self.marbles, jnp.roll(self.marbles, -1, 0)[:, _TURNED])
        self.trail, self.player = self.trail * goes_on, (self.player + ~goes_on) % 3
        return self.terminated * is_nearest / is_nearest.sum()

    def observation(self) -> jax.Array:
        frame = jnp.asarray(np.argsort(_FRAMES))[self.player]
        planes = self.canonical_observation().reshape(_SIDE**2, -1)[frame]
        by_player = jnp.concatenate([jnp.roll(planes[:, :3], self.player, 1), planes[:, 3:]], 1)
        return by_player.reshape(_SIDE, _SIDE, -1)

    def canonical_observation(self) -> jax.Array:
        clock = jnp.full(_SIDE**2, self.num_turns)
        planes = jnp.stack([*self.marbles, self.trail, clock], -1)
        return planes.reshape(_SIDE, _SIDE, 5).astype(jnp.int8)

    def num_actions(self) -> int:
        return _STOP + 1

    def max_num_steps(self) -> int:
        return _MOST_TURNS * 12

    def invalid_actions(self) -> jax.Array:
        moves = self._moves()
        return ~jnp.append(moves, self.trail.any() | ~moves.any())

    def format_action(self, action: int) -> str:
        if action == _STOP:
            return "stop"
        cells = _FRAMES[int(self.player), [_FROM[action], _TO[action]]]
        return "-".join(map(_name, cells))

    def title(self) -> str:
        return "Chinese checkers"

    def aim(self) -> str:
        return (
            "Step or hop your four marbles into the opposite corner first. "
            f"After {_MOST_TURNS // 3} rounds, whoever is nearest to that wins."
        )

    def commentary(self, last_action: int | None) -> str:
        if self.terminated:
            is_out_of_rounds = int(self.num_turns) == _MOST_TURNS
            return "The last round is over, so the nearest to their goal wins." * is_out_of_rounds
        goal = _name(_FRAMES[int(self.player), _GOAL])
        how = "Hop on, or stop." if self.trail.any() else "Give one step or hop at a time."
        rounds = f"Round {int(self.num_turns) // 3 + 1} of {_MOST_TURNS // 3}."
        return f"{rounds} {_NAMES[int(self.player)]} heads for {goal}. {how}"

    def render(self, last_action: int | None = None) -> str:
        """An empty hole shows its name, and a marble its colour and its name, such as R:d1.

        The marble that has just moved has a * in place of the colon.
        """
        owners = np.array(["  ", "R:", "B:", "G:"])[self._owners()]
        if (last := self._last_cell(last_action)) is not None:
            owners[last] = owners[last].replace(":", "*")
        holes = [f"{owner}{_name(i)}" if _IS_HOLE[i] else " " * 4 for i, owner in enumerate(owners)]
        rows = np.reshape(holes, (_SIDE, _SIDE))
        lines = [("   " * i + "  ".join(row))[9:].rstrip() for i, row in enumerate(rows)]
        return "\n".join(lines)

    def board_view(self, last_action: int | None) -> View:
        """Each goal has its player's colour. The page traces everyone's last move by itself."""
        grid = grid_view("hexagons", _NAMES, self._owners().reshape(_SIDE, -1), None, slant=0.5)
        cells = [{key: cell[key] for key in ("x", "y", "piece")} for cell in grid["cells"]]
        goals = _FRAMES[:, _IS_HOLE & (_DISTANCES[_GOAL] <= 1)].tolist()
        whose_goal = {cell: player for player, goal in enumerate(goals) for cell in goal}
        view = fill_cells(
            {"style": "hexagons", "sides": _NAMES, "cells": cells},
            is_gap=~_IS_HOLE,
            territory=map(whose_goal.get, range(_SIDE**2)),
        )
        moves = enumerate(_FRAMES[int(self.player), np.stack([_FROM, _TO], 1)].tolist())
        return view | {
            "targets": [move_target(view, action, *ends) for action, ends in moves],
            "labels": [
                {"x": cell["x"], "y": cell["y"], "text": _name(i)}
                for i, cell in enumerate(cells)
                if _IS_HOLE[i] and cell["piece"] is None
            ],
        }

    def _last_cell(self, last_action: int | None) -> int | None:
        if last_action is None or last_action == _STOP:
            return None
        mover = int(self.player) - (not self.trail.any())
        return int(_FRAMES[mover, _TO[last_action]])

    def _owners(self) -> np.ndarray:
        """int[49]: 0 for no marble, else the player counted from 1."""
        return np.asarray(self.observation()).reshape(_SIDE**2, -1)[:, :3] @ np.arange(1, 4)

    def _moves(self) -> jax.Array:
        """bool[actions - 1]: the legal steps and hops."""
        taken, is_hopping = self.marbles.any(0), self.trail.any()
        may_move = jnp.where(is_hopping, self.trail == 2, self.marbles[0])
        is_free = ~taken & (self.trail == 0)
        needs = (may_move, _FROM), (is_free, _TO), (jnp.append(taken, ~is_hopping), _OVER)
        # On a CPU, a product is faster than indexing.
        met = [has @ np.eye(len(has), dtype="f")[:, cells] for has, cells in needs]
        return met[0] + met[1] + met[2] == 3


def _name(cell: int) -> str:
    return f"{_LETTERS[cell % _SIDE]}{cell // _SIDE + 1}"
