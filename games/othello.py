"""Othello."""

from pathlib import Path
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from paxzero.kit import Forms, GridGame, grid_symmetries, read_board, write_board
from paxzero.kit.bitboards import Cells, Direction, choose, difference, union

_SHAPE = (8, 8)
_PASS = 64
_WORDS_FOR_A_PASS = ("pa", "ps", "--")  # as Othello programs write it
_DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
# Black's discs, White's, Black's moves and White's
_START = (("d5", "e4"), ("d4", "e5"), ("d3", "c4", "f5", "e6"), ("e3", "f4", "c5", "d6"))


def _run(start: Cells, discs: Cells, direction: Direction) -> Cells:
    """The unbroken lines of `discs` that begin one step from `start`. None is longer than six."""
    pairs = discs & discs.moved(direction)
    run = start.moved(direction) & discs
    run |= run.moved(direction) & discs
    for _ in range(2):
        run |= run.moved(direction, 2) & pairs
    return run


def _moves(mine: Cells, theirs: Cells) -> Cells:
    return union(_run(mine, theirs, way).moved(way) for way in _DIRECTIONS) - (mine | theirs)


def _words_and_end(mine: Cells, theirs: Cells) -> tuple[list[tuple[jax.Array, ...]], jax.Array]:
    """A game's `words` for these discs, and whether neither side can move."""
    my_moves, their_moves = _moves(mine, theirs), _moves(theirs, mine)
    words = [cells.words for cells in (mine, theirs, my_moves, their_moves)]
    return words, ~(my_moves | their_moves).any()


_compiled_words_and_end = jax.jit(_words_and_end)


class OthelloGame(GridGame):
    """Black begins, a1 is at the top left, and the pass is legal only when nothing else is.

    The observation is int8[8, 8, 3]: the discs, where the side shown as 1 could play, and where
    the other side could.
    """

    shape = _SHAPE
    CAN_PASS = True
    STYLE = "discs"

    # The words of the mover's discs, the other's, and the moves of each. Were they stacked, XLA
    # would not vectorise the long chain of operations that leads to them.
    words: list[tuple[jax.Array, ...]]

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        numbers = np.arange(_PASS).reshape(_SHAPE)
        masks = [np.isin(numbers, [self.parse_action(name) for name in names]) for names in _START]
        self.words = jax.device_put([Cells.fixed(mask).words for mask in masks])

    def _cells(self) -> list[Cells]:
        return [Cells(_SHAPE, words) for words in self.words]

    def make_move(self, action: jax.Array) -> jax.Array:
        mine, theirs, _, _ = self._cells()
        disc = Cells.each(_SHAPE).pick(action).when(action != _PASS)
        runs = {way: _run(disc, theirs, way) for way in _DIRECTIONS}
        flipped = union(run.when((run.moved(way) & mine).any()) for way, run in runs.items())
        mine, theirs = mine | disc | flipped, theirs - flipped
        self.words, self.terminated = _words_and_end(theirs, mine)
        self.player = 1 - self.player
        return self.terminated * jnp.sign(mine.count() - theirs.count())

    def observation(self) -> jax.Array:
        mine, theirs, my_moves, their_moves = self._cells()
        as_seen = (mine, theirs, my_moves, their_moves)
        swapped = (theirs, mine, their_moves, my_moves)
        return _planes(
            *(choose(self.player == 0, *pair) for pair in zip(as_seen, swapped, strict=True))
        )

    def canonical_observation(self) -> jax.Array:
        return _planes(*self._cells())

    def max_num_steps(self) -> int:
        return 120  # 60 discs, and at most one pass for each

    def invalid_actions(self) -> jax.Array:
        moves = self._cells()[2]
        return jnp.append(~moves.to_mask(), moves.any())

    def symmetries(self, state: np.ndarray, action_weights: np.ndarray) -> Forms:
        return grid_symmetries(state, action_weights)

    def parse_action(self, text: str) -> int:
        return _PASS if text.strip().lower() in _WORDS_FOR_A_PASS else super().parse_action(text)

    def with_position(self, text: str) -> Self:
        """The 64 cells from a1, b1 to h8 and the player to move, as Edax and the FFO write them."""
        discs, player = read_board(text, _SHAPE)
        if player is None:
            raise ValueError("It does not say who is to move. Add X or O at its end.")
        sign = 1 - 2 * player
        words, is_over = _compiled_words_and_end(
            Cells.fixed(discs == sign), Cells.fixed(discs == -sign)
        )
        return self.replace(words=words, player=np.array(player, np.int8), terminated=is_over)

    def position_text(self) -> str:
        return write_board(self.stone_grid(), int(self.player), between_rows="")

    def standard_rules(self) -> dict[str, Any]:
        return {"name": "Othello", "size": 8}

    def board_lines(self) -> list[dict[str, Any]]:
        return []

    def shipped_model(self) -> Path | None:
        is_standard = type(self) is OthelloGame
        return Path(__file__).with_name("_othello.safetensors") if is_standard else None

    def aim(self) -> str:
        return "Enclose lines of the other's discs to turn them, and end with more."

    def commentary(self, last_action: int | None) -> str:
        discs = self.stone_grid()
        return f"Black has {(discs > 0).sum()} discs, and White {(discs < 0).sum()}."

    def cell_labels(self) -> list[str]:
        marked = ~np.asarray(self.invalid_actions())
        return ["*" if marked[cell] else label for cell, label in enumerate(super().cell_labels())]

    def captions(self) -> list[str]:
        labels = self.cell_labels()
        hint = "* is a legal move." if "*" in labels else "No move is left but pass."
        return [f"X {labels.count('X')}, O {labels.count('O')}. {'' if self.terminated else hint}"]


def _planes(mine: Cells, theirs: Cells, *moves: Cells) -> jax.Array:
    masks = (cells.to_mask().reshape(_SHAPE).astype(jnp.int8) for cells in moves)
    return jnp.stack([difference(mine, theirs), *masks], axis=-1)
