"""Chess, and its variants on other boards and with other pieces. See docs/chess.md."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from games import _chess_rules as rules
from games._chess_fen import Diagram, letter_of, read_fen
from games._chess_interface import ChessInterface
from games._chess_notation import Move, write_san, write_uci
from games._chess_rules import QUIET_PLIES, Position
from games._chess_translation import (
    action_in_uci,
    diagram_of,
    legal_moves,
    move_of,
    set_up,
    squares_of,
)
from games._chess_variant import Variant, make_variant, tables_of
from paxzero.kit import TwoPlayerGame, UserError, View, mark_cells

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


class ChessGame(ChessInterface, TwoPlayerGame):
    """A third repetition, fifty quiet moves or too little material draw the game with no claim.

    `start` is a FEN, which also gives the board's size and whether there is castling. `pieces` says
    how further letters move, in Betza's notation: {"A": "BN"} is a bishop and a knight in one.
    `promotions` are the letters that a pawn may become. `double_step` brings en passant with it.

    Black's view has the ranks in the reverse order, so e2e4 and e7e5 are the same action. The
    observation is int8[ranks, files, planes]: one plane for each kind of the mover's pieces, the
    same for the other's, the rooks that may castle, the square for a capture en passant, whether
    the position has been there before, and the plies that count towards the fifty moves.
    """

    position: Position

    def __init__(
        self,
        start: str = START,
        pieces: Mapping[str, str] | None = None,
        promotions: str = "QRBN",
        double_step: bool = True,
    ) -> None:
        super().__init__()
        self.variant = make_variant(start, pieces or {}, promotions, double_step)
        try:
            self.reset()
        except ValueError as error:
            raise UserError(f"start: {error}") from None

    def reset(self) -> None:
        self.position, self.player, self.terminated = jax.device_put(_start_of(self.variant))

    def make_move(self, action: jax.Array) -> jax.Array:
        self.position = rules.after_move(self.variant, self.position, action)
        self.player, self.terminated = 1 - self.player, rules.is_over(self.variant, self.position)
        return rules.is_mate(self.position)

    def num_actions(self) -> int:
        return len(tables_of(self.variant).origins)

    def max_num_steps(self) -> int:
        return 1024

    def invalid_actions(self) -> jax.Array:
        return ~rules.legal_actions(self.variant, self.position)

    def action_cells(self) -> np.ndarray:
        tables = tables_of(self.variant)
        return np.stack([tables.origins, tables.targets], -1)

    def canonical_observation(self) -> jax.Array:
        variant, position = self.variant, self.position
        kinds = np.arange(1, len(variant.kinds) + 1)
        others = [position.castling] * variant.has_castling
        others += [np.arange(len(position.board)) == position.en_passant] * variant.double_step
        others += [position.repetitions, jnp.minimum(position.halfmove_clock, QUIET_PLIES)]
        pieces = np.concatenate([kinds, -kinds, np.zeros(len(others))]).astype(np.int8)
        planes = (position.board[:, None] == pieces).astype(jnp.int8)
        for index, other in enumerate(others, start=2 * len(kinds)):
            is_its_plane = np.arange(len(pieces)) == index
            planes = jnp.where(is_its_plane, other.astype(jnp.int8)[..., None], planes)
        return planes.reshape(*variant.shape, -1)

    def observation(self) -> jax.Array:
        """As White sees it, with White's pieces first."""
        planes, count = self.canonical_observation(), len(self.variant.kinds)
        order = [*range(count, 2 * count), *range(count), *range(2 * count, planes.shape[-1])]
        return jnp.where(self.player == 0, planes, planes[::-1, :, np.array(order)])

    def with_position(self, text: str) -> Self:
        position, player, terminated = jax.device_put(set_up(self.variant, read_fen(text)))
        return self.replace(position=position, player=player, terminated=terminated)

    def format_action(self, action: int) -> str:
        """SAN. An action that is not legal here has none, and is written as UCI does."""
        diagram = self._diagram()
        if int(action) not in (legal := self._legal_moves(diagram)):
            return self.format_uci(action)
        gives_check, is_mate = jax.device_get(_checks_and_mates(self, np.int32(action)))
        mark = "#" if is_mate else "+" * bool(gives_check)
        return write_san(diagram, legal[int(action)], legal.values()) + mark

    def format_uci(self, action: int) -> str:
        diagram = self._diagram()
        return write_uci(diagram, move_of(self.variant, diagram, int(action)))

    def title(self) -> str:
        name = re.sub("(?<=[a-z])(?=[A-Z0-9])", " ", type(self).__name__.removesuffix("Game"))
        return "Chess Variant" if name == "Chess" and not self._is_orthodox() else name

    def standard_rules(self) -> dict[str, Any]:
        return {"name": self.title().removesuffix(" Chess")}

    def board_view(self, last_action: int | None) -> View:
        king = self._diagram().squares.index(letter_of("K", int(self.player)))
        return mark_cells(super().board_view(last_action), [king] * bool(self.position.in_check))

    def commentary(self, last_action: int | None) -> str:
        position = jax.device_get(self.position)
        if not position.moves.any():
            return "Checkmate." if position.in_check else "Stalemate."
        if position.repetitions >= 2:
            return "The same position has come up three times."
        if position.halfmove_clock >= QUIET_PLIES:
            return "Fifty moves have passed without a capture or a pawn's move."
        return "Neither side can mate." if self.terminated else "Check." * bool(position.in_check)

    def shipped_model(self) -> Path | None:
        path = Path(__file__).with_name("_chess.safetensors")
        return path if self._is_orthodox() and path.exists() else None

    def _is_orthodox(self) -> bool:
        return type(self) is ChessGame and self.variant == make_variant(START, {}, "QRBN", True)

    def _diagram(self) -> Diagram:
        return diagram_of(self.variant, self.position)

    def _legal_moves(self, diagram: Diagram) -> dict[int, Move]:
        return legal_moves(self.variant, diagram, self.position)

    def _last_move(self, last_action: int) -> tuple[int, int]:
        return squares_of(self.variant, 1 - int(self.player), last_action)

    def _other_action(self, diagram: Diagram, text: str) -> int:
        return action_in_uci(self.variant, diagram, text)


class GardnerChess(ChessGame):
    """Martin Gardner's minichess, on 5x5."""

    def __init__(self) -> None:
        super().__init__("rnbqk/ppppp/5/PPPPP/RNBQK", double_step=False)


class LosAlamosChess(ChessGame):
    """On 6x6, without bishops."""

    def __init__(self) -> None:
        super().__init__("rnqknr/pppppp/6/6/PPPPPP/RNQKNR", promotions="QRN", double_step=False)


@functools.cache
def _start_of(variant: Variant) -> tuple[Position, np.int8, np.bool_]:
    """Worked out once, so that the programs that reset a game hold it as a constant."""
    with jax.ensure_compile_time_eval():
        return set_up(variant, variant.start)


@jax.jit
def _checks_and_mates(game: ChessGame, action: jax.Array) -> tuple[jax.Array, jax.Array]:
    after = rules.after_move(game.variant, game.position, action)
    return after.in_check, rules.is_mate(after)
