"""What every chess class shows to people and to other programs, whoever wrote its rules."""

from collections.abc import Collection

from games._chess_board import draw_text, draw_view
from games._chess_fen import Diagram, write_fen
from games._chess_notation import Move, read_move, write_uci
from paxzero.kit import View


class ChessInterface:
    """A game's optional methods, from the first three here, which it writes."""

    def _diagram(self) -> Diagram:
        raise NotImplementedError

    def _legal_moves(self, diagram: Diagram) -> dict[int, Move]:
        """By their actions. A promotion that names no piece means the first."""
        raise NotImplementedError

    def _last_move(self, last_action: int) -> Collection[int]:
        """The squares of the action that led here."""
        raise NotImplementedError

    def position_text(self) -> str:
        return write_fen(self._diagram())

    def _other_action(self, diagram: Diagram, text: str) -> int:
        """The action for a text that names no legal move. Raises ValueError if there is none."""
        return int(text)

    def parse_action(self, text: str) -> int:
        diagram = self._diagram()
        actions = {move: action for action, move in self._legal_moves(diagram).items()}
        move = read_move(diagram, text, actions)
        return self._other_action(diagram, text) if move is None else actions[move]

    def format_uci(self, action: int) -> str:
        diagram = self._diagram()
        return write_uci(diagram, self._legal_moves(diagram)[int(action)])

    def render(self, last_action: int | None = None, seat: int = 0) -> str:
        last_move = () if last_action is None else self._last_move(last_action)
        return draw_text(self._diagram(), last_move, seat)

    def board_view(self, last_action: int | None) -> View:
        diagram = self._diagram()
        last_move = () if last_action is None else self._last_move(last_action)
        return draw_view(diagram, self._legal_moves(diagram), last_move)

    def aim(self) -> str:
        return "Checkmate the other king."
