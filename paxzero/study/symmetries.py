"""Finds a game's symmetries, and tests each by playing games again through it.

No number of games proves one. So training goes on testing them, and no proof may rest on one.
"""

import math
from collections.abc import Iterator, Sequence

import jax
import numpy as np

from paxzero.game.positions import Positions
from paxzero.study.forms import tables_of
from paxzero.study.moves import grid_turns
from paxzero.study.playouts import Facts, GameRunner, Playouts
from paxzero.study.structure import Board, Structure, Symmetry

_MOST_TRIES = 200_000  # of a move, for one symmetry. Past this it is given up.
_MOST_BYTES = 2 * 10**8  # that those tries may produce
_LARGEST_GROUP = 48

Tables = tuple[np.ndarray, np.ndarray]
"""Where each cell is taken from, int[N], and each action, int[A], or -1 if that is not known."""


def find_symmetries(
    board: Board, runner: GameRunner, batches: Sequence[Playouts]
) -> tuple[list[Symmetry], list[int]]:
    """The symmetries, the identity first, and the actions whose images did not come to light."""
    num_actions = batches[0].facts.legal.shape[-1]
    group: list[Tables] = [(np.arange(board.num_cells), np.arange(num_actions))]
    # Where numbers change their meaning with the position, no table can give their images.
    for cells in () if batches[0].facts.action_parts.size else _candidates(board.grid):
        if not any(np.array_equal(cells, known) for known, _ in group):
            actions = _Replay(board, runner, cells, num_actions).actions_through(batches)
            if actions is not None:
                group = _closure([*group, (cells, actions)])
    # Outcomes of chance have been mapped too, but only actions are learned.
    numbers = np.arange(batches[0].facts.action_features.shape[2])
    group = [(cells, table[: len(numbers)]) for cells, table in group]
    # An action is unproven unless every symmetry maps it to a known action, and one to it.
    unproven = np.any([(table < 0) | ~np.isin(numbers, table) for _, table in group], axis=0)
    symmetries = [
        Symmetry(entries=_entries(board, cells).tolist(), actions=_completed(actions))
        for cells, actions in group
    ]
    return symmetries, np.flatnonzero(unproven).tolist()


def symmetries_that_hold(
    structure: Structure, runner: GameRunner, games: Playouts
) -> list[Symmetry]:
    """Those of the structure's that these games do not refute."""
    tables, num_moves = tables_of(structure), games.facts.legal.shape[-1]
    group: list[Tables] = [(tables.cells[0], tables.actions[0])]

    def follows(cells: np.ndarray) -> bool:
        return any(np.array_equal(cells, known) for known, _ in group)

    for cells, actions in zip(tables.cells, tables.actions, strict=True):
        if not follows(cells):
            replay = _Replay(structure.board, runner, cells, num_moves)
            replay.expect(actions, structure.unproven_actions)
            if replay.actions_through([games]) is not None or replay.has_given_up():
                group = _closure([*group, (cells, actions)])
    pairs = zip(structure.symmetries, tables.cells, strict=True)
    return [symmetry for symmetry, cells in pairs if follows(cells)]


def _candidates(grid: tuple[int, ...]) -> Iterator[np.ndarray]:
    yield from grid_turns(grid)
    # A square of squares, listed one small square after another
    side = round(math.prod(grid) ** 0.25)
    if side > 1 and side**4 == math.prod(grid):
        for turn in grid_turns((side, side)):
            yield (turn[:, None] * side**2 + turn).reshape(-1)


def _closure(group: list[Tables]) -> list[Tables]:
    """With every symmetry that follows from these, one after another. Those need no test."""
    found, given = {cells.tobytes() for cells, _ in group}, group.copy()
    for cells, actions in group:
        for more_cells, more_actions in given:
            both = cells[more_cells], np.where(more_actions < 0, -1, actions[more_actions])
            if both[0].tobytes() not in found and len(group) < _LARGEST_GROUP:
                found.add(both[0].tobytes())
                group.append(both)
    return group


def _completed(actions: np.ndarray) -> list[int]:
    whole = actions.copy()
    whole[actions < 0] = np.setdiff1d(np.arange(len(actions)), actions)
    return whole.tolist()


def _entries(board: Board, cells: np.ndarray) -> np.ndarray:
    """The table for a flattened observation."""
    numbers, others = np.split(np.arange(math.prod(board.observation_shape)), [board.num_entries])
    if board.planes_first:
        return np.append(numbers.reshape(-1, len(cells))[:, cells], others)
    return np.append(numbers.reshape(len(cells), -1)[cells], others)


class _Replay:
    """Plays each game's image beside it, and works out on the way which action is whose image.

    An action and its image are legal in the same positions, which rules out most pairs. Those
    that remain are tried, and must give the image of the next position and the same result.
    """

    def __init__(
        self, board: Board, runner: GameRunner, cells: np.ndarray, num_actions: int
    ) -> None:
        self._runner, self._cells, self._entries = runner, cells, _entries(board, cells)
        # For the games and for their images: a hash of where each action has been legal
        self._histories = np.zeros((2, num_actions), np.uint64)
        self._images: dict[int, np.ndarray] = {}  # for an action, those that it may still become
        self._generator, self._num_tries = np.random.default_rng(0), 0

    def expect(self, table: np.ndarray, unknown: Sequence[int]) -> None:
        """Let actions have only the images of an earlier `table`, except for the `unknown` ones."""
        for image, action in enumerate(table.tolist()):
            self._images[action] = np.array([image])
        for action in unknown:
            del self._images[action]

    def has_given_up(self) -> bool:
        """Has it taken too many tries to tell?"""
        return self._num_tries > min(_MOST_TRIES, _MOST_BYTES / self._runner.move_bytes)

    def actions_through(self, batches: Sequence[Playouts]) -> np.ndarray | None:
        """The table of the actions, or None if the symmetry does not hold."""
        if not all(map(self._holds_in, batches)):
            return None
        table = np.full(self._histories.shape[1], -1)
        for action in np.flatnonzero(self._histories[0]).tolist():
            # Of several actions that always did the same, any will do.
            images = self._possible_images(action)
            if len(images) == 1 or action in self._images:
                table[images[table[images] < 0][:1]] = action
        return table

    def _holds_in(self, games: Playouts) -> bool:
        positions, facts = self._runner.start()
        if not self._agree(games.at(0), facts).all():
            return False
        for ply, actions in enumerate(games.actions):
            going = np.flatnonzero(games.reached[ply + 1])
            weights = self._generator.integers(2**40, size=len(going))
            for side, legal in enumerate((games.facts.legal[ply], facts.legal)):
                self._histories[side] += (weights @ legal[going]).astype(np.uint64)
            if not np.array_equal(*np.sort(self._histories)):
                return False
            wanted, images = games.at(ply + 1), np.zeros_like(actions)
            if not self._narrow_down(positions, going, actions, wanted, images):
                return False
            odds, of_images = (
                _chance_of(f, moves)[going]
                for f, moves in ((games.at(ply), actions), (facts, images))
            )
            if not np.allclose(odds, of_images):
                return False
            positions, facts = self._runner.step(positions, images, games.reached[ply + 1])
            if not self._agree(wanted, facts)[going].all():
                return False
        return True

    def _narrow_down(
        self,
        positions: Positions,
        going: np.ndarray,
        actions: np.ndarray,
        wanted: Facts,
        images: np.ndarray,
    ) -> bool:
        """Fill in the `images` of the actions of the games `going` on. False if one has none."""
        options = {action: self._possible_images(action) for action in set(actions[going].tolist())}
        tries = [
            (game, image)
            for game in going.tolist()
            if len(options[actions[game]]) > 1
            for image in options[actions[game]].tolist()
        ]
        self._num_tries += len(tries)
        if self.has_given_up():
            return False
        size = self._runner.num_games
        for first in range(0, len(tries), size):
            game, image = np.resize(tries[first : first + size], (size, 2)).T
            before, right = jax.tree.map(lambda a, g=game: np.asarray(a)[g], (positions, wanted))
            wrong = ~self._agree(right, self._runner.step(before, image, np.ones(size, bool))[1])
            for action in set(actions[game].tolist()):
                refuted = image[wrong & (actions[game] == action)]
                options[action] = options[action][~np.isin(options[action], refuted)]
        self._images |= options
        if not all(map(len, options.values())):
            return False
        images[going] = [options[action][0] for action in actions[going].tolist()]
        return True

    def _possible_images(self, action: int) -> np.ndarray:
        original, images = self._histories
        known = self._images.get(action)
        if known is None:
            return np.flatnonzero(images == original[action])
        return known[images[known] == original[action]]

    def _agree(self, original: Facts, image: Facts) -> np.ndarray:
        """bool[G]: is each position the image of the original, reached with the same result?"""
        count = len(original.reward)
        features = original.cell_features.reshape(count, len(self._cells), -1)[:, self._cells]
        pairs = [
            (original.canonical.reshape(count, -1)[:, self._entries], image.canonical),
            (features, image.cell_features),
            (np.sort(original.action_features, 1), np.sort(image.action_features, 1)),
            (original.legal.sum(1), image.legal.sum(1)),
            (original.seat, image.seat),
            (np.sort(original.chances, 1), np.sort(image.chances, 1)),
        ]
        # Nobody looks at a finished game, so only its result counts, and how it got there.
        alike = [_close(a, b) | (original.terminated & (i > 0)) for i, (a, b) in enumerate(pairs)]
        same_end = original.terminated == image.terminated
        # On the engine's scale, a score can be tiny.
        ours, theirs = (np.column_stack([f.reward, f.rewards]) for f in (original, image))
        return np.all([*alike, same_end, np.isclose(ours, theirs, 1e-4, 1e-9).all(1)], axis=0)


def _chance_of(facts: Facts, moves: np.ndarray) -> np.ndarray:
    """float32[G]: the probability of each game's move, or 0 if a player makes it."""
    by_move = np.pad(facts.chances, ((0, 0), (facts.legal.shape[1] - facts.chances.shape[1], 0)))
    return by_move[np.arange(len(moves)), moves]


def _close(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """bool[G] for two arrays [G, ...]."""
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    same = a == b
    return same.all(1) if a.dtype.kind in "biu" else (same | (abs(a - b) < 1e-5)).all(1)
