"""A game in progress, played in the terminal."""

import os
import re
import sys
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.notation.explanations import commentary, effect, remarks
from paxzero.notation.pictures import cell_names, draw_board, has_only_numbers
from paxzero.notation.referee import Board
from paxzero.notation.typed_moves import steps_of_a_turn
from paxzero.notation.written_moves import format_move, list_legal_moves, parse_move
from paxzero.play.colour import paint, paint_board
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.levels import LEVELS, describe_level
from paxzero.play.narration import (
    Cast,
    describe_limit,
    describe_moves,
    describe_result,
    describe_turn,
)
from paxzero.play.review import has_winner, is_decided
from paxzero.play.tables import draw_table
from paxzero.play.text import describe_line, describe_outlook, describe_policy

_HELP = f"""Type a move, several moves of one turn, or one of these:
  hint        the best moves, with their win chances and expected lines
  undo        take back your last move
  level NAME  {", ".join(LEVELS)}
  review      the mistakes so far
  save FILE   save the game as .json, or a Go game as .sgf; save! replaces a file
  load FILE   go on with a saved game
  quit        leave the game"""


def play_on(game: GameInProgress) -> bool:
    """Until the position has changed. False if the person leaves instead."""
    board, cast = game.board, Cast.of(game.history[0], game.human)
    if board.is_chance:
        first = len(game.history) - 1
        game.roll()
        print(describe_moves(game.history[first:], cast))
        return True
    if not game.is_over() and not game.is_human_s_turn():
        action, report = game.choose()
        game.play(action)
        is_best = action == report.analysis.action
        remark = f" ({describe_outlook(board, report.analysis)})" * is_best
        sentence = describe_moves(game.history[-2:], cast).removesuffix(".")
        print(f"{sentence}{remark}.")
        return True
    seat = game.human if game.human in range(len(board.totals)) else board.player
    print(f"\n{paint_board(draw_board(board, _before(game), seat=seat))}")
    turn = "" if game.is_over() else describe_turn(game.history, cast)
    limit = describe_limit(game.searcher.referee, board)
    if news := " ".join(filter(None, [commentary(board), turn, limit])):
        print(news)
    if not game.is_over():
        return _converse(game, "Your move: ")
    if len(board.totals) > 1:
        _show_review(game)
    verdict = describe_result(board, cast)
    print(paint(verdict, "good" if board.totals[game.human] > min(board.totals) else "bold"))
    return sys.stdin.isatty() and _converse(game, "undo, save FILE, or Enter to leave: ")


def _before(game: GameInProgress) -> Board | None:
    return game.history[-2] if len(game.history) > 1 else None


def _play_typed(game: GameInProgress, text: str) -> bool:
    """One move, or several of one turn. If any of them is not played, none is."""
    steps, length = steps_of_a_turn(text), len(game.history)
    if not steps or _is_legal(game.board, text) or not _is_legal(game.board, steps[0]):
        steps = [text]
    is_played = False
    try:
        is_played = all(_play_step(game, step) for step in steps)
    finally:
        if not is_played:
            game.go_back(length)
    return is_played


def _typed_action(board: Board, text: str) -> int:
    by_name = {name: action for action, name in cell_names(board).items()}
    if text.lower() in by_name:
        return by_name[text.lower()]
    if not by_name and re.fullmatch(r"([a-z]\d+)+", text.lower()) and has_only_numbers(board):
        raise UserError(
            "These moves have only numbers. To name them by their cells, give the game a "
            f"format_action method. {list_legal_moves(board)}"
        )
    return parse_move(board, text)


def _is_legal(board: Board, text: str) -> bool:
    try:
        _typed_action(board, text)
    except UserError:
        return False
    return True


def _play_step(game: GameInProgress, text: str) -> bool:
    """False if the person thinks better of it."""
    if not game.is_over() and not game.is_human_s_turn():
        raise UserError(f"Nothing was played, since it would not be your move at {text[:40]!r}.")
    action = _typed_action(game.board, text)
    if warning := remarks(game.board).get(action):
        print(warning)
        if sys.stdin.isatty() and not input("Play it all the same? (y/n) ").lower().startswith("y"):
            return False
    if its_effect := effect(game.board, action):
        print(f"You play {format_move(game.board, action)}, {its_effect}.")
    game.play(action)
    return True


def _converse(game: GameInProgress, prompt: str) -> bool:
    while True:
        try:
            text = input(prompt).strip()
        except EOFError:
            text = "quit"
            print()
        except UnicodeDecodeError:
            text = "\N{REPLACEMENT CHARACTER}"
        if text.lower() in ("quit", "exit") or (game.is_over() and not text):
            print("Bye.")
            return False
        try:
            if _obey(game, text):
                return True
        except UserError as error:
            print(error)


def _obey(game: GameInProgress, text: str) -> bool:
    """Has the position changed?"""
    word, argument = (*text.split(maxsplit=1), "", "")[:2]
    match word.lower(), argument:
        case "", _:
            names = " ".join(cell_names(game.board).values())
            print(list_legal_moves(game.board) + f"\nOr by their cells: {names}" * bool(names))
        case "help" | "?", _:
            print(f"{_HELP}\n{list_legal_moves(game.board)}")
        case "hint", _ if not game.is_over():
            _show_hint(game)
        case "review", _:
            _show_review(game)
        case "undo", _:
            if game.undo():
                return True
            print("You have no move to take back.")
        case "level", name:
            game.level = LEVELS.get(name.lower(), game.level)
            print(f"Playing at {describe_level(game.level)}. The levels: {', '.join(LEVELS)}.")
        case "save" | "save!" | "load", "":
            print(f"Add a file's name, as in: {word} game.json")
        case "save" | "save!" as command, name:
            if _path(name).exists() and command == "save":
                raise UserError(f"{name} already exists. To replace it, type: save! {name}")
            game.save(_path(name), force=True)
            print(f"Saved the game as {name}.")
        case "load", name:
            load_game(game, name)
            return True
        case _:
            return _play_typed(game, text)
    return False


def _path(typed: str) -> Path:
    return Path(os.path.expanduser(typed.strip("'\"")))


def load_game(game: GameInProgress, name: str) -> None:
    record = game.load(_path(name))
    game.human = game.human if game.is_over() or game.board.is_chance else game.board.player
    print(f"Loaded {name}, after {game.board.num_moves} moves. {record.describe_result()}".strip())


def _show_hint(game: GameInProgress) -> None:
    board, (analysis, branches, _) = game.board, game.analyze()
    outlook = describe_outlook(board, branches[0] if branches else analysis)
    print(f"Hint: {paint(str(analysis.move), 'bold')} ({outlook}).")
    rows = [
        (
            format_move(board, branch.action),
            describe_outlook(board, branch),
            branch.visits,
            describe_line(game.searcher.referee, board, branch),
        )
        for branch in branches
    ]
    table = draw_table(("move", "your outlook", "visits", "expected line"), rows, "><><")
    print(table if rows else f"Policy: {describe_policy(board, analysis)}")


def _show_review(game: GameInProgress) -> None:
    (mistakes, decisive), cast = game.review(), Cast.of(game.history[0], game.human)
    rows = [
        (
            mistake.number,
            "you"
            if mistake.player == game.human
            else cast.name(mistake.player).removeprefix("The "),
            mistake.move,
            mistake.better,
            f"{mistake.before:.0%} to {mistake.after:.0%}",
            paint("<- this lost the game", "bad") * (mistake is decisive),
        )
        for mistake in mistakes
    ]
    table = draw_table(
        (
            "move",
            "by",
            "played",
            "better",
            "their win chance" if has_winner(game.board) else "of the best result",
            "",
        ),
        rows,
        "><<<<<",
    )
    print(f"Review:\n{table}" if rows else "Review: no clear mistake.")
    if is_decided(game.board) and not decisive:
        print("No single move lost the game.")
