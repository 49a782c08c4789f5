"""From an observation to the default network's inputs, by what the study found.

There are B positions with N cells and A actions. The batch comes last in every array, so that XLA
vectorises across it.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from agents._line_planes import line_inputs, shadowed
from agents._link_planes import link_planes
from agents._stack_inputs import stack_inputs
from paxzero.game.networks import Context
from paxzero.study.structure import ActionCells, Board, Structure, seat_clues

_LARGEST_AMOUNT = 8  # times the largest that random play met
_ANYTHING = -2  # in place of a mark that a cell must have, where -1 is blank
_MOST_KINDS = 8  # a uniform plane with more values is a count, and the tower gets only its size
_LONGEST_LIST = 256  # of lines or of legal moves, each of which is an input


class Inputs(NamedTuple):
    """All but `seat` are relabelled for the second player.

    If the structure `goes_by_colour`, the first player's stones stand where the mover's would, and
    `by_colour` holds only the side to move.
    """

    planes: jax.Array  # float32[F, N, B]
    flat: jax.Array  # float32[D, B]
    by_colour: jax.Array  # float32[E, B]: the first player's lead, where `flat` has the mover's
    landing: jax.Array | None  # bool[N, B]: where stones drop, the cells that they would land on
    action_features: jax.Array | None  # float32[features, A, B]
    seat: jax.Array  # bool[B]: is the second player to move?


def network_inputs(structure: Structure, observations: jax.Array, context: Context) -> Inputs:
    """What the `context` lacks is guessed from the observation."""
    board, cells = structure.board, structure.action_cells
    marks, amounts, legal, action_features, seat = _in_the_first_player_s_terms(
        structure, observations, context
    )
    side, count = jnp.where(seat, -1.0, 1.0), len(observations)
    if structure.goes_by_colour and structure.stones:
        order, swapped = np.arange(len(marks)), np.array(structure.stones)
        order[swapped] = swapped[::-1]
        marks = jnp.where(seat, marks[order], marks)
    flat, planes = _of_the_board(board, marks, amounts)
    flat.append(side)
    landing = None
    if cells.drops:
        is_blank = cells.blanks(marks)
        blanks_below = _lies_below(structure).T @ is_blank
        planes.append(jnp.stack([is_blank & (blanks_below == 0), blanks_below == 1]))
        landing = planes[-1]
    for listed in () if cells.drops else filter(any, (cells.fills, cells.empties)):
        reach = _membership(listed, board.num_cells)
        planes.append(((reach / np.maximum(reach.sum(0), 1) ** 0.5).T @ legal)[None])
        flat.append(planes[-1])
    is_on_cells = board.grid and any(cells.fills) and not cells.drops
    if not is_on_cells and len(legal) <= _LONGEST_LIST:
        flat.append(legal)
    patterns = _patterns(structure, marks, landing)
    flat += patterns.flat
    if action_features is not None:
        offered = jnp.where(legal, action_features, 0)
        flat += [offered.max(1), offered.min(1), _squashed(offered.sum(1))]

    turn = _more_about_the_turn(structure, context, count)
    flat += turn
    planes += [
        *patterns.planes,
        *(jnp.broadcast_to(x, marks.shape[1:])[None] for x in (side, *turn)),
    ]
    stacked = jnp.concatenate(planes, dtype=np.float32)
    if board.grid and not cells.drops:
        flat.append(_squashed(sum_over_cells(stacked)))
    leads = [side, *(side * (1.0 * own - other) for own, other in patterns.pairs)]
    return Inputs(
        planes=stacked,
        flat=jnp.concatenate([part.reshape(-1, count) for part in flat], dtype=np.float32),
        by_colour=jnp.concatenate([part.reshape(-1, count) for part in leads], dtype=np.float32),
        landing=None if landing is None else landing[0],
        action_features=action_features,
        seat=seat,
    )


def _of_the_board(
    board: Board, marks: jax.Array, amounts: jax.Array
) -> tuple[list[jax.Array], list[jax.Array]]:
    """The MLP's inputs and the tower's, from `marks` [K, N, B] and `amounts` [P, N, B]."""
    is_uniform = np.array([plane.is_uniform for plane in board.planes])
    num_values = np.array([len(plane.values) for plane in board.planes])
    # Marks say all that there is to say of a plane with few values.
    is_varied = ~np.isin(num_values, (2, 3)) | (not board.grid)
    if not is_uniform.any():
        return [marks, amounts[is_varied]], [marks, amounts]
    plane_of = board.mark_ranges()[0]
    by_cell = [marks[~is_uniform[plane_of]], amounts[is_varied & ~is_uniform]]
    once = [marks[:, 0][is_uniform[plane_of]], amounts[:, 0][is_uniform]]
    return by_cell + once, [marks[marks_for_the_tower(board)], amounts]


def marks_for_the_tower(board: Board) -> np.ndarray:
    """bool[K]: all but the marks of counts."""
    is_a_count = np.array([p.is_uniform and len(p.values) > _MOST_KINDS for p in board.planes])
    return ~is_a_count[board.mark_ranges()[0]]


def _more_about_the_turn(structure: Structure, context: Context, count: int) -> list[jax.Array]:
    """Each [B]: whether chance moves next, and whether it is the turn of each later player."""
    is_chance, seat = (
        jnp.zeros(count) if x is None else x for x in (context.is_chance, context.seat)
    )
    return [is_chance] * structure.has_chance + [seat == n for n in range(2, structure.num_players)]


class _Patterns(NamedTuple):
    planes: list[jax.Array]  # each [F, N, B]
    flat: list[jax.Array]  # each [..., B]
    pairs: list[jax.Array]  # each [2, ..., B]: the same for the mover and for the other player


def _patterns(structure: Structure, marks: jax.Array, landing: jax.Array | None) -> _Patterns:
    """How near each side is to winning. `landing` is bool[2, N, B]: the next two cells to fill."""
    if not structure.stones:
        return _Patterns([], [], [])
    grid, (own, other) = structure.board.grid, (stones := marks[np.array(structure.stones)])
    if structure.connection:
        boards = (own.astype(jnp.int8) - other).T.reshape(-1, *grid)
        return _Patterns([link_planes(boards, structure.connection)], [], [stones])
    if not structure.lines:
        return _Patterns([], [], [stones])
    if structure.goes_by_colour and landing is not None:
        tables = _membership(structure.action_cells.fills, len(own)), _lies_below(structure)
        planes, flat = stack_inputs(grid, structure.lines, *tables, stones, landing)
        return _Patterns([planes], flat, [])
    found = line_inputs(grid, structure.lines, own, other)
    wins, lines, by_action = found.wins, found.lines, []
    if landing is not None:  # in a network that was stored before `goes_by_colour`
        wins, lines = shadowed(grid, structure.lines, found, _lies_below(structure))
        stacks = _membership(structure.action_cells.fills, len(own))
        by_action = [stacks @ (found.threats * cells) for cells in landing]
    pairs = [2.0 * wins, *[lines] * (2 * lines.shape[1] <= _LONGEST_LIST)]
    return _Patterns([found.planes], pairs + by_action, [stones, *pairs])


def _in_the_first_player_s_terms(
    structure: Structure, observations: jax.Array, context: Context
) -> tuple[jax.Array, jax.Array, jax.Array, jax.Array | None, jax.Array]:
    """Marks [K, N, B], scaled values [P, N, B], legal moves [A, B], action features, the seat."""
    board, new = structure.board, structure.relabelling
    values = _values(structure, observations, context.cell_features)
    seat = _guess_seat(structure, values) if context.seat is None else context.seat == 1
    legal = None if context.legal is None else context.legal.T
    action_features = _action_features(structure, context, len(observations))
    if new:
        values = reorder(values, new.cells, seat)
        legal, action_features = (
            a if a is None else reorder(a, new.actions, seat) for a in (legal, action_features)
        )
    # Without the barrier, XLA would gather these again for each use.
    values, legal = jax.lax.optimization_barrier((values, legal))
    marks = board.to_marks(values)
    if new and new.marks != sorted(new.marks):
        marks = jnp.where(seat, marks[np.array(new.marks)], marks)
    blank, scale = np.array([(p.blank, p.scale) for p in board.planes], "f").T[..., None, None]
    amounts = jnp.clip((values - blank) / scale, -_LARGEST_AMOUNT, _LARGEST_AMOUNT)
    if legal is None:
        legal = _guess_legal(structure.action_cells, marks)
    elif context.hidden is not None:
        legal = jnp.where(context.hidden, _guess_legal(structure.action_cells, marks), legal)
    return marks, amounts, legal, action_features, seat


def sum_over_cells(planes: jax.Array) -> jax.Array:
    """[F, B] from [F, N, B]. On a CPU, XLA takes a sum far faster as a product."""
    return jnp.matmul(np.ones((len(planes), 1, planes.shape[1]), np.float32), planes)[:, 0]


def guess_seat(structure: Structure, observations: jax.Array) -> jax.Array:
    """bool[B]: is the second player likelier to be moving?"""
    return _guess_seat(structure, _values(structure, observations, None))


def _guess_seat(structure: Structure, values: jax.Array) -> jax.Array:
    clues = seat_clues(structure.board.to_marks(values), jnp)
    return np.array(structure.seat_weights, np.float32) @ clues > 0


def reorder(rows: jax.Array, order: list[int], chosen: jax.Array) -> jax.Array:
    """[..., n, B] with its n rows in this order, in the `chosen` [B] positions."""
    if order == sorted(order):
        return rows
    return jnp.where(chosen, rows[..., np.array(order), :], rows)


def _squashed(total: jax.Array) -> jax.Array:
    return jnp.sign(total) * jnp.log1p(jnp.abs(total))


def _values(structure: Structure, observations: jax.Array, features: jax.Array | None) -> jax.Array:
    """float32[P, N, B]. Features that are not given count as blank."""
    board, count = structure.board, len(observations)
    planes = board.to_planes(observations.astype(jnp.float32)).swapaxes(1, 2)
    blanks = np.array([plane.blank for plane in board.planes[len(planes) :]], np.float32)
    if not len(blanks):
        return planes
    shape = (count, board.num_cells, len(blanks))
    extra = jnp.broadcast_to(blanks, shape) if features is None else features.reshape(shape)
    return jnp.concatenate([planes, extra.T])


def _action_features(structure: Structure, context: Context, count: int) -> jax.Array | None:
    scales = np.array(structure.action_feature_scales, np.float32)
    if not len(scales):
        return None
    if context.action_features is None:
        return jnp.zeros((len(scales), structure.num_actions, count))
    return jnp.clip(context.action_features / scales, -_LARGEST_AMOUNT, _LARGEST_AMOUNT).T


def _guess_legal(cells: ActionCells, marks: jax.Array) -> jax.Array:
    """bool[A, B]: the actions whose cells hold what they need."""
    (_, num_cells, count), blanks = marks.shape, cells.blanks(marks)
    # A pass, or an action that is never legal, has no cells where others have.
    has_cells = list(map(any, zip(cells.needs, cells.fills, cells.empties, strict=True)))
    legal = jnp.array(has_cells if any(cells.fills) else [True] * len(has_cells))[:, None]
    for index in range(2):
        pairs = [needs[index] if index < len(needs) else (0, _ANYTHING) for needs in cells.needs]
        cell, mark = np.array(pairs).T
        marked = marks.reshape(-1, count)[mark.clip(0) * num_cells + cell]
        legal &= jnp.where(mark[:, None] >= 0, marked, blanks[cell] | (mark[:, None] == _ANYTHING))
    return legal


def _membership(cells_by_action: list[list[int]], num_cells: int) -> np.ndarray:
    """float32[A, N]."""
    table = np.zeros((len(cells_by_action), num_cells), np.float32)
    for action, cells in enumerate(cells_by_action):
        table[action, cells] = 1
    return table


def _lies_below(structure: Structure) -> np.ndarray:
    """float32[N, N]: 1 where the first cell is filled before the second, by the same action."""
    table = np.zeros((structure.board.num_cells,) * 2, np.float32)
    for stack in structure.action_cells.fills:
        table[np.ix_(stack, stack)] = np.triu(np.ones(len(stack)), 1)
    return table
