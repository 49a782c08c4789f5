"""The actions that an agent had many chances to play, and never wanted."""

import math
from collections.abc import Sequence

import numpy as np

from paxzero.arena.intervals import TAIL
from paxzero.arena.repeats import line_of
from paxzero.experiments.varied_games import VariedGames
from paxzero.notation.history import History, moves_of
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_moves import format_move

FEWEST_GAMES = 30  # an action that is used in one game in ten would most likely turn up in so many
_BATCH_SIZE = 256  # as in a match, whose compiled rules are then used again


def unplayed_actions(played: VariedGames) -> set[int]:
    """Those that were legal at some time, and not played, for whatever reason."""
    boards = [board for game in played.games for board in game.history]
    was_legal = np.any([board.legal[: board.env.num_actions()] for board in boards], 0)
    return set(np.flatnonzero(was_legal).tolist()) - {board.last_action for board in boards}


def unused_actions(played: VariedGames, at_all_depths: Sequence[VariedGames]) -> list[str]:
    """The names of the unplayed actions whose absence says something.

    Each had enough chances, no search found it nearly as good as the best, and it was not a win.
    """
    histories = list({line_of(game.history): game.history for game in played.games}.values())
    opinions = [opinion for depth in at_all_depths for opinion in depth.opinions.values()]
    candidates = unplayed_actions(played).difference(*(one.good_actions for one in opinions))
    names, referee = [], Referee(histories[0][0].env, _BATCH_SIZE)
    for action in sorted(candidates & _too_often_legal_for_luck(histories)):
        by_game = [[board for board in history if board.legal[action]] for history in histories]
        chances = [board for boards in by_game for board in boards]
        if sum(map(bool, by_game)) >= FEWEST_GAMES and not _ever_wins(referee, chances, action):
            names.append(format_move(chances[0], action))
    if not names:
        return []
    # A game may number actions from the mover's side, so that two of them share a name.
    moves = (move for history in histories for move in moves_of(history))
    played_names = {format_move(board, move.action) for board, move in moves}
    return [name for name in dict.fromkeys(names) if name not in played_names]


def _too_often_legal_for_luck(histories: Sequence[History]) -> set[int]:
    """The actions that random moves would hardly have missed on the same boards."""
    boards: dict[int, Board] = {}  # by the moves that led there, so that a repeat counts once
    for history in histories:
        path = 0
        for board in history[:-1]:
            boards[path := hash((path, board.last_action))] = board
    legal = np.array([board.legal for board in boards.values()])
    log_of_missing = np.log1p(-1 / np.maximum(legal.sum(1), 2)) @ legal
    # Among many actions, some would be missed by luck.
    return set(np.flatnonzero(log_of_missing < math.log(TAIL / legal.any(0).sum())).tolist())


def _ever_wins(referee: Referee, boards: Sequence[Board], action: int) -> bool:
    """Does it end a game with its player ahead of all rivals?"""
    for before, after in zip(boards, referee.play(boards, [action] * len(boards)), strict=True):
        rivals = [total for seat, total in enumerate(after.totals) if seat != before.player]
        if after.is_over and rivals and after.totals[before.player] > max(rivals):
            return True
    return False
