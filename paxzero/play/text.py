"""Analyses, moves and results as text, for the terminal and the page alike."""

import numpy as np

from paxzero.analysis.analyst import Analysis
from paxzero.analysis.searcher import Branch
from paxzero.game.compiled_game import even_result, game_type
from paxzero.notation.history import History
from paxzero.notation.referee import Board, Referee
from paxzero.notation.written_moves import format_move
from paxzero.play.review import has_winner, win_chance
from paxzero.play.tables import number

_MOVES_SHOWN = 5


def describe_outlook(board: Board, found: Analysis | Branch) -> str:
    """For the player to move: "wins in 5" if that is proven, else the win chance."""
    if found.ends_within is not None:
        return f"{'wins' if found.value > 0 else 'loses'} in {found.ends_within}"
    if has_winner(board):
        return f"win chance {win_chance(board, found.value):.0%}"
    return f"expected {result_word(board)} {number(board.totals[board.player] + found.value)}"


def result_word(board: Board) -> str:
    """What a player's total is called."""
    return "score" if game_type(board.env).is_scored else "result"


def describe_totals(board: Board) -> str:
    """Of a finished game, for someone who took no part."""
    limit = f"cut off at its limit of {board.num_moves:,} moves, " * board.is_cut_off
    if not has_winner(board):
        return limit + _with_the_totals(board)
    first, second = board.totals
    return limit + (f"the {ordinal(first < second)} player won" if first else "drawn")


def describe_result(board: Board, human: int) -> str:
    """Of a finished game, for the person in seat `human`."""
    limit = f"The game was cut off at its limit of {board.num_moves:,} moves. " * board.is_cut_off
    own, others = board.totals[human], board.totals[:human] + board.totals[human + 1 :]
    if not others:
        return f"{limit or 'The game is over. '}You scored {number(own)}."
    winner = (
        "The agent"
        if len(others) == 1
        else f"The {ordinal(board.totals.index(max(others)))} player"
    )
    verdict = (
        "You win!"
        if own > max(others)
        else f"{winner} wins."
        if own < max(others)
        else "It is a draw."
    )
    return limit + verdict + f" It ends {_with_the_totals(board)}." * (not has_winner(board))


def _with_the_totals(board: Board) -> str:
    totals = [number(total + even_result(board.env)) for total in board.totals]
    return f"with the {result_word(board)}{'s' * (len(totals) > 1)} {', '.join(totals)}"


def describe_move(before: Board, after: Board, who: str) -> str:
    """A sentence such as "The agent passes.", for someone other than the reader."""
    if after.last_action is None:
        return ""
    name = format_move(before, after.last_action)
    if before.is_chance:
        return f"Chance gives {name}."
    return f"{who} passes." if name.lower() == "pass" else f"{who} plays {name}."


def describe_turn(history: History) -> str:
    """For the person who is to move on the last board: what is unusual about this turn."""
    board, (only, *others) = history[-1], np.flatnonzero(history[-1].legal).tolist()
    if not others and format_move(board, only).lower() == "pass":
        return "You have no move, and must pass."
    is_again = len(history) > 1 and history[-2].player == board.player and len(board.totals) > 1
    return "You move again." if is_again and not history[-2].is_chance else ""


def opponent_name(board: Board) -> str:
    """For whoever is to move, as the subject of a sentence."""
    return "The agent" if len(board.totals) <= 2 else f"The {ordinal(board.player)} player"


def ordinal(seat: int) -> str:
    """Seat 0 is the first."""
    return ("first", "second", "third", "fourth")[seat] if seat < 4 else f"{seat + 1}th"


def describe_policy(board: Board, analysis: Analysis) -> str:
    """The likeliest moves with their shares."""
    ranked = sorted(enumerate(analysis.policy), key=lambda entry: -entry[1])[:_MOVES_SHOWN]
    shown = [(action, share) for action, share in ranked if share >= 0.005] or ranked[:1]
    return ", ".join(f"{format_move(board, action)} ({share:.0%})" for action, share in shown)


def describe_line(referee: Referee, board: Board, branch: Branch) -> str:
    """The moves that the search expects, which are named on the boards that they are played on."""
    names = []
    for action in branch.line():
        names.append(format_move(board, action))
        (board,) = referee.play([board], [action])
    return " ".join(names)
