"""A game in progress and its analysis, as the page wants them."""

from typing import Any

import jax
import numpy as np

from paxzero.analysis.searcher import Branch
from paxzero.base.game import has_hook
from paxzero.boards.notation import draw_board, format_move
from paxzero.boards.referee import Board, Referee
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.review import win_chance
from paxzero.play.text import describe_outlook

_LEVELS_OF_THE_TREE = 3


def describe_game(game: GameInProgress) -> dict[str, Any]:
    """With a `view` if the game can give one, and else with `text`."""
    board = game.board
    has_view = has_hook(board.env, "board_view")
    legal = np.flatnonzero(board.legal).tolist()
    return {
        "view": jax.device_put(board.env).board_view(board.last_action) if has_view else None,
        "text": None if has_view else draw_board(board),
        "legal": [{"action": action, "name": format_move(board, action)} for action in legal],
        "moves": game.moves(),
        "human": game.human,
        "player": board.player,
        "is_over": game.is_over(),
        "reward": board.reward_of(game.human),
        "can_undo": any(earlier.player == game.human for earlier in game.history[:-1]),
    }


def describe_analysis(game: GameInProgress) -> dict[str, Any]:
    """`win_chances` are those of the player who began, from the start on."""
    board, (analysis, branches) = game.board, game.analyze()
    decisive = game.review().decisive
    return {
        "action": analysis.action,
        "move": analysis.move,
        "outlook": describe_outlook(board, analysis),
        "policy": np.nan_to_num(analysis.policy).tolist(),
        "tree": _tree(game.searcher.referee, board, branches, _LEVELS_OF_THE_TREE),
        "win_chances": np.nan_to_num(game.win_chances(), nan=0.5).tolist(),
        "decisive": decisive._asdict() if decisive else None,
    }


def _tree(
    referee: Referee, board: Board, branches: list[Branch], levels: int
) -> list[dict[str, Any]]:
    """Each move's outlook is that of the player who makes it."""
    nodes = []
    for branch in branches:
        deeper = levels > 1 and branch.replies
        (after,) = referee.play([board], [branch.action]) if deeper else (board,)
        nodes.append(
            {
                "move": format_move(board, branch.action),
                "visits": branch.visits,
                "outlook": describe_outlook(board, branch),
                "win_chance": float(np.nan_to_num(win_chance(board, branch.value))),
                "replies": _tree(referee, after, branch.replies, levels - 1) if deeper else [],
            }
        )
    return nodes
