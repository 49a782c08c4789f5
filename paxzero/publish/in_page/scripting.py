"""What game.js calls, for pages that users write themselves."""

import json
from collections.abc import Iterator

import numpy as np

from paxzero.analysis.searcher import Searcher, SearchLimit
from paxzero.notation.referee import Board
from paxzero.notation.written_moves import format_move


class Scripting:
    """JavaScript holds boards without looking into them, and reads the rest as JSON."""

    name_of = staticmethod(format_move)

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher

    def start(self) -> Board:
        return self._searcher.referee.start

    def play(self, board: Board, move: int) -> Board:
        return self._searcher.referee.play([board], [move])[0]

    def draw_outcome(self, board: Board) -> int:
        return board.draw_outcome(np.random.default_rng())

    def describe(self, board: Board) -> str:
        return json.dumps(
            {
                "legal": np.flatnonzero(board.legal).tolist(),
                "player": board.player,
                "totals": board.totals,
                "isOver": board.is_over,
                "isCutOff": bool(board.is_cut_off),
                "isChance": board.is_chance,
            }
        )

    def search(self, board: Board, num_simulations: int) -> Iterator[str]:
        """An empty text after each slice of the search, and then the analysis."""
        for report in self._searcher.in_slices(board, SearchLimit(num_simulations)):  # noqa: B007
            yield ""
        yield json.dumps(report().analysis._asdict())
