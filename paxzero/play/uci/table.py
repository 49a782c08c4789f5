"""The position that the command `position` sets up."""

from collections.abc import Sequence

import numpy as np

from paxzero.base.errors import UserError
from paxzero.kit import TurnGame
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_boards import board_position, game_at, text_of_board
from paxzero.notation.written_moves import parse_move


class Table:
    """A GUI sends the whole game before each move, so the boards that it shares are kept."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._line: list[tuple[str, Board]] = []  # the start and each move, with the board after it
        self.board: Board | None = referee.start  # None after a position that was refused

    def set_up(self, words: Sequence[str]) -> None:
        """Raises UserError for a board or a move that is wrong."""
        self.board, position = None, board_position(" ".join(words), "position")
        steps = [position.board or "", *position.moves]
        for ply, step in enumerate(steps):
            if ply >= len(self._line) or self._line[ply][0] != step:
                board = self._after(self._line[ply - 1][1], step) if ply else self._start(step)
                self._line[ply:] = [(step, self._going_on(board))]
        self.board = self._line[len(steps) - 1][1]

    def is_mated(self, board: Board) -> bool:
        """On a board with no moves. One that was given as a FEN has paid nobody for its result."""
        if any(board.totals) or (fen := text_of_board(board)) is None:
            return any(board.totals)
        try:  # which is refused exactly if the king is in check
            game_at(board.env, f"{fen.split()[0]} {'bw'[board.player]}")
        except UserError:
            return True
        return False

    def _start(self, text: str) -> Board:
        if not text:
            raise UserError("position needs startpos, or fen and a board.")
        start = self._referee.start
        return start if text == "startpos" else self._referee.board_of(game_at(start.env, text))

    def _after(self, board: Board, move: str) -> Board:
        return self._referee.play([board], [parse_move(board, move)])[0]

    def _going_on(self, board: Board) -> Board:
        """The GUI decides when a game is drawn, and may wait for a claim that never comes."""
        env = board.env
        if not board.is_over or any(board.totals) or not isinstance(env, TurnGame):
            return board
        return self._referee.board_of(env.replace(terminated=np.array(False)))
