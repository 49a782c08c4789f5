"""A model, a game in progress and its analysis, as the page wants them."""

from typing import Any

import numpy as np

from paxzero.analysis.searcher import Branch, Searcher
from paxzero.game.compiled_game import has_hook
from paxzero.kit.views import View
from paxzero.notation import explanations
from paxzero.notation.grid_picture import view_of
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_moves import draw_board, format_move
from paxzero.play import text
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.review import expected_total, has_winner, outlook, win_chance

_LEVELS_OF_THE_TREE = 3
_SECONDS_TO_CATCH_UP = 1  # in one request. The page asks again for what is still missing.
_MOST_EVENTS = 5


def describe_model(key: str, name: str, searcher: Searcher) -> dict[str, Any]:
    """`game` tells games apart, and `title` is for people."""
    start, view = searcher.referee.start, view_of([searcher.referee.start])
    own_names = list(view["sides"]) if view else []
    names = [f"the {text.ordinal(seat)} player" for seat in range(len(start.totals))]
    return {
        "id": key,
        "name": name,
        "game": searcher.model.blueprint.describe_game(),
        "title": explanations.title(start),
        "aim": explanations.aim(start),
        "sides": own_names if len(own_names) == len(names) else names,
        "measure": "win chance" if has_winner(start) else f"expected {text.result_word(start)}",
        "num_actions": start.env.num_actions(),
        "advice": _advice(start, view),
    }


def describe_game(game: GameInProgress, ply: int | None = None) -> dict[str, Any]:
    """All its moves, and the board after `ply` of them: a `view` if it can be had, else `text`."""
    history = game.history[: None if ply is None else ply + 1]
    board, view = history[-1], view_of(history)
    remarks, count = explanations.remarks(board), board.env.num_actions()
    return {
        "moves": game.moves(),
        "movers": [None if b.is_chance else b.player for b in game.history[:-1]],
        "human": game.human,
        "can_undo": bool(game.human_s_turns()),
        "ply": len(history) - 1,
        "view": view,
        "text": None if view else draw_board(board),
        "legal": [
            {"action": action, "name": format_move(board, action), "warning": remarks.get(action)}
            for action in np.flatnonzero(board.legal[:count]).tolist()
        ],
        "illegal": [
            {"action": a, "reason": why} for a, why in remarks.items() if not board.legal[a]
        ],
        "just_played": _just_played(history, game.human),
        "player": board.player,
        "is_chance": board.is_chance,
        "is_over": board.is_over,
        "reward": board.totals[game.human],
        "result": text.describe_result(board, game.human) if board.is_over else None,
        "news": _news(history, game.human),
    }


def describe_analysis(game: GameInProgress, ply: int) -> dict[str, Any]:
    """Of the board after `ply` moves. `curve` has the person's outlook on every board so far.

    `win_chances` are those of the player who began. Both have null for what is not known yet.
    """
    board, (analysis, branches, _) = game.history[ply], game.analyze(ply)
    analyses = game.analyses(_SECONDS_TO_CATCH_UP)
    pairs, measure = (
        list(zip(game.history, analyses, strict=True)),
        outlook if has_winner(board) else expected_total,
    )
    mistakes, decisive = game.review() if all(analyses) else ([], None)
    is_a_choice = analysis.action is not None
    return {
        "action": analysis.action,
        "move": analysis.move,
        "outlook": text.describe_outlook(board, analysis),
        "policy": np.nan_to_num(analysis.policy).tolist(),
        "tree": _tree(
            game.searcher.referee, board, branches if is_a_choice else [], _LEVELS_OF_THE_TREE
        ),
        "win_chances": [a and _finite(outlook(b, a, 0)) for b, a in pairs],
        "curve": [a and _finite(measure(b, a, game.human)) for b, a in pairs],
        "mistakes": [mistake._asdict() for mistake in mistakes],
        "decisive": decisive._asdict() if decisive else None,
    }


def _advice(start: Board, view: View | None) -> str:
    """For the game's author: which optional methods would improve the page."""
    can_be_clicked = view is not None and (view["targets"] or has_hook(start.env, "board_view"))
    wanted = ["board_view draws a board to click on"] * (not can_be_clicked)
    wanted += ["render draws one as text"] * (view is None and not has_hook(start.env, "render"))
    wanted += ["format_action names the moves"] * (
        not has_hook(start.env, "format_action") and not has_hook(start.env, "board_view")
    )
    wanted += ["aim says how to win"] * (not explanations.aim(start))
    return f"In the game's class, {', and '.join(wanted)}." if wanted else ""


def _since_own_move(history: History, human: int) -> range:
    """The indexes of the boards that others, or chance, have moved on since the person last did."""
    first = len(history) - 1
    while first > max(len(history) - 1 - _MOST_EVENTS, 0) and (
        history[first - 1].is_chance or history[first - 1].player != human
    ):
        first -= 1
    return range(first, len(history) - 1)


def _just_played(history: History, human: int) -> list[dict[str, float]]:
    """The targets of the latest moves, on a board that marks no last move itself."""
    view = explanations.own_view(history[-1])
    if not view or any("is_last" in cell for cell in view["cells"]):
        return []
    return [
        target
        for i in _since_own_move(history, human) or range(len(history) - 1)[-1:]
        if not history[i].is_chance
        for target in (explanations.own_view(history[i]) or view)["targets"]
        if target["action"] == history[i + 1].last_action
    ]


def _news(history: History, human: int) -> str:
    board = history[-1]
    sentences = [
        text.describe_move(history[i], history[i + 1], text.opponent_name(history[i]))
        for i in _since_own_move(history, human)
    ]
    if board.player == human and not (board.is_over or board.is_chance):
        sentences.append(text.describe_turn(history))
    return " ".join(filter(None, [*sentences, explanations.commentary(board)]))


def _tree(
    referee: Referee, board: Board, branches: list[Branch], levels: int
) -> list[dict[str, Any]]:
    """Each move's outlook is that of `player`, who makes it or whose turn it is during chance."""
    nodes = []
    for branch in branches:
        deeper = levels > 1 and branch.replies
        (after,) = referee.play([board], [branch.action]) if deeper else (board,)
        nodes.append(
            {
                "move": format_move(board, branch.action),
                "player": board.player,
                "is_chance": board.is_chance,
                "visits": branch.visits,
                "outlook": text.describe_outlook(board, branch),
                "win_chance": _finite(win_chance(board, branch.value)),
                "replies": _tree(referee, after, branch.replies, levels - 1) if deeper else [],
            }
        )
    return nodes


def _finite(number: float) -> float:
    """JSON has no NaN, which a damaged network can give."""
    return float(np.nan_to_num(number))
