"""Hex, on a board of any size, without the swap rule."""

from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit import MAX_SIDE, SIX_NEIGHBOURS, Forms, GridGame, View, check_range, mark_cells
from paxzero.kit.bitboards import (
    Cells,
    choose,
    difference,
    no_cells,
    stack,
    unstack,
)


class HexGame(GridGame):
    """The first player joins top to bottom, and the second left to right. a1 is at the top left.

    The observation is int8[size, size, 4], with a sign for each side: the stones, those joined to
    the top or left edge, those joined to the bottom or right edge, and whose the edges are.
    """

    SLANT = 1
    STYLE, SIDES = "hexagons", ("Red", "Blue")

    # uint32[4, words]: the stones of the player to move, the other's, and the stones of either
    # that are joined to their near (top or left) edge and to their far one
    cells: jax.Array

    def __init__(self, size: int = 7) -> None:
        super().__init__()
        check_range("size", size, 2, MAX_SIDE)
        self.shape = (size, size)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.cells = no_cells(self.shape, 4)

    def make_move(self, action: jax.Array) -> jax.Array:
        mine, theirs, near, far = unstack(self.shape, self.cells)
        stone = Cells.each(self.shape).pick(action)
        around, (rows, columns) = stone.neighbours(SIX_NEIGHBOURS) & mine, np.indices(self.shape)

        def reaches(joined: Cells, line: int) -> jax.Array:
            edge = choose(self.player == 0, Cells.fixed(rows == line), Cells.fixed(columns == line))
            return ((stone & edge) | (around & joined)).any()

        reaches_near, reaches_far = reaches(near, 0), reaches(far, self.shape[0] - 1)
        joined = stone.when(reaches_near | reaches_far).flood(mine - (near | far), SIX_NEIGHBOURS)
        near, far = near | joined.when(reaches_near), far | joined.when(reaches_far)
        self.cells, self.player = stack(theirs, mine | stone, near, far), 1 - self.player
        self.terminated = reaches_near & reaches_far
        return self.terminated

    def observation(self) -> jax.Array:
        return self.canonical_observation() * self.mover_sign()

    def canonical_observation(self) -> jax.Array:
        mine, theirs, *joined = unstack(self.shape, self.cells)
        on_rows, on_columns = (np.indices(self.shape) % (self.shape[0] - 1) == 0).astype(np.int8)
        planes = [difference(mine, theirs), *(difference(mine & j, theirs & j) for j in joined)]
        return jnp.stack([*planes, self.mover_sign() * (on_rows - on_columns)], axis=-1)

    def max_num_steps(self) -> int:
        return self.num_actions()

    def invalid_actions(self) -> jax.Array:
        mine, theirs, _, _ = unstack(self.shape, self.cells)
        return (mine | theirs).to_mask()

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        """A half turn, which swaps near and far; and the reflection that swaps the sides' edges."""
        grid = np.reshape(action_weights, self.shape)
        turned = [(state, grid), (state[::-1, ::-1][..., [0, 2, 1, 3]], grid[::-1, ::-1])]
        reflected = [(board.swapaxes(0, 1), weights.T) for board, weights in turned]
        # On 2x2 every cell is a corner, so no plane could say that the edges were swapped.
        forms = turned + reflected if len(grid) > 2 else turned
        return [(board, weights.reshape(-1)) for board, weights in forms]

    def board_lines(self) -> list[dict[str, Any]]:
        """Each side's two edges."""
        near, far = -0.62, self.shape[0] - 0.38
        corners = [(near, near), (near, far), (far, far), (far, near), (near, near)]
        points = [(column + row / 2, row * 0.75**0.5) for row, column in corners]
        return [{"points": points[i : i + 2], "player": i % 2} for i in range(4)]

    def board_view(self, last_action: int | None) -> View:
        joins_both_edges = np.asarray(self.observation())[..., 1:3].all(-1)
        return mark_cells(super().board_view(last_action), np.flatnonzero(joins_both_edges))

    def shipped_model(self) -> Path | None:
        is_standard = type(self) is HexGame and self.shape == (7, 7)
        return Path(__file__).with_name("_hex_7x7.safetensors") if is_standard else None

    def aim(self) -> str:
        return "Red (X) joins the top to the bottom, and Blue (O) the left to the right."

    def captions(self) -> list[str]:
        return ["X joins top to bottom, and O left to right."]
