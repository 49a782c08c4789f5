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
from agents._named_moves import Parts, parts_of, reach
from agents._stack_inputs import stack_inputs
from paxzero.backend.products import transposed
from paxzero.backend.rows import in_memory_order, take_rows
from paxzero.game.move_lists import at_entries
from paxzero.game.networks import Context
from paxzero.study.structure import Board, Structure, seat_clues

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
    others: jax.Array | None  # float32[G, B]: what stands beside the board, and counts
    parts: Parts | None  # where moves are named. `action_features` then go by the list's entries.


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
    flat, planes = _of_the_board(structure, marks, amounts)
    flat.append(side)
    landing = parts = None
    if structure.named_moves:
        parts = parts_of(structure, context, seat)
        on_cells, words = reach(structure, parts, legal.T, marks)
        planes, flat = jax.lax.optimization_barrier(([*planes, on_cells], [*flat, words]))
    if cells.drops:
        is_blank = cells.blanks(marks)
        blanks_below = _lies_below(structure).T @ is_blank
        planes.append(jnp.stack([is_blank & (blanks_below == 0), blanks_below == 1]))
        landing = planes[-1]
    for listed in () if cells.drops else filter(any, (cells.fills, cells.empties)):
        table = _membership(listed, board.num_cells)
        planes.append(((table / np.maximum(table.sum(0), 1) ** 0.5).T @ legal)[None])
        flat.append(planes[-1])
    is_on_cells = board.grid and any(cells.fills) and not cells.drops
    if not (is_on_cells or parts) and len(legal) <= _LONGEST_LIST:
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
    stacked = in_memory_order(stacked) if parts else stacked
    if board.grid and not cells.drops:
        flat.append(_squashed(sum_over_cells(stacked)))
    others = [_beside_the_board(board, observations)] if board.others else []
    if parts and board.grid:
        others.append(sum_over_cells(stacked) * _scales_of_counts(structure, len(stacked)))
    leads = [side, *(side * (1.0 * own - other) for own, other in patterns.pairs)]
    return Inputs(
        planes=stacked,
        flat=jnp.concatenate([part.reshape(-1, count) for part in flat], dtype=np.float32),
        by_colour=jnp.concatenate([part.reshape(-1, count) for part in leads], dtype=np.float32),
        landing=None if landing is None else landing[0],
        action_features=action_features,
        seat=seat,
        others=jnp.concatenate(others) if others else None,
        parts=parts,
    )


def _scales_of_counts(structure: Structure, num_planes: int) -> np.ndarray:
    """[F, 1]. One piece more or less is a large change, and one legal move a small one."""
    board = structure.board
    is_piece = ~np.array([plane.is_uniform for plane in board.planes])[board.mark_ranges()[0]]
    is_piece = is_piece[marks_for_the_tower(board)]
    is_piece = np.pad(is_piece, (0, num_planes - len(is_piece)))
    return np.where(is_piece, 4 / board.num_cells**0.5, 4 / board.num_cells)[:, None].astype("f")


def _beside_the_board(board: Board, observations: jax.Array) -> jax.Array:
    """One-hot features of the numbers, and the size of those with more than two values."""
    values = observations[:, board.num_entries :].astype(jnp.float32).T[:, None]
    is_varied = np.array([len(plane.values) != 2 for plane in board.others])
    features = [board.beside.to_marks(values), _amounts(board.beside, values)[is_varied]]
    return jnp.concatenate(features, dtype=np.float32)[:, 0]


def _amounts(board: Board, values: jax.Array) -> jax.Array:
    """[P, N, B] `values`, on a scale on which random play reached 1."""
    blank, scale = np.array([(p.blank, p.scale) for p in board.planes], "f").T[..., None, None]
    return jnp.clip((values - blank) / scale, -_LARGEST_AMOUNT, _LARGEST_AMOUNT)


def _of_the_board(
    structure: Structure, marks: jax.Array, amounts: jax.Array
) -> tuple[list[jax.Array], list[jax.Array]]:
    """The MLP's inputs and the tower's, from `marks` [K, N, B] and `amounts` [P, N, B]."""
    board = structure.board
    is_uniform = np.array([plane.is_uniform for plane in board.planes])
    is_varied = _is_varied(board)
    is_uniform_mark = is_uniform[board.mark_ranges()[0]]
    flat = [take_rows(marks, ~is_uniform_mark), take_rows(amounts, is_varied & ~is_uniform)]
    flat += [take_rows(marks[:, 0], is_uniform_mark), take_rows(amounts[:, 0], is_uniform)]
    amounts = take_rows(amounts, amounts_for_the_tower(structure))
    return flat, [take_rows(marks, marks_for_the_tower(board)), amounts]


def _is_varied(board: Board) -> np.ndarray:
    """bool[P]. Marks say all that there is to say of a plane with few values."""
    return np.array([len(plane.values) not in (2, 3) or not board.grid for plane in board.planes])


def amounts_for_the_tower(structure: Structure) -> np.ndarray:
    """bool[P]. Pieces that move come in many kinds, so there it pays to leave some out."""
    return _is_varied(structure.board) | (not structure.named_moves)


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
    values, legal = in_memory_order(values), jax.lax.optimization_barrier(legal)
    marks = board.to_marks(values)
    if new and new.marks != sorted(new.marks):
        marks = jnp.where(seat, marks[np.array(new.marks)], marks)
    if legal is None:
        legal = _guess_legal(structure, marks, context)
    elif context.hidden is not None:
        legal = jnp.where(context.hidden, _guess_legal(structure, marks, context), legal)
    return marks, _amounts(board, values), legal, action_features, seat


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
    columns = transposed(observations.reshape(count, -1)[:, : board.num_entries])
    if board.planes_first:
        planes = columns.reshape(-1, board.num_cells, count).astype(jnp.float32)
    else:
        planes = columns.reshape(board.num_cells, -1, count).swapaxes(0, 1).astype(jnp.float32)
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
    features = context.action_features
    if features is None:
        features = jnp.zeros((count, structure.num_actions, len(scales)))
    if structure.named_moves:
        features = at_entries(features, context.actions)
    return jnp.clip(features / scales, -_LARGEST_AMOUNT, _LARGEST_AMOUNT).T


def _guess_legal(structure: Structure, marks: jax.Array, context: Context) -> jax.Array:
    """bool[A, B]: the actions whose cells hold what they need. Of named moves, none."""
    if structure.named_moves:
        length = structure.num_actions if context.actions is None else context.actions.shape[1]
        return jnp.zeros((length, marks.shape[2]), bool)
    cells = structure.action_cells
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
