"""Analyses as text."""

from paxzero.evaluation.analysis import Analysis
from paxzero.evaluation.notation import format_move
from paxzero.evaluation.referee import Board

_MOVES_SHOWN = 5


def describe_value(analysis: Analysis) -> str:
    """The outlook of the player to move."""
    if analysis.ends_within is None:
        return f"value {analysis.value:+.2f}"
    result = "win" if analysis.value > 0 else "loss"
    moves = "1 move" if analysis.ends_within == 1 else f"{analysis.ends_within} moves"
    return f"value {analysis.value:+.2f}, a proven {result} within {moves}"


def describe_policy(board: Board, analysis: Analysis) -> str:
    """The likeliest moves with their shares."""
    ranked = sorted(enumerate(analysis.policy), key=lambda entry: -entry[1])[:_MOVES_SHOWN]
    shown = [(action, share) for action, share in ranked if share >= 0.005] or ranked[:1]
    return ", ".join(f"{format_move(board, action)} ({share:.0%})" for action, share in shown)
