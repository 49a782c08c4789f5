"""Hex, on a board of any size, with or without the swap rule."""

from pathlib import Path
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit import (
    MAX_SIDE,
    SIX_NEIGHBOURS,
    Forms,
    GridGame,
    UserError,
    View,
    check_range,
    mark_cells,
    player_by_count,
    read_board,
    write_board,
)
from paxzero.kit.bitboards import (
    Cells,
    choose,
    difference,
    no_cells,
    stack,
    union,
    unstack,
)


class HexGame(GridGame):
    """The first player joins top to bottom, and the second left to right. a1 is at the top left.

    The observation is int8[size, size, 4], with a sign for each side: the stones, those joined to
    the top or left edge, those joined to the bottom or right edge, and whose the edges are.

    With `swap`, the second player may answer the first stone with one more action, which takes it
    over: it changes colour and is mirrored in the long diagonal. A fifth plane says when.
    """

    SLANT = 1
    STYLE, SIDES = "hexagons", ("Red", "Blue")

    # uint32[4, words]: the stones of the player to move, the other's, and the stones of either
    # that are joined to their near (top or left) edge and to their far one
    cells: jax.Array

    def __init__(self, size: int = 7, swap: bool = False) -> None:
        super().__init__()
        check_range("size", size, 2, MAX_SIDE)
        self.shape, self.swap = (size, size), bool(swap)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.cells = no_cells(self.shape, 4)

    def num_actions(self) -> int:
        return super().num_actions() + self.swap

    def _may_swap(self) -> jax.Array:
        mine, theirs, _, _ = unstack(self.shape, self.cells)
        return (self.player == 1) & (theirs.count() == 1) & ~mine.any()

    def make_move(self, action: jax.Array) -> jax.Array:
        if self.swap:  # which is a move in the mirrored cell of an empty board
            size, is_swap = self.shape[0], action == self.num_actions() - 1
            row, column = divmod(unstack(self.shape, self.cells)[1].only_cell(), size)
            action = jnp.where(is_swap, column * size + row, action)
            self.cells = jnp.where(is_swap, 0, self.cells)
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
        planes.append(self.mover_sign() * (on_rows - on_columns))
        if self.swap:
            planes.append(jnp.full(self.shape, self._may_swap(), jnp.int8))
        return jnp.stack(planes, axis=-1)

    def max_num_steps(self) -> int:
        return self.num_actions()

    def invalid_actions(self) -> jax.Array:
        mine, theirs, _, _ = unstack(self.shape, self.cells)
        taken = (mine | theirs).to_mask()
        return jnp.append(taken, ~self._may_swap()) if self.swap else taken

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        """A half turn, which swaps near and far; and the reflection that swaps the sides' edges."""
        on_cells, on_swap = np.split(np.asarray(action_weights), [super().num_actions()])
        grid, planes = on_cells.reshape(self.shape), [0, 2, 1, *range(3, state.shape[-1])]
        turned = [(state, grid), (state[::-1, ::-1][..., planes], grid[::-1, ::-1])]
        reflected = [(board.swapaxes(0, 1), weights.T) for board, weights in turned]
        # On 2x2 every cell is a corner, so no plane could say that the edges were swapped.
        forms = turned + reflected if len(grid) > 2 else turned
        return [(board, np.append(weights, on_swap)) for board, weights in forms]

    def parse_action(self, text: str) -> int:
        if text.strip().lower() not in ("swap", "swap-pieces"):
            return super().parse_action(text)
        if not self.swap:
            raise UserError("The game has the swap rule only with the game argument swap=true.")
        return self.num_actions() - 1

    def format_action(self, action: int) -> str:
        return "swap" if action == super().num_actions() else super().format_action(action)

    def with_position(self, text: str) -> Self:
        stones, player = read_board(text, self.shape)
        player = player_by_count(stones) if player is None else player
        cells, is_over = _cells_and_end(Cells.fixed(stones > 0), Cells.fixed(stones < 0), player)
        return self.replace(cells=cells, player=np.array(player, np.int8), terminated=is_over)

    def position_text(self) -> str:
        return write_board(self.stone_grid(), int(self.player))

    def standard_rules(self) -> dict[str, Any]:
        return {"name": "Hex", "size": self.shape[0]}

    def board_lines(self) -> list[dict[str, Any]]:
        """Each side's two edges."""
        near, far = -0.62, self.shape[0] - 0.38
        corners = [(near, near), (near, far), (far, far), (far, near), (near, near)]
        points = [(column + row / 2, row * 0.75**0.5) for row, column in corners]
        return [{"points": points[i : i + 2], "player": i % 2} for i in range(4)]

    def board_view(self, last_action: int | None) -> View:
        """The winning chain spreads from the stones that are known to join both their edges."""
        planes = np.asarray(self.observation())
        chain = [(row, column) for row, column in np.argwhere(planes[..., 1:3].all(-1)).tolist()]
        stones = dict(np.ndenumerate(planes[..., 0]))
        for row, column in chain:  # which grows meanwhile
            around = ((row + down, column + right) for down, right in SIX_NEIGHBOURS)
            chain += [c for c in around if stones.get(c) == stones[row, column] and c not in chain]
        cells = [row * self.shape[1] + column for row, column in chain]
        return mark_cells(super().board_view(last_action), cells)

    def shipped_model(self) -> Path | None:
        is_standard = type(self) is HexGame and self.shape == (7, 7) and not self.swap
        return Path(__file__).with_name("_hex_7x7.safetensors") if is_standard else None

    def aim(self) -> str:
        return "Red (X) joins the top to the bottom, and Blue (O) the left to the right."

    def captions(self) -> list[str]:
        return ["X joins top to bottom, and O left to right."]


@jax.jit
def _cells_and_end(first: Cells, second: Cells, player: jax.Array) -> tuple[jax.Array, jax.Array]:
    """A game's `cells` for the two players' stones, and whether either has joined its edges."""
    near, far = (
        union(
            (stones & Cells.fixed(lines == edge)).flood(stones, SIX_NEIGHBOURS)
            for stones, lines in zip((first, second), np.indices(first.shape), strict=True)
        )
        for edge in (0, first.shape[0] - 1)
    )
    mine, theirs = choose(player == 0, first, second), choose(player == 0, second, first)
    return stack(mine, theirs, near, far), (near & far).any()
