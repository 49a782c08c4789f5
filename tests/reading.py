"""Reads recorded games from a file that a test has written."""

import warnings
from pathlib import Path

import paxzero
from paxzero.base.errors import SkippedGameWarning

TIC_TAC_TOE, OTHELLO = "games.tic_tac_toe.TicTacToeGame", "games.othello.OthelloGame"
FIRST, SECOND, DRAW = (1, -1), (-1, 1), (0, 0)


def read(name, content=None, game=TIC_TAC_TOE, **game_args):
    """Each game's moves and result, and the warnings."""
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SkippedGameWarning)
        games = paxzero.read_games(name, game, game_args)
    skipped = [str(w.message) for w in caught if w.category is SkippedGameWarning]
    return [(" ".join(each.moves), each.result) for each in games], skipped
