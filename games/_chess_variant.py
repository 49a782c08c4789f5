"""What makes one variant of chess, and the tables of its moves that follow from that."""

import dataclasses
import functools
import math
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from games._chess_fen import Diagram, read_fen
from paxzero.kit import UserError
from paxzero.kit.bitboards import Direction

PAWN, KING = 1, 2  # a kind of piece is its place in `Variant.kinds`, from 1
FORWARD = (-1, 0)  # in the mover's view, whose first rank is the bottom row

_ORTHODOX_PIECES = {"K": "K", "N": "N", "B": "B", "R": "R", "Q": "Q"}
# Betza's notation. A letter is a leap in every direction, and a doubled one repeats it in a line.
_LEAPS = {
    **{"W": (0, 1), "F": (1, 1), "D": (0, 2), "N": (1, 2), "A": (2, 2)},
    **{"H": (0, 3), "C": (1, 3), "Z": (2, 3), "G": (3, 3)},
}
_SHORTHANDS = {"K": ("W", "F"), "B": ("FF",), "R": ("WW",), "Q": ("WW", "FF")}
_SHORTEST_SIDE = 3


@dataclasses.dataclass(frozen=True)
class Variant:
    """`ChessGame` describes the arguments that these come from."""

    start: Diagram
    kinds: str  # the pieces' letters, of which the first two are P and K
    movements: tuple[str, ...]  # in Betza's notation, for each kind but the pawn
    promotions: str
    double_step: bool

    @property
    def shape(self) -> tuple[int, int]:
        return self.start.shape

    @property
    def has_castling(self) -> bool:
        return bool(self.start.castling)

    def kind(self, letter: str) -> int:
        """The number for a letter in either case, or 0 for none."""
        return self.kinds.index(letter.upper()) + 1 if letter else 0

    def kinds_that_move_as(self, movement: str) -> list[int]:
        return [kind for kind, own in enumerate(self.movements, start=KING) if own == movement]


def make_variant(
    start: str, pieces: Mapping[str, str], promotions: str, double_step: bool
) -> Variant:
    """Raises UserError for arguments that make no game."""
    try:
        diagram = read_fen(str(start))
    except ValueError as error:
        raise UserError(f"start: {error}") from None
    if min(diagram.shape) < _SHORTEST_SIDE or diagram.player:
        least = f"{_SHORTEST_SIDE}x{_SHORTEST_SIDE}"
        raise UserError(f"start must have White to move, on a board of {least} or more.")
    if not isinstance(pieces, Mapping) or not all(re.fullmatch("[A-OQ-Z]", str(k)) for k in pieces):
        raise UserError('pieces maps capital letters other than P to moves, as in {"A": "BN"}.')
    if not re.fullmatch("[A-JL-OQ-Z]+", promotions := str(promotions).upper()):
        raise UserError("promotions lists letters other than K and P, as in QRBN.")
    known = _ORTHODOX_PIECES | dict(pieces)
    used = set("".join(diagram.squares).upper() + promotions + "K") - {"P"}
    if unknown := sorted(used - set(known)):
        raise UserError(f'Say how {unknown[0]} moves, as in pieces={{"{unknown[0]}": "BN"}}.')
    movements = {letter: str(movement) for letter, movement in known.items() if letter in used}
    variant = Variant(
        diagram,
        kinds="P" + "".join(movements),
        movements=tuple(movements.values()),
        promotions="".join(dict.fromkeys(promotions)),
        double_step=bool(double_step) and diagram.shape[0] > 4,  # or it would be a promotion
    )
    tables_of(variant)  # which reads the movements
    return variant


class Tables(NamedTuple):
    """For N squares, K kinds and A actions, in the mover's view."""

    leaps: np.ndarray  # bool[K + 1, N, N]: by kind and origin. For a pawn, its captures.
    rides: np.ndarray  # bool[K + 1, N, N]: likewise, the moves that need a clear path
    pushes: np.ndarray  # bool[N, N]: a pawn's moves straight ahead
    rays: dict[Direction, np.ndarray]  # bool[N, N] for each direction in which something slides
    between: np.ndarray  # bool[N, N, N]: the squares on the straight line between two
    origins: np.ndarray  # int[A]
    targets: np.ndarray  # int[A]. A king castles by moving onto its own rook.
    promotions: np.ndarray  # int[A]: the kind that a pawn becomes, or 0 for the variant's first


@functools.cache
def tables_of(variant: Variant) -> Tables:
    """Actions are the pairs of squares that some piece may join, and then the other promotions."""
    rows, columns = variant.shape
    row, column = np.divmod(np.arange(rows * columns), columns)
    down, right = row - row[:, None], column - column[:, None]  # [origin, target]
    steps = np.gcd(down, right)
    unit_down, unit_right = (part // np.maximum(steps, 1) for part in (down, right))

    def ray(way: Direction) -> np.ndarray:
        return (unit_down == way[0]) & (unit_right == way[1])

    leaps, rides = np.zeros((2, len(variant.kinds) + 1, *steps.shape), bool)
    leaps[PAWN] = (down == -1) & (abs(right) == 1)
    rays: dict[Direction, np.ndarray] = {FORWARD: ray(FORWARD)}
    for kind, movement in enumerate(variant.movements, start=KING):
        for way, is_repeated in _read_betza(movement):
            if is_repeated:
                rides[kind] |= rays.setdefault(way, ray(way))
            else:
                leaps[kind] |= (down == way[0]) & (right == way[1])
    longest_push = np.where(variant.double_step & (row == rows - 2), 2, 1)
    pushes = rays[FORWARD] & (steps <= longest_push[:, None])
    in_line = (unit_down[..., None] == unit_down[:, None]) & (
        unit_right[..., None] == unit_right[:, None]
    )
    between = in_line & (steps[:, None] < steps[..., None])

    castles = variant.has_castling & (row == rows - 1) & (down == 0) & (right != 0)
    pairs = np.argwhere((leaps | rides).any(0) | pushes | castles).tolist()
    onto_last_rank = np.argwhere((leaps[PAWN] | pushes) & (row == 0)).tolist()
    actions = [(*pair, 0) for pair in pairs] + [
        (*pair, variant.kind(letter))
        for letter in variant.promotions[1:]
        for pair in onto_last_rank
    ]
    return Tables(leaps, rides, pushes, rays, between, *np.array(actions, np.int32).T)


def _read_betza(movement: str) -> list[tuple[Direction, bool]]:
    """Each of a piece's directions, with whether it goes on that way until something is there."""
    ways: list[tuple[Direction, bool]] = []
    for letters, _ in re.findall(r"((.)\2?)", movement) or [("", "")]:
        for atom in _SHORTHANDS.get(letters, [letters]):
            if atom[:1] not in _LEAPS:
                raise UserError(
                    f"{movement[:20]!r} is no way to move. Join any of K, Q, R, B and the leaps "
                    f"{', '.join(_LEAPS)}, as in BN. A doubled leap, such as NN, is a rider."
                )
            near, far = _LEAPS[atom[0]]
            if len(atom) > 1 and math.gcd(near, far) > 1:
                raise UserError(f"Only W, F, N, C and Z can be doubled, so {atom} is no piece.")
            signed = {(a, b) for a in (near, -near) for b in (far, -far)}
            ways += [(way, len(atom) > 1) for way in sorted(signed | {w[::-1] for w in signed})]
    return ways
