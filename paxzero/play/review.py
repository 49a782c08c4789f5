"""Looks back on a game for its mistakes."""

from collections.abc import Sequence
from typing import NamedTuple

from paxzero.analysis.analyst import Analysis
from paxzero.boards.history import History
from paxzero.boards.notation import format_move
from paxzero.boards.referee import Board

_MISTAKE = 0.15  # of win chance
_SLIGHT_MISTAKE = 0.05
_STILL_HOLDING = 0.35


class Mistake(NamedTuple):
    """A move that cost its player win chance."""

    number: int  # of the move, from 1
    player: int
    move: str
    better: str
    before: float
    after: float


class Review(NamedTuple):
    """`decisive` is None unless the game is lost and one move is to blame."""

    mistakes: list[Mistake]
    decisive: Mistake | None


def win_chance(board: Board, value: float) -> float:
    """From 0 to 1, for the player to move, who has `value` still to come. A draw counts half."""
    return min(max((1 + board.reward_of(board.player) + value) / 2, 0), 1)


def outlook(board: Board, analysis: Analysis, player: int) -> float:
    """The win chance of either player, also once the game is over."""
    chance = win_chance(board, analysis.value if board.legal.any() else 0)
    return chance if board.player == player else 1 - chance


def review_game(history: History, analyses: Sequence[Analysis]) -> Review:
    """The move that lost is the loser's worst since they last stood tolerably."""
    chances = [
        [
            outlook(board, analysis, player)
            for board, analysis in zip(history, analyses, strict=True)
        ]
        for player in (0, 1)
    ]
    slips = {}
    for i, (board, analysis) in enumerate(zip(history[:-1], analyses, strict=False)):
        action, (before, after) = history[i + 1].last_action, chances[board.player][i : i + 2]
        if action is not None and action != analysis.action and before - after >= _SLIGHT_MISTAKE:
            names = format_move(board, action), str(analysis.move)
            slips[i] = Mistake(board.num_moves + 1, board.player, *names, before, after)

    decisive, last = None, history[-1]
    if last.reward and not last.legal.any():
        loser = int(last.reward > 0)
        held = max(
            (i for i, chance in enumerate(chances[loser]) if chance >= _STILL_HOLDING), default=0
        )
        suspects = (slip for i, slip in slips.items() if i >= held and slip.player == loser)
        decisive = max(suspects, key=lambda slip: slip.before - slip.after, default=None)
    mistakes = [s for s in slips.values() if s.before - s.after >= _MISTAKE or s is decisive]
    return Review(mistakes, decisive)
