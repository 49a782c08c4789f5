"""Analyses and totals as text, for the terminal and the page alike."""

from paxzero.analysis.analyst import Analysis
from paxzero.analysis.searcher import Branch
from paxzero.game.compiled_game import even_result, game_type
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
        return limit + with_the_totals(board)
    first, second = board.totals
    return limit + (f"the {ordinal(first < second)} player won" if first else "drawn")


def with_the_totals(board: Board) -> str:
    """Such as "with the scores 12, 7, 9"."""
    totals = [number(total + even_result(board.env)) for total in board.totals]
    return f"with the {result_word(board)}{'s' * (len(totals) > 1)} {', '.join(totals)}"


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
