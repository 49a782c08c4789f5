"""The study at the start of a run: random games, and all that can be told from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paxzero.base.errors import UserError
from paxzero.base.game import Enviroment, has_hook
from paxzero.study.action_cells import find_action_cells
from paxzero.study.board import possible_boards
from paxzero.study.declared_symmetries import permutation_tables
from paxzero.study.moves import Moves, find_stones, gather_moves
from paxzero.study.playouts import GameRunner, Playouts
from paxzero.study.seats import find_colours, find_relabelling, fit_seat_weights
from paxzero.study.structure import FORMAT_VERSION, Board, Lines, Relabelling, Structure, Symmetry
from paxzero.study.symmetries import prove_symmetries
from paxzero.study.wins import find_connection, find_lines

# Random play stops at whichever comes first. None is a time, so every study finds the same.
_MOST_GAMES = 1024
_MOST_MOVES = 40_000
_MOST_BYTES = 48 * 2**20
_MOST_OPERATIONS = 5e9
_MOST_PLAIN_MOVES = 12_000


class Study(NamedTuple):
    """The structure, and what it rests on."""

    structure: Structure
    num_games: int
    seconds_per_move: float
    symmetries_are_declared: bool


class _View(NamedTuple):
    """The moves on one reading of the observation, with the mover's stones under one mark."""

    board: Board
    moves: Moves
    stones: tuple[int, int] | None
    marks: list[int]  # the second player's order of marks that brings this about
    lines: Lines | None


def study_game(env: Enviroment) -> Study:
    """Play the game at random, always with the same seed."""
    runner = GameRunner(env)
    batches = _random_games(env, runner)
    if not len(batches[0].actions):
        raise UserError(f"{type(env).__name__} has no legal move at its start.")
    observations, cell_features, action_features = (
        np.concatenate([getattr(b.facts, name)[b.reached & ~b.facts.terminated] for b in batches])
        for name in ("canonical", "cell_features", "action_features")
    )
    views = [_view(board, batches) for board in possible_boards(observations, cell_features)]
    board, moves, stones, marks, lines = max(
        views, key=lambda view: len(view.lines.directions) if view.lines else 0
    )
    connection = find_connection(board.grid, moves, stones[0]) if stones and not lines else None
    relabelling = find_relabelling(board.grid, moves, marks, connection)
    # The marks are in order already.
    relabelled = moves.relabelled(relabelling.model_copy(update={"marks": sorted(marks)}))
    if connection and relabelling.cells != sorted(relabelling.cells):
        connection = find_connection(board.grid, relabelled, stones[0]) if stones else None
    if connection and connection.axes[0] != connection.axes[1]:
        connection = None  # the network's inputs need both seats to see the same board

    is_declared = has_hook(env, "symmetries")
    if is_declared:
        symmetries, unproven = _declared(env, observations[0], relabelling), list[int]()
    else:
        symmetries, unproven = prove_symmetries(board, runner, batches)
    changes_nothing = all(order == sorted(order) for _, order in relabelling)
    num_games = runner.num_games * len(batches)
    structure = Structure(
        format_version=FORMAT_VERSION,
        board=board,
        stones=stones,
        relabelling=None if changes_nothing else relabelling,
        action_cells=find_action_cells(relabelled),
        lines=lines,
        connection=connection,
        symmetries=symmetries,
        unproven_actions=unproven,
        seat_weights=fit_seat_weights(_with_marks(moves, marks)),
        action_feature_scales=[
            float(np.abs(np.nan_to_num(feature)).max() or 1) for feature in action_features.T
        ],
        game_length=round(len(moves.action) / num_games, 1),
        num_legal_actions=round(moves.legal.sum() / len(moves.action), 1),
    )
    return Study(structure, num_games, runner.seconds_per_move(), is_declared)


def _random_games(env: Enviroment, runner: GameRunner) -> list[Playouts]:
    generator, batches, num_moves = np.random.default_rng(0), list[Playouts](), 0
    affordable = (
        _MOST_PLAIN_MOVES
        if env.RULES_RUN_ON_THE_HOST
        else _MOST_OPERATIONS / max(runner.operations_per_move(), 1)
    )
    most_moves = min(_MOST_MOVES, _MOST_BYTES / runner.move_bytes, affordable)
    while num_moves < most_moves and len(batches) * runner.num_games < _MOST_GAMES:
        batches.append(runner.play_randomly(generator))
        num_moves += batches[-1].moved.sum()
    return batches


def _view(board: Board, batches: Sequence[Playouts]) -> _View:
    moves, for_the_other = gather_moves(board, batches)
    marks = list(range(len(moves.before)))
    stones = find_stones(moves, for_the_other) if board.grid else None
    if board.grid and not stones and (stones := find_colours(moves)):
        marks[stones[0]], marks[stones[1]] = stones[::-1]
        moves = _with_marks(moves, marks)
    lines = find_lines(board.grid, moves, stones[0]) if stones else None
    return _View(board, moves, stones, marks, lines)


def _with_marks(moves: Moves, marks: list[int]) -> Moves:
    """With two of the second player's marks swapped, or swapped back."""
    if marks == sorted(marks):
        return moves
    cells, actions = (list(range(array.shape[-1])) for array in (moves.before, moves.legal))
    return moves.relabelled(Relabelling(cells=cells, marks=marks, actions=actions))


def _declared(env: Enviroment, start: np.ndarray, relabelling: Relabelling) -> list[Symmetry]:
    """The game's own, or none if they do more than move entries about."""
    tables = permutation_tables(env)
    forms = sorted(
        {
            (*entries.tolist(), -1, *actions.tolist())
            for entries, actions in zip(*tables, strict=True)
        }
        if tables
        else ()
    )
    symmetries = [
        Symmetry(entries=list(form[: start.size]), actions=list(form[start.size + 1 :]))
        for form in forms
    ]
    if relabelling.cells == sorted(relabelling.cells):
        return symmetries
    # A form that swaps the players' aims would undo the relabelling, which does its work anyway.
    return [s for s in symmetries if np.array_equal(start.flat[s.entries], start.flat)]
