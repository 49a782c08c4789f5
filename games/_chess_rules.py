"""The rules of chess, always in the view of the player to move, who plays up the board.

Every square has its own bitboard of the squares that its piece reaches. XLA works out all N of
them side by side, so the legal moves need no loop over pieces and no trial of a move.
"""

import functools
import operator
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.lax import optimization_barrier

from games._chess_variant import KING, PAWN, Variant, tables_of
from paxzero.kit.bitboards import Cells, choose, union

QUIET_PLIES = 100  # the fifty-move rule


class Position(NamedTuple):
    """On N squares, row by row from the top left."""

    board: jax.Array  # int8[N]: the kinds of the mover's pieces, and the other's negated
    castling: jax.Array  # bool[N]: both sides' rooks that may still castle
    en_passant: jax.Array  # int32: the square on which the mover can capture so, or -1
    moves: jax.Array  # uint32[words, N]: a bitboard of the legal targets from each square
    in_check: jax.Array
    ply: jax.Array  # int32: from 0 for White's first move
    halfmove_clock: jax.Array  # int32: the plies since a capture or a pawn's move
    hashes: jax.Array  # uint32[QUIET_PLIES]: of the positions since then, by their clock
    repetitions: jax.Array  # int32: how often this position has been there before


def after_move(variant: Variant, position: Position, action: jax.Array) -> Position:
    """The other player's position after a legal action."""
    tables, columns, board = tables_of(variant), variant.shape[1], position.board
    origin, target, promotion = (
        _at(table, action) for table in (tables.origins, tables.targets, tables.promotions)
    )
    piece, taken = _at(board, origin), _at(board, target)
    origin, target, promotion, piece, taken = optimization_barrier(
        (origin, target, promotion, piece, taken)
    )
    square, is_pawn = np.arange(len(board)), piece == PAWN
    promotion = jnp.where(promotion == 0, variant.kind(variant.promotions[0]), promotion)
    arrival = jnp.where(is_pawn & (target < columns), promotion.astype(jnp.int8), piece)
    is_touched = (square == origin) | (square == target)
    after = jnp.where(is_touched, 0, board)
    castling, passed = position.castling, jnp.int32(-1)
    if variant.double_step:
        is_en_passant = is_pawn & (target == position.en_passant)
        after = jnp.where(is_en_passant & (square == target + columns), 0, after)
        is_double_step = is_pawn & (origin - target == 2 * columns)
        passed = jnp.where(is_double_step, 2 * columns + target % columns, -1)
    if variant.has_castling:
        castling &= ~(is_touched | (piece == KING) & (board > 0))
        kingside, queenside = _castled_squares(variant)
        king, rook = (jnp.where(target > origin, *s) for s in zip(kingside, queenside, strict=True))
        after = jnp.where((taken > 0) & (square == rook), taken, after)
        target = jnp.where(taken > 0, king, target)
    after = jnp.where(square == target, arrival, after)
    after, castling = optimization_barrier((after, castling))
    clock = jnp.where(is_pawn | (taken < 0), 0, position.halfmove_clock + 1)
    turned = (-mirrored(variant, after), mirrored(variant, castling), passed, clock)
    board, castling, passed, clock = optimization_barrier(turned)
    return arrive(variant, board, castling, passed, clock, position.ply + 1, position.hashes)


def arrive(
    variant: Variant,
    board: jax.Array,
    castling: jax.Array,
    passed: jax.Array,
    clock: jax.Array,
    ply: jax.Array,
    hashes: jax.Array,
) -> Position:
    """`passed` is the square that a pawn has just stepped over, or -1."""
    en_passant, moves, in_check = _legal_moves(variant, board, castling, passed)
    keys = np.random.RandomState(0).randint(2**32, size=(3, len(board)), dtype=np.uint32)
    key = (board.astype(jnp.uint32) * keys[0] + castling * keys[1]).sum()
    key += (2 * en_passant + ply % 2).astype(jnp.uint32) * keys[2, 0]
    key, slots = optimization_barrier(key), np.arange(QUIET_PLIES)
    repetitions = ((hashes == key) & (slots < clock)).sum()
    hashes = jnp.where(slots == clock, key, hashes)
    return Position(board, castling, en_passant, moves, in_check, ply, clock, hashes, repetitions)


def is_mate(position: Position) -> jax.Array:
    return position.in_check & ~position.moves.any()


def is_over(variant: Variant, position: Position) -> jax.Array:
    is_drawn = (position.repetitions >= 2) | (position.halfmove_clock >= QUIET_PLIES)
    return ~position.moves.any() | is_drawn | _lacks_material(variant, position.board)


def _legal_moves(
    variant: Variant, board: jax.Array, castling: jax.Array, passed: jax.Array
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """A position's `en_passant`, `moves` and `in_check`."""
    tables, each = tables_of(variant), Cells.each(variant.shape)
    sets = functools.partial(_sets, variant)
    mine, theirs, king = (_cells(variant, where) for where in (board > 0, board < 0, board == KING))
    mine, occupied, king = optimization_barrier((mine, mine | theirs, king))

    # Their pieces see through the king, which cannot flee along the line of a check.
    obstacles = occupied - king.when(board < 0)
    rays = (sets(ray).up_to_first(obstacles, way) for way, ray in tables.rays.items())
    their_pawn_s_leaps = sets(tables.leaps[PAWN].T).when(board == -PAWN)
    leaps = _by_kind(variant, tables.leaps, jnp.where(board == -PAWN, 0, abs(board)))
    leaps, rides, in_sight = optimization_barrier(
        (leaps | their_pawn_s_leaps, _by_kind(variant, tables.rides, abs(board)), union(rays))
    )
    attacks = leaps | (rides & in_sight)
    attacked = attacks.when(board < 0).merged()

    king_square = king.only_cell()
    threats = optimization_barrier(
        _Threats(
            leaps=(board < 0) & (leaps & king).any(),
            rides=(board < 0) & (rides & king).any(),
            between=sets(tables.between).pick(king_square),
        )
    )
    lines = each | threats.between.when(~threats.leaps)
    answers_checks = ~(~lines).when(threats.checks(occupied)).merged()
    pins = lines.when(threats.rides & ((threats.between & occupied).count() == 1)).merged()
    is_pinned = (pins & each).any()
    # The squares before and behind each one, as seen from the king
    in_line = sets(tables.between | tables.between.swapaxes(1, 2)).pick(king_square)
    safe = answers_checks & choose(is_pinned, pins & in_line, ~each)

    pawn_moves = (attacks & occupied) | (sets(tables.pushes) & in_sight) - occupied
    moves = choose(board == PAWN, pawn_moves, attacks) - mine
    moves = choose(board == KING, moves - attacked, moves & safe).when(board > 0)
    if variant.has_castling:
        rooks = castling & (board > 0) & ~is_pinned
        castles = _castles(variant, rooks, king_square, occupied - king, attacked)
        moves |= castles.when(board == KING)
    if variant.double_step:
        captures = _en_passant(variant, board, passed, occupied, threats)
        moves |= each.pick(passed).when((captures & each).any())
        passed = jnp.where(captures.any(), passed, -1)
    return passed, jnp.stack(optimization_barrier(moves).words), (attacked & king).any()


class _Threats(NamedTuple):
    """For each of the N squares: how an opposing piece there would reach the king."""

    leaps: jax.Array  # bool[N]
    rides: jax.Array  # bool[N]: if nothing is between
    between: Cells

    def checks(self, occupied: Cells) -> jax.Array:
        """bool[N]: the pieces that give check, if these squares are occupied."""
        return self.leaps | self.rides & ~(self.between & occupied).any()


def _castles(
    variant: Variant, rooks: jax.Array, king: jax.Array, occupied: Cells, attacked: Cells
) -> Cells:
    """Those of the bool[N] `rooks` that can castle now. `occupied` leaves out the king."""
    between, each = tables_of(variant).between, Cells.each(variant.shape)
    eye = np.eye(len(between), dtype=bool)
    is_free = []
    for targets in _castled_squares(variant):
        king_paths, rook_paths = (_sets(variant, between[t] | eye[t] | eye) for t in targets)
        path = king_paths.pick(king)
        is_free.append(~((path & attacked) | ((path | rook_paths) & occupied) - each).any())
    kingside, queenside = is_free
    return _cells(variant, rooks & jnp.where(np.arange(len(eye)) > king, kingside, queenside))


def _castled_squares(variant: Variant) -> list[tuple[int, int]]:
    """Where the king and the rook end up: on the kingside, and then on the queenside."""
    rows, columns = variant.shape
    first, last = (rows - 1) * columns, rows * columns - 1
    return [(last - 1, last - 2), (first + 2, first + 3)]


def _en_passant(
    variant: Variant, board: jax.Array, passed: jax.Array, occupied: Cells, threats: _Threats
) -> Cells:
    """The pawns that can capture on `passed`. Two pieces leave their squares, so pins won't do."""
    each, beside = Cells.each(variant.shape), passed + variant.shape[1]
    victim, pawns = each.pick(beside).when(passed >= 0), _cells(variant, board == PAWN)
    occupied = (occupied - victim) | each.pick(passed)
    return union(
        pawn.when(~(threats.checks(occupied - pawn) & (np.arange(len(board)) != beside)).any())
        for pawn in (victim.moved((0, side)) & pawns for side in (-1, 1))
    )


def legal_actions(variant: Variant, position: Position) -> jax.Array:
    """bool[A]."""
    tables, (size,) = tables_of(variant), position.board.shape
    word, bit = np.divmod(tables.targets, 32)
    words = position.moves.reshape(-1).at[word * size + tables.origins].get(mode="clip")
    # An action that names a promotion also needs a pawn, of which one word holds those near it.
    columns = variant.shape[1]
    pawns = jnp.where(position.board[columns : 2 * columns] == PAWN, 1 << np.arange(columns), 0)
    needed = np.where(tables.promotions > 0, 1 << tables.origins % columns, 0)
    is_target = words & (np.uint32(1) << bit.astype(np.uint32)) != 0
    return is_target & (needed & ~pawns.sum() == 0)


def _lacks_material(variant: Variant, board: jax.Array) -> jax.Array:
    """Have the kings no company but one knight, or bishops that all stand on one colour?"""
    kind, is_dark = abs(board), np.indices(variant.shape).sum(0).reshape(-1) % 2 == 1
    knights, bishops = (
        functools.reduce(operator.or_, (kind == k for k in variant.kinds_that_move_as(m)), kind < 0)
        for m in "NB"
    )
    others = (kind != 0) & (kind != KING) & ~knights & ~bishops
    # Three counts in one sum. A piece that could help to mate counts as two knights.
    knight, light, dark = 1, 1 << 10, 1 << 20
    total = (knight * (knights + 2 * others) + bishops * np.where(is_dark, dark, light)).sum()
    only_bishops = (total % dark == 0) | ((total < dark) & (total % light == 0))
    return ((total == knight) | only_bishops) & (variant.movements[0] == "K")


def mirrored(variant: Variant, squares: jax.Array) -> jax.Array:
    """[N]: with the ranks in the reverse order, as for the other player."""
    return squares.reshape(variant.shape)[::-1].reshape(-1)


def _at(table: jax.Array | np.ndarray, index: jax.Array) -> jax.Array:
    return jnp.asarray(table).at[index].get(mode="clip")


def _cells(variant: Variant, where: jax.Array) -> Cells:
    """The set of the squares where bool[N] is true."""
    return Cells.of(where.reshape(variant.shape))


def _sets(variant: Variant, table: np.ndarray) -> Cells:
    """A constant bool[..., N] as sets of squares."""
    return Cells.fixed(table.reshape(*table.shape[:-1], *variant.shape))


def _by_kind(variant: Variant, table: np.ndarray, kinds: jax.Array) -> Cells:
    """For each of the N squares, its set in bool[K + 1, N, N] for its piece's kind."""
    used = [kind for kind, moves in enumerate(table) if moves.any()] or [0]
    return union(_sets(variant, table[kind]).when(kinds == kind) for kind in used)
