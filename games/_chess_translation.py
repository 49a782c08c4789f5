"""Between the rules' arrays, which are in the mover's view, and what people see and write."""

import functools
import re
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from games import _chess_rules as rules
from games._chess_fen import SIDES, Diagram, letter_of
from games._chess_notation import Move
from games._chess_rules import QUIET_PLIES, Position
from games._chess_variant import PAWN, Variant, tables_of


def diagram_of(variant: Variant, position: Position) -> Diagram:
    ply, en_passant = int(position.ply), int(position.en_passant)
    player, seen = ply % 2, _squares_seen(variant.shape, ply % 2)
    own, other = (letter_of(variant.kinds, side) for side in (player, 1 - player))
    letters = ["", *own, *reversed(other)]  # by kind, with the negative ones from the end
    return Diagram(
        variant.shape,
        tuple(letters[kind] for kind in np.asarray(position.board)[seen].tolist()),
        player,
        castling=tuple(np.flatnonzero(np.asarray(position.castling)[seen]).tolist()),
        en_passant=None if en_passant < 0 else seen[en_passant],
        halfmove_clock=int(position.halfmove_clock),
        move_number=ply // 2 + 1,
    )


def set_up(variant: Variant, diagram: Diagram) -> tuple[Position, np.int8, np.bool_]:
    """The position, its player, and whether the game is over. Raises ValueError with the cause."""
    _check_pieces(variant, diagram)
    waiting = diagram._replace(player=1 - diagram.player, en_passant=None)
    if _position_of(variant, waiting)[0].in_check:
        raise ValueError(f"{SIDES[waiting.player]} is in check, but is not to move.")
    position, is_over = _position_of(variant, diagram)
    return position, np.int8(diagram.player), is_over


def legal_moves(variant: Variant, diagram: Diagram, position: Position) -> dict[int, Move]:
    """By their actions."""
    tables, words = tables_of(variant), np.asarray(position.moves)
    word, bit = np.divmod(tables.targets, 32)
    is_target = words[word, tables.origins] >> bit & 1 == 1
    is_pawn = np.asarray(position.board)[tables.origins] == PAWN
    legal = np.flatnonzero(is_target & (is_pawn | (tables.promotions == 0)))
    return {action: move_of(variant, diagram, action) for action in legal.tolist()}


def squares_of(variant: Variant, player: int, action: int) -> tuple[int, int]:
    """The two of a diagram that the player's action joins."""
    tables, seen = tables_of(variant), _squares_seen(variant.shape, player)
    return seen[tables.origins[action]], seen[tables.targets[action]]


def move_of(variant: Variant, diagram: Diagram, action: int) -> Move:
    """What an action is in this position, legal or not."""
    tables, (origin, target) = tables_of(variant), squares_of(variant, diagram.player, action)
    if kind := tables.promotions[action]:
        return Move(origin, target, variant.kinds[kind - 1])
    is_pawn = diagram.squares[origin] == letter_of("P", diagram.player)
    promotes = is_pawn and tables.targets[action] < variant.shape[1]
    return Move(origin, target, variant.promotions[0] if promotes else "")


def action_in_uci(variant: Variant, diagram: Diagram, text: str) -> int:
    """The action for two squares and perhaps a promotion, legal or not. Raises ValueError."""
    if said := re.fullmatch(r"([a-z][0-9]+)([a-z][0-9]+)([a-z]?)", text.strip().lower()):
        tables, seen = tables_of(variant), _squares_seen(variant.shape, diagram.player)
        origin, target = (seen[diagram.square(name)] for name in said.group(1, 2))
        for action in np.flatnonzero((tables.origins == origin) & (tables.targets == target)):
            if said[3].upper() in ("", move_of(variant, diagram, int(action)).promotion):
                return int(action)
    raise ValueError(f"{text[:40]!r} is not a legal move here.")


@functools.cache
def _squares_seen(shape: tuple[int, int], player: int) -> list[int]:
    """For each square of a diagram, its number in the player's view, and the other way round."""
    squares = np.arange(shape[0] * shape[1]).reshape(shape)
    return squares[:: -1 if player else 1].reshape(-1).tolist()


def _check_pieces(variant: Variant, diagram: Diagram) -> None:
    if diagram.shape != variant.shape:
        sizes = ("{1} files and {0} ranks".format(*each.shape) for each in (diagram, variant))
        raise ValueError("The FEN has {}, but this game has {}.".format(*sizes))
    if unknown := sorted(set("".join(diagram.squares).upper()) - set(variant.kinds)):
        raise ValueError(f"The FEN has the piece {unknown[0]}, but this game has {variant.kinds}.")
    for player, side in enumerate(SIDES):
        if (count := diagram.squares.count(letter_of("K", player))) != 1:
            raise ValueError(f"{side} must have one king, but has {count}.")
    columns = variant.shape[1]
    if "P" in "".join(diagram.squares[:columns] + diagram.squares[-columns:]).upper():
        raise ValueError("A pawn cannot stand on the first or the last rank.")


def _position_of(variant: Variant, diagram: Diagram) -> Any:
    seen, squares = _squares_seen(variant.shape, diagram.player), diagram.squares
    board = [variant.kind(p) * (1 if p.islower() == diagram.player else -1) for p in squares]
    castling = np.isin(seen, diagram.castling) & variant.has_castling
    passed = seen[diagram.en_passant] if diagram.en_passant and variant.double_step else -1
    ply = 2 * diagram.move_number - 2 + diagram.player
    counts = np.array([passed, diagram.halfmove_clock, ply], np.int32)
    return jax.device_get(_arrive(variant, np.array(board, np.int8)[seen], castling, *counts))


@functools.partial(jax.jit, static_argnums=0)
def _arrive(variant: Variant, *fields: jax.Array) -> tuple[Position, jax.Array]:
    board, castling, passed, clock, ply = fields
    no_hashes = jnp.zeros(QUIET_PLIES, jnp.uint32)
    position = rules.arrive(variant, board, castling, passed, clock, ply, no_hashes)
    return position, rules.is_over(variant, position)
