"""Finds how the second player's view differs from the first's, and how to tell the two apart."""

from collections import defaultdict

import numpy as np
import scipy.sparse.linalg

from paxzero.study.action_cells import certain_changes
from paxzero.study.moves import Moves, grid_turns, uniform_marks
from paxzero.study.structure import Connection, Relabelling, seat_clues

_CLEARLY_BETTER = 0.15
_ENOUGH_POSITIONS = 3000


def find_colours(moves: Moves) -> tuple[int, int] | None:
    """For an observation that shows both players the same board: the mark that each one adds."""
    gain = moves.after.sum(2) - moves.before.sum(2)
    gain[uniform_marks(moves.before)] = 0
    first, second = (gain[:, moves.seat == seat].sum(1) / len(moves.seat) for seat in (0, 1))
    own, other = int((first - second).argmax()), int((second - first).argmax())
    is_clear = min(first[own] - second[own], second[other] - first[other]) > 0.02
    is_stone = min(first[own], second[other]) >= 0 and max(first[own], second[other]) < 3
    return (own, other) if is_clear and is_stone else None


def find_relabelling(
    grid: tuple[int, ...],
    moves: Moves,
    marks: list[int],
    connection: Connection | None,
    num_players: int,
) -> Relabelling:
    """The turn of the board under which both seats' boards, moves and aims look most alike.

    It needs no proof. The network also gets the seat, so a poor choice only slows its learning.
    """
    turns, actions = grid_turns(grid), list(range(moves.legal.shape[1]))
    first, second = (moves.where(moves.seat == seat) for seat in (0, 1))
    if not grid or num_players != 2 or not len(first.action) or not len(second.action):
        return Relabelling(cells=list(range(moves.before.shape[2])), marks=marks, actions=actions)
    changes = [certain_changes(side) for side in (first, second)]
    played = [np.bincount(side.action, minlength=len(actions)) for side in (first, second)]
    boards = first.before.mean(1), second.before.mean(1)

    options = []
    for cells in turns:
        order, unmatched = _match_actions(changes, played, np.argsort(cells))
        unlike = np.abs(boards[0] - boards[1][:, cells]).sum() / max(np.sum(boards), 1e-9)
        if connection:
            swaps_axes = abs(cells[1] - cells[0]) > 1
            unlike += (connection.axes[0] != connection.axes[1]) != swaps_axes
        options.append((unlike + unmatched, cells.tolist(), order))
    least = min(option[0] for option in options)
    _, cells, order = next(option for option in options if option[0] <= least + _CLEARLY_BETTER)
    return Relabelling(cells=cells, marks=marks, actions=order)


def _match_actions(
    changes: list[list[tuple[list[int], list[int]]]], played: list[np.ndarray], goes_to: np.ndarray
) -> tuple[list[int], float]:
    """For each of the first player's actions, the second's that changes the same cells.

    Also the share of the first player's moves that have no such partner.
    """
    partners = defaultdict(list)
    for action in np.flatnonzero(played[1]).tolist():
        partners[str([sorted(goes_to[c].tolist()) for c in changes[1][action]])].append(action)
    order = np.full(len(played[0]), -1)
    for action in np.flatnonzero(played[0]).tolist():
        if found := partners[str(list(changes[0][action]))]:
            order[action] = found.pop(found.index(action) if action in found else 0)
    unmatched = played[0][order < 0].sum() / played[0].sum()
    # The rest keep their numbers where those are free.
    keep = (order < 0) & ~np.isin(np.arange(len(order)), order)
    order[keep] = np.flatnonzero(keep)
    order[order < 0] = np.setdiff1d(np.arange(len(order)), order)
    return order.tolist(), float(unmatched)


def fit_seat_weights(moves: Moves) -> list[float]:
    """Weights for `seat_clues`, with a positive sum where the second player is likelier to move."""
    step = 1 + 2 * (len(moves.seat) // (2 * _ENOUGH_POSITIONS))
    clues, seats = (
        seat_clues(moves.before[:, ::step].swapaxes(1, 2)).T,
        2.0 * moves.seat[::step] - 1,
    )
    weights = scipy.sparse.linalg.lsqr(clues.astype(float), seats, iter_lim=30)[0]
    return (weights.round(2) + 0.0).tolist()
