"""Analyses as text."""

from paxzero.analysis.analyst import Analysis
from paxzero.analysis.searcher import Branch
from paxzero.boards.notation import format_move
from paxzero.boards.referee import Board, Referee
from paxzero.play.review import win_chance

_MOVES_SHOWN = 5


def describe_outlook(board: Board, found: Analysis | Branch) -> str:
    """For the player to move: "wins in 5" if that is proven, else the win chance."""
    if found.ends_within is not None:
        return f"{'wins' if found.value > 0 else 'loses'} in {found.ends_within}"
    return f"win chance {win_chance(board, found.value):.0%}"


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
