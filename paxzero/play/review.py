"""Looks back on a game for its mistakes."""

from collections.abc import Sequence
from typing import NamedTuple

from paxzero.analysis.analyst import Analysis
from paxzero.game.compiled_game import even_result, game_type
from paxzero.notation.history import History
from paxzero.notation.referee import Board
from paxzero.notation.written_moves import format_move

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
    ply: int  # the index in the history of the board after it
    allows_forced_win: bool  # did the search prove the game lost after it, and not before?

    @property
    def cost(self) -> float:
        return self.before - self.after


class Review(NamedTuple):
    """`decisive` is None unless a game for two is lost and one move is to blame."""

    mistakes: list[Mistake]
    decisive: Mistake | None


def has_winner(board: Board) -> bool:
    """Is it a game for two whose values stand for a chance of winning, and not for a score?"""
    game = game_type(board.env)
    return game.num_players == 2 and not game.is_scored


def expected_total(board: Board, analysis: Analysis, player: int) -> float:
    """In the game's own units, also once it is over."""
    return analysis.values[player] + (0 if board.is_over else board.totals[player])


def share_of_the_range(board: Board, total: float) -> float:
    """From 0 for the worst total to 1 for the best. In a game that `has_winner`, the win chance."""
    game, total = game_type(board.env), total - even_result(board.env)
    lowest, highest = (
        (-game.scale, game.scale) if game.num_players == 2 else (game.lowest, game.highest)
    )
    return min(max((total - lowest) / (highest - lowest), 0), 1)


def win_chance(board: Board, value: float) -> float:
    """From 0 to 1, for the player to move, who has `value` still to come. A draw counts half."""
    return share_of_the_range(board, board.totals[board.player] + value)


def outlook(board: Board, analysis: Analysis, player: int) -> float:
    """The same for any player, also once the game is over."""
    return share_of_the_range(board, expected_total(board, analysis, player))


def review_game(history: History, analyses: Sequence[Analysis]) -> Review:
    """The move that lost is the loser's worst since their win chance was last 35% or more.

    If the game already looked so bad that none cost much, it is the one that allowed a forced win.
    """
    chances = [
        [
            outlook(board, analysis, player)
            for board, analysis in zip(history, analyses, strict=True)
        ]
        for player in range(len(history[0].totals))
    ]
    slips = {}
    for i, (board, analysis) in enumerate(zip(history[:-1], analyses, strict=False)):
        action, (before, after) = history[i + 1].last_action, chances[board.player][i : i + 2]
        is_another_choice = analysis.action is not None and action != analysis.action
        is_fatal = analysis.ends_within is None and _is_lost(
            board.player, history[i + 1], analyses[i + 1]
        )
        is_costly = is_fatal or before - after >= _SLIGHT_MISTAKE
        if action is not None and is_another_choice and is_costly:
            names = format_move(board, action), str(analysis.move)
            slips[i] = Mistake(
                board.num_moves + 1, board.player, *names, before, after, i + 1, is_fatal
            )

    decisive, last = None, history[-1]
    if is_decided(last):
        loser = int(last.totals[0] > 0)
        held = max(
            (i for i, chance in enumerate(chances[loser]) if chance >= _STILL_HOLDING), default=0
        )
        suspects = (slip for i, slip in slips.items() if i >= held and slip.player == loser)
        decisive = max(suspects, key=lambda slip: slip.cost, default=None)
    mistakes = [s for s in slips.values() if s.cost >= _MISTAKE or s is decisive]
    return Review(mistakes, decisive)


def is_decided(board: Board) -> bool:
    """Has one of two players won?"""
    return has_winner(board) and board.is_over and board.totals[0] != 0


def _is_lost(player: int, board: Board, analysis: Analysis) -> bool:
    """For certain."""
    return analysis.ends_within is not None and outlook(board, analysis, player) < 0.5
