"""A game in progress, played in the terminal."""

import os
import sys
from pathlib import Path

from paxzero.base.errors import UserError
from paxzero.boards.notation import draw_board, format_move, list_legal_moves, parse_move
from paxzero.play.colour import paint, paint_board
from paxzero.play.game_in_progress import GameInProgress
from paxzero.play.levels import LEVELS, describe_level
from paxzero.play.tables import draw_table
from paxzero.play.text import describe_line, describe_outlook, describe_policy

_HELP = f"""Type a move, or one of these:
  hint        the best moves, with their win chances and expected lines
  undo        take back your last move
  level NAME  {", ".join(LEVELS)}
  review      the mistakes so far
  save FILE   save the game as .json, or a Go game as .sgf; save! replaces a file
  load FILE   go on with a saved game
  quit        leave the game"""


def play_on(game: GameInProgress) -> bool:
    """Until the position has changed. False if the person leaves instead."""
    if not game.is_over() and game.board.player != game.human:
        board, (action, report) = game.board, game.choose()
        game.play(action)
        is_best = action == report.analysis.action
        remark = f" ({describe_outlook(board, report.analysis)})" * is_best
        print(f"The agent plays {paint(format_move(board, action), 'bold')}{remark}.")
        return True
    print(f"\n{paint_board(draw_board(game.board))}")
    if not game.is_over():
        return _converse(game, "Your move: ")
    _show_review(game)
    reward = game.board.reward_of(game.human)
    verdict = "You win!" if reward > 0 else "The agent wins." if reward < 0 else "It is a draw."
    print(paint(verdict, "good" if reward > 0 else "bold"))
    return sys.stdin.isatty() and _converse(game, "undo, save FILE, or Enter to leave: ")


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
            print(list_legal_moves(game.board))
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
            game.play(parse_move(game.board, text))
            return True
    return False


def _path(typed: str) -> Path:
    return Path(os.path.expanduser(typed.strip("'\"")))


def load_game(game: GameInProgress, name: str) -> None:
    game.load(_path(name))
    game.human = game.human if game.is_over() else game.board.player
    print(f"Loaded {name}, after {game.board.num_moves} moves.")


def _show_hint(game: GameInProgress) -> None:
    board, (analysis, branches) = game.board, game.analyze()
    print(f"Hint: {paint(str(analysis.move), 'bold')} ({describe_outlook(board, analysis)}).")
    rows = [
        (
            format_move(board, branch.action),
            describe_outlook(board, branch),
            branch.visits,
            describe_line(game.searcher.referee, board, branch),
        )
        for branch in branches
    ]
    table = draw_table(("move", "outlook", "visits", "expected line"), rows, "><><")
    print(table if rows else f"Policy: {describe_policy(board, analysis)}")


def _show_review(game: GameInProgress) -> None:
    mistakes, decisive = game.review()
    rows = [
        (
            mistake.number,
            "you" if mistake.player == game.human else "agent",
            mistake.move,
            mistake.better,
            f"{mistake.before:.0%} to {mistake.after:.0%}",
            paint("<- this lost the game", "bad") * (mistake is decisive),
        )
        for mistake in mistakes
    ]
    table = draw_table(("move", "by", "played", "better", "win chance", ""), rows, "><<<<<")
    print(f"Review:\n{table}" if rows else "Review: no clear mistake.")
    if game.is_over() and game.board.reward and not decisive:
        print("No single move lost the game.")
