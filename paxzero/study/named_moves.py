"""Finds what each move names, in a game where pieces move or whose rules say so themselves."""

from collections import Counter
from typing import Any

import numpy as np

from paxzero.base.errors import UserError
from paxzero.game.compiled_game import Enviroment, has_hook
from paxzero.study.action_cells import find_action_cells, share_by_action
from paxzero.study.moves import Moves, uniform_marks
from paxzero.study.structure import NUM_ROLES, ActionCells, NamedMoves, Relabelling

_MOST_MOVERS = 8
_FEW_STEPS = 8
_MOST_WORDS = 256  # for actions that their cells do not tell apart; further ones share them
_SHARE_WITH_TWO_CELLS = 0.25  # of the legal moves, from which a game's pieces count as moving


def find_named_moves(
    env: Enviroment,
    grid: tuple[int, ...],
    moves: Moves,
    relabelling: Relabelling,
    width: int,
) -> tuple[ActionCells, NamedMoves | None]:
    """The cells that actions change or, in their place, the parts that moves name.

    A network scores a few kinds of step faster with a plane for each than move by move.
    `moves` hold after the `relabelling`. `width` is that of `action_parts`, or 0.
    """
    found, movers = find_action_cells(moves), _find_movers(moves)
    nothing: list[Any] = [[]] * env.num_actions()
    no_cells = ActionCells(fills=nothing, empties=nothing, drops=False, needs=nothing)
    if width:
        return no_cells, NamedMoves(
            tables=[], width=width, num_words=env.num_words(), movers=movers
        )
    if has_hook(env, "action_cells"):
        first = _declared_cells(env, num_cells=moves.before.shape[2])
        second = np.where(first < 0, -1, np.argsort(relabelling.cells)[first])
    else:
        first = _found_cells(found, moves, movers)
        second = first[np.argsort(relabelling.actions)]
    has_two, times_legal = (first[:, :2] >= 0).all(1), moves.legal.sum(0)
    if found.drops or np.average(has_two, weights=times_legal) < _SHARE_WITH_TWO_CELLS:
        return found, None
    if _num_steps(first[has_two], times_legal[has_two], grid) <= _FEW_STEPS:
        return _with_both_ends(found, first), None
    words = _words_for(first)
    of_second = words if has_hook(env, "action_cells") else words[np.argsort(relabelling.actions)]
    tables = [np.column_stack(both).tolist() for both in ((first, words), (second, of_second))]
    return no_cells, NamedMoves(
        tables=tables[: 1 + (tables[0] != tables[1])],
        width=NUM_ROLES + 1,
        num_words=int(words.max()) + 1,
        movers=movers,
    )


def _num_steps(cells: np.ndarray, times_legal: np.ndarray, grid: tuple[int, ...]) -> int:
    """How many offsets between two cells make up nearly all of the legal moves."""
    origins, targets = (np.transpose(np.unravel_index(cells[:, role], grid)) for role in (0, 1))
    _, step = np.unique(targets - origins, axis=0, return_inverse=True)
    shares = np.sort(np.bincount(step.ravel(), times_legal))[::-1] / times_legal.sum()
    return 1 + int((np.cumsum(shares) < 0.99).sum())


def _with_both_ends(found: ActionCells, cells: np.ndarray) -> ActionCells:
    """An action that does not always empty one cell and fill another gets its two `cells`."""
    fills, empties = list(found.fills), list(found.empties)
    for action, (origin, target) in enumerate(cells[:, :2].tolist()):
        if min(origin, target) >= 0 and not (fills[action] and empties[action]):
            fills[action], empties[action] = [target], [origin]
    return found.model_copy(update={"fills": fills, "empties": empties})


def _declared_cells(env: Enviroment, num_cells: int) -> np.ndarray:
    cells = np.asarray(env.action_cells())
    is_a_table = cells.ndim == 2 and len(cells) == env.num_actions() and cells.dtype.kind in "iu"
    if (
        not is_a_table
        or cells.shape[1] > NUM_ROLES
        or not np.isin(cells, range(-1, num_cells)).all()
    ):
        raise UserError(
            f"{type(env).__name__}.action_cells must give a row for each of the "
            f"{env.num_actions()} actions, with up to {NUM_ROLES} ints: a cell from 0 to "
            f"{num_cells - 1}, or -1 for none."
        )
    return np.pad(cells.astype(int), ((0, 0), (0, NUM_ROLES - cells.shape[1])), constant_values=-1)


def _found_cells(found: ActionCells, moves: Moves, movers: list[int]) -> np.ndarray:
    """int[A, 3]: the cell that an action empties, the one that it fills, and one more.

    Where a piece can be followed, they are the cells that it mostly leaves and reaches. So an
    action that is a step in one position and a jump in another still has two.
    """
    before, after = moves.before[movers], moves.after[movers]
    leaves, arrives = (before & ~after).any(0), (after & ~before).any(0)
    shares = np.stack([share_by_action(moves, cells) for cells in (leaves, arrives)], 1)
    is_followed = (shares.max(2) >= 0.5).all(1) & (np.median(arrives.sum(1)) <= 2)
    rows = []
    for action, (empties, fills) in enumerate(zip(found.empties, found.fills, strict=True)):
        ends = [(cells or [-1])[0] for cells in (empties, fills)]
        ends = shares[action].argmax(1).tolist() if is_followed[action] else ends
        rows.append([*ends, next((cell for cell in fills + empties if cell not in ends), -1)])
    cells = np.array(rows)
    if np.average(cells[:, 2] >= 0, weights=moves.legal.sum(0)) < _SHARE_WITH_TWO_CELLS:
        cells[:, 2] = -1  # which saves the network time
    return cells


def _words_for(cells: np.ndarray) -> np.ndarray:
    """int[A]: numbers the actions that have the same cells, as promotions to various pieces do."""
    seen: Counter[tuple[int, ...]] = Counter()
    words = []
    for row in map(tuple, cells.tolist()):
        words.append(seen[row] % _MOST_WORDS)
        seen[row] += 1
    return np.array(words)


def _find_movers(moves: Moves) -> list[int]:
    """The marks that one move takes from one cell and puts on another, the commonest first."""
    arrives, leaves = (moves.after & ~moves.before).any(2), (moves.before & ~moves.after).any(2)
    counts = (arrives & leaves).sum(1) * ~uniform_marks(moves.before[:, ::8])
    order = np.argsort(-counts, kind="stable")[:_MOST_MOVERS]
    return sorted(order[counts[order] > counts.max() / 50].tolist())
