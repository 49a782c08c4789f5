"""2048, the sliding puzzle for one."""

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit import TurnGame, View, grid_view

_WAYS = ("left", "up", "right", "down")
_CELLS = np.arange(16).reshape(4, 4)
# For each way: the cells in an order in which that way is to the left
TURNED = np.array([np.rot90(_CELLS, turns).reshape(-1) for turns in range(4)])
_HIGHEST_SCORE = 3_932_100


class Game2048(TurnGame):
    """The agent sees int8[4, 4], with n for the tile 2 ** n. A move pays the tiles it makes.

    Outcome 2 * cell puts a 2 on that cell, and the next one a 4.
    """

    board: jax.Array
    tiles_due: jax.Array
    score: jax.Array

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        start = np.zeros((4, 4), np.int8), np.int8(2), np.int32(0)
        self.board, self.tiles_due, self.score = jax.device_put(start)

    def num_players(self) -> int:
        return 1

    def return_range(self) -> tuple[float, float]:
        return 0, _HIGHEST_SCORE

    def chance_probabilities(self) -> jax.Array:
        return new_tile_chances(self.board, self.tiles_due > 0)

    def make_move(self, action: jax.Array) -> jax.Array:
        is_chance, way = self.tiles_due > 0, action % 4
        slid, points = _slide_left(self.board.reshape(-1)[jnp.asarray(TURNED)[way]].reshape(4, 4))
        slid = slid.reshape(-1)[jnp.asarray(np.argsort(TURNED))[way]].reshape(4, 4)
        with_tile = jnp.where(action // 2 == _CELLS, 1 + action % 2, self.board)
        self.board = jnp.where(is_chance, with_tile, slid).astype(jnp.int8)
        self.tiles_due = jnp.where(is_chance, self.tiles_due - 1, 1)
        self.terminated = (self.tiles_due == 0) & self.invalid_actions().all()
        self.score += ~is_chance * points
        return ~is_chance * points

    def observation(self) -> jax.Array:
        return jnp.where(self.board > 0, 1 << self.board.astype(jnp.int32), 0)

    def canonical_observation(self) -> jax.Array:
        return self.board

    def num_actions(self) -> int:
        return len(_WAYS)

    def max_num_steps(self) -> int:
        return 100_000

    def invalid_actions(self) -> jax.Array:
        rows = self.board.reshape(-1)[TURNED].reshape(4, 4, 4)
        ahead, tile = rows[..., :-1], rows[..., 1:]
        return ~((tile > 0) & ((ahead == 0) | (ahead == tile))).any((1, 2))

    def format_action(self, action: int) -> str:
        return _WAYS[action]

    def format_outcome(self, outcome: int) -> str:
        row, column = divmod(outcome // 2, 4)
        return f"{2 + 2 * (outcome % 2)}@{'abcd'[column]}{row + 1}"

    def title(self) -> str:
        return "2048"

    def aim(self) -> str:
        return (
            "Slide the tiles. Two alike merge, and score their sum. Go on for as long as you can."
        )

    def commentary(self, last_action: int | None) -> str:
        return f"The score is {int(self.score):,}."

    def render(self, last_action: int | None = None) -> str:
        tiles = [f"{tile or '.':>6}" for tile in self._tiles()]
        return "\n".join("".join(tiles[i : i + 4]) for i in range(0, 16, 4))

    def board_view(self, last_action: int | None) -> View:
        view = grid_view("tiles", ("Player",), np.zeros((4, 4)), None, (range(1, 5), "abcd"))
        for cell, tile, power in zip(
            view["cells"], self._tiles(), np.ravel(self.board), strict=True
        ):
            cell |= {"text": tile, "shade": min(int(power) / 11, 1)}
        return view | {"targets": []}

    def _tiles(self) -> list[str]:
        return [str(2**power) if power else "" for power in np.ravel(self.board).tolist()]


def new_tile_chances(board: jax.Array, is_due: jax.Array) -> jax.Array:
    """float32[32]."""
    is_free = (board.reshape(-1, 1) == 0) & is_due
    return (is_free * np.array([0.9, 0.1]) / jnp.maximum(is_free.sum(), 1)).reshape(-1)


def _slide_left(board: jax.Array) -> tuple[jax.Array, jax.Array]:
    """int8[4, 4] after the move, and its points."""
    columns, points = _close_gaps(list(board.T)), jnp.int32(0)
    for i in range(3):
        merges = (columns[i] == columns[i + 1]) & (columns[i] > 0)
        columns[i], columns[i + 1] = columns[i] + merges, columns[i + 1] * ~merges
        points += (merges.astype(jnp.int32) << columns[i].astype(jnp.int32)).sum()
    return jnp.stack(_close_gaps(columns), 1), points


def _close_gaps(columns: list[jax.Array]) -> list[jax.Array]:
    for i in (2, 1, 0):
        is_gap, behind = columns[i] == 0, [*columns[i + 1 :], 0 * columns[i]]
        columns[i:] = [jnp.where(is_gap, b, a) for a, b in zip(columns[i:], behind, strict=True)]
    return columns
