"""A model, a game in progress and its analysis, as the page wants them."""

from typing import Any

import numpy as np

from paxzero.analysis.searcher import Branch, Searcher
from paxzero.game.compiled_game import has_hook
from paxzero.kit.views import View, fill_cells
from paxzero.notation import explanations
from paxzero.notation.history import History
from paxzero.notation.pictures import has_only_numbers, is_blank, text_for_a_page, view_of
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_moves import format_move
from paxzero.play import narration, text
from paxzero.play.game_in_progress import EVERYONE, GameInProgress
from paxzero.play.narration import Cast
from paxzero.play.review import expected_total, has_winner, is_decided, outlook, win_chance

_LEVELS_OF_THE_TREE = 3
_SECONDS_TO_CATCH_UP = 1  # in one request. The page asks again for what is still missing.


def describe_model(key: str, name: str, searcher: Searcher) -> dict[str, Any]:
    """`game` tells games apart, `title` is for people, and `record` begins a saved game's file."""
    start, blueprint = searcher.referee.start, searcher.model.blueprint
    return {
        "id": key,
        "name": name,
        "game": blueprint.describe_game(),
        "record": {"game": blueprint.game, "game_args": dict(blueprint.game_args)},
        "title": explanations.title(start),
        "aim": explanations.aim(start),
        "sides": Cast.of(start, 0).sides,
        "measure": "win chance" if has_winner(start) else f"expected {text.result_word(start)}",
        "num_actions": start.env.num_actions(),
        "advice": _advice(start, view_of([start], has_targets=False)),
    }


def describe_game(game: GameInProgress, ply: int | None = None) -> dict[str, Any]:
    """All its moves, and the board after `ply` of them: a `view` if it can be had, else `text`."""
    history = game.history[: None if ply is None else ply + 1]
    board, view, cast = history[-1], view_of(history), Cast.of(history[0], game.human)
    remarks, count = explanations.remarks(board), board.env.num_actions()
    return {
        "moves": game.moves(),
        "movers": [None if b.is_chance else b.player for b in game.history[:-1]],
        "human": game.human,
        "can_undo": bool(game.human_s_turns()),
        "ply": len(history) - 1,
        "view": _with_new_cells(view, history),
        "text": text_for_a_page(board, view),
        "legal": [
            {
                "action": action,
                "name": format_move(board, action),
                "effect": explanations.effect(board, action) or None,
                "warning": remarks.get(action),
            }
            for action in np.flatnonzero(board.legal[:count]).tolist()
        ],
        "illegal": [
            {"action": a, "reason": why} for a, why in remarks.items() if not board.legal[a]
        ],
        "just_played": _just_played(view, history, cast),
        "player": board.player,
        "is_chance": board.is_chance,
        "is_over": board.is_over,
        "reward": board.totals[_reader_s_seat(game)],
        "result": narration.describe_result(board, cast) if board.is_over else None,
        "news": _news(game.searcher.referee, history, cast),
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
        "curve": [a and _finite(measure(b, a, _reader_s_seat(game))) for b, a in pairs],
        "mistakes": [mistake._asdict() for mistake in mistakes],
        "decisive": decisive._asdict() if decisive else None,
        "has_verdict": all(analyses) and is_decided(game.board),
    }


def _advice(start: Board, view: View) -> str:
    """For the game's author: which optional methods would improve the page."""
    has_own_view = has_hook(start.env, "board_view")
    wanted = ["board_view draws a board to click on"] * (is_blank(view) and not has_own_view)
    wanted += ["format_action names the moves"] * (has_only_numbers(start) and not has_own_view)
    wanted += ["aim says how to win"] * (not explanations.aim(start))
    return f"In the game's class, {', and '.join(wanted)}." if wanted else ""


def _reader_s_seat(game: GameInProgress) -> int:
    """Whose outlook is shown."""
    return 0 if game.human == EVERYONE else game.human


def _with_new_cells(view: View, history: History) -> View:
    """With `is_new` on what chance has just put on a cell, such as a tile of 2048."""
    cells = view.get("cells", [])
    if len(history) < 2 or not history[-2].is_chance or not cells:
        return view
    before = view_of(history[:-1], has_targets=False).get("cells", [])
    if [(c["x"], c["y"]) for c in before] != [(c["x"], c["y"]) for c in cells]:
        return view
    changes = [old != new for old, new in zip(before, cells, strict=True)]
    return fill_cells(view, is_new=changes) if sum(changes) == 1 else view


def _just_played(view: View, history: History, cast: Cast) -> list[dict[str, Any]]:
    """The targets of the latest moves, on a board that marks no last move itself."""
    shapes = [*view.get("cells", ()), *view.get("edges", ())]
    if not shapes or any("is_last" in shape for shape in shapes):
        return []
    found = []
    for i in narration.latest_moves(history, cast) or range(len(history) - 1)[-1:]:
        targets = [] if history[i].is_chance else view_of(history[: i + 1]).get("targets")
        played = [t for t in targets or () if t["action"] == history[i + 1].last_action]
        found += [target | {"player": history[i].player} for target in played[:1]]
    return found


def _news(referee: Referee, history: History, cast: Cast) -> str:
    board = history[-1]
    is_asked = cast.human in (board.player, EVERYONE) and not (board.is_over or board.is_chance)
    sentences = (
        narration.describe_news(history, cast),
        narration.describe_turn(history, cast) if is_asked else "",
        explanations.commentary(board),
        narration.describe_limit(referee, board),
    )
    return " ".join(filter(None, sentences))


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
