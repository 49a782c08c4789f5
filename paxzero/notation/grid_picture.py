"""A board with coordinates and clickable moves, for a grid game that draws none itself."""

import collections
import functools
import string
from typing import Any, NamedTuple, Self

import jax
import numpy as np

from paxzero.backend.compiler import jit
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.game.functional import reset_env
from paxzero.kit.views import View, draw_cells, grid_view, mark_cells
from paxzero.notation.explanations import own_view
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee
from paxzero.study.appearance import Appearance, find_appearance

_MOST_GAMES = 16  # whose appearance is remembered
_known: dict[object, "_Game | None"] = {}


class _Game(NamedTuple):
    appearance: Appearance
    referee: Referee
    first_seat: int


class Gesture(NamedTuple):
    """The cells that a move is made with."""

    source: int | None
    target: int


class GridPicture:
    """Always from the first player's side. Cells are numbered row by row from the top left."""

    def __init__(self, game: _Game, board: Board, before: Board | None) -> None:
        self._game, self._board, self.shape = game, board, game.appearance.board.grid
        self.appearance, self.first_seat = game.appearance, game.first_seat
        self._owners, self._texts = self._read(board, before)
        last = self._gesture(before, board) if before else None
        self._last_cell = last.target if last else None

    @classmethod
    def of(cls, board: Board, before: Board | None = None) -> Self | None:
        """None if the game has no grid that can be drawn."""
        if (key := jax.tree.structure(board.env)) not in _known:
            if len(_known) >= _MOST_GAMES:
                _known.clear()
            _known[key] = _study(reset_env(jax.device_put(board.env)))
        game = _known[key]
        return cls(game, board, before) if game else None

    @functools.cached_property
    def gestures(self) -> dict[int, Gesture]:
        """For the legal actions that can be told apart by their cells."""
        board = self._board
        actions = np.flatnonzero(board.legal[: board.env.num_actions()]).tolist()
        after = self._game.referee.play([board] * len(actions), actions)
        found = {a: self._gesture(board, b) for a, b in zip(actions, after, strict=True)}
        counts = collections.Counter(found.values())
        return {action: g for action, g in found.items() if g and counts[g] == 1}

    def name(self, gesture: Gesture) -> str:
        """Such as c3, or b1b2."""
        places = (divmod(cell, self.shape[1]) for cell in gesture if cell is not None)
        return "".join(f"{string.ascii_lowercase[c]}{self._row_numbers[r]}" for r, c in places)

    def as_text(self) -> str:
        """X began, and the last move is in brackets."""
        labels = [
            ("XO."[owner] * (owner >= 0 or not text)) + text
            for owner, text in zip(self._owners.tolist(), self._texts, strict=True)
        ]
        width = max(map(len, labels))
        rows = draw_cells([label.rjust(width) for label in labels], self.shape[1], self._last_cell)
        header = "   " + "".join(f" {name:>{width}} " for name in self._column_names())
        lines = (f"{number:>2} {row}" for number, row in zip(self._row_numbers, rows, strict=True))
        return "\n".join(map(str.rstrip, (header, *lines)))

    def as_view(self) -> View:
        """As a game's own `board_view` would give it."""
        appearance, (rows, _) = self._game.appearance, self.shape
        style = "tiles" if appearance.owners.max() < 0 else "rack" if appearance.drops else "discs"
        sides = {"tiles": (), "rack": ("Red", "Yellow"), "discs": ("Black", "White")}[style]
        names = self._row_numbers, self._column_names()
        view = grid_view(
            style, sides, (self._owners + 1).reshape(self.shape), self._last_cell, names
        )
        runs = appearance.winning_lines[: len(appearance.winning_lines) * self._board.is_over]
        is_whole = (self._owners[runs] == self._owners[runs[:, :1]]).all(1) & (
            self._owners[runs[:, 0]] >= 0
        )
        view = mark_cells(view, runs[is_whole])
        for cell, text in zip(view["cells"], self._texts, strict=True):
            cell["text"] = text
        places = view["targets"]
        column = {"y": (rows - 1) / 2, "height": rows} if appearance.drops else {}
        view["targets"] = [
            places[target]
            | {"action": action}
            | (column if source is None else {"from": places[source]})
            for action, (source, target) in self.gestures.items()
        ]
        return view

    @functools.cached_property
    def _row_numbers(self) -> range:
        """From the top. Row 1 is at the bottom, unless the game's own notation says otherwise."""
        env, rows = self._board.env, self.shape[0]
        if has_hook(env, "format_action") and self._board is self._game.referee.start:
            for action, gesture in self.gestures.items():
                row, column = divmod(gesture.target, self.shape[1])
                name = str(jax.device_put(env).format_action(action)).lower()
                if 2 * row + 1 != rows and name.endswith(
                    f"{string.ascii_lowercase[column]}{row + 1}"
                ):
                    return range(1, rows + 1)
        elif has_hook(env, "format_action"):
            return type(self)(self._game, self._game.referee.start, None)._row_numbers
        return range(rows, 0, -1)

    def _column_names(self) -> list[str]:
        """Where stones drop and the actions are the columns, those are their names."""
        count, env = self.shape[1], self._board.env
        are_actions = self._game.appearance.drops and env.num_actions() == count
        is_numbered = are_actions and not has_hook(env, "format_action")
        return list(map(str, range(count)) if is_numbered else string.ascii_lowercase[:count])

    def _read(self, board: Board, before: Board | None = None) -> tuple[np.ndarray, list[str]]:
        """For each cell: the player whose piece is on it, or -1; and its text.

        With the last move, the view may or may not pass to the other player. The board `before`
        it tells.
        """
        first, observation = self._game.first_seat, _observe()(board.env)
        seat = board.player ^ first if len(board.totals) == 2 else 0
        readings = [
            (np.where(owners < 0, -1, owners ^ first), texts)
            for view in (seat, 1 - seat)[: 1 + (board.is_over and before is not None)]
            for owners, texts in [self._game.appearance.read(observation, view)]
        ]
        if before is None or len(readings) == 1:
            return readings[0]
        old = self._read(before)[0]
        return min(readings, key=lambda reading: (reading[0] != old).sum())

    def _gesture(self, before: Board, after: Board) -> Gesture | None:
        """A piece that moves from one cell to another, or that is put on one empty cell."""
        old = self._owners if before is self._board else self._read(before)[0]
        new = self._read(after, before)[0]
        gained = np.flatnonzero((new == before.player) & (old != before.player)).tolist()
        lost = np.flatnonzero((new != before.player) & (old == before.player)).tolist()
        placed = [cell for cell in gained if old[cell] < 0]
        if len(lost) == 1 and 1 in (len(gained), len(placed)):
            return Gesture(lost[0], (placed or gained)[0])
        return Gesture(None, placed[0]) if len(placed) == 1 and not lost else None


def _study(env: Enviroment) -> _Game | None:
    observation = jax.eval_shape(lambda env: env.canonical_observation(), env)
    appearance = find_appearance(env) if observation.size >= 4 else None
    if appearance is None:
        return None
    first_seat = int(env.current_player() == 1) if has_hook(env, "current_player") else 0
    return _Game(appearance, Referee(env, 32), first_seat)


@functools.cache
def _observe() -> Any:
    return jit(lambda env: env.canonical_observation())


def view_of(history: History) -> View | None:
    """The last board as the game draws it, or else from its grid, if it has one."""
    if has_hook(history[-1].env, "board_view"):
        return own_view(history[-1])
    picture = GridPicture.of(history[-1], *history[-2:-1])
    return picture.as_view() if picture else None
