"""The range of a game's results and the cap on its length, from what random play reached."""

import math
from collections.abc import Sequence
from typing import Any

from paxzero.base.errors import UserError

_LONGEST_CAP = 4096  # each position in a search has room for this many moves
_ROOM_IN_LENGTH, _ROOM_FOR_A_SURVIVOR = 2, 32
_ROOM_IN_SCORES, _ROOM_IN_A_SURVIVOR_S_SCORES = 3, 100


def results_of(result: Any, num_players: int, name: str) -> list[float]:
    """What `result` of the class `name` gave, as a number for each player."""
    try:
        listed = [result] if num_players == 1 and not hasattr(result, "__len__") else result
        results = [float(listed[player]) for player in range(len(listed))]
    except (TypeError, ValueError, LookupError):
        results = []
    if len(results) != num_players or not all(map(math.isfinite, results)):
        raise UserError(
            f"{name}.result gives {result!r:.60}. It must give None while the game goes on, and "
            f"then a number for each of its {num_players} players, such as "
            f"{(1, *[-1] * (num_players - 1))} if player 0 has won. num_players sets how many play."
        )
    return results


def within(results: list[float], ends: tuple[float, float], compares_scores: bool) -> list[float]:
    """Results for the engine, which keep to the range and, for two players, to a constant sum."""
    lowest, highest = ends
    if len(results) > 2 and compares_scores:
        is_a_draw = len(set(results)) == 1
        return [0 if is_a_draw else highest if r == max(results) else lowest for r in results]
    if len(results) != 2:
        return [min(max(result, lowest), highest) for result in results]
    middle, reach, lead = (lowest + highest) / 2, (highest - lowest) / 2, results[0] - results[1]
    lead = math.copysign(reach, lead) * bool(lead) if compares_scores else lead / 2
    lead = min(max(lead, -reach), reach)
    return [middle + lead, middle - lead]


def find_range(
    results: Sequence[Sequence[float]], num_players: int, is_open_ended: bool
) -> tuple[tuple[float, float], bool]:
    """The range, and whether all that counts is who has the highest result.

    Good play scores more than random play does, so a range of scores is given room to spare.
    """
    seen = {each for result in results for each in result}
    winners = {max(result) for result in results if result.count(max(result)) == 1}
    has_no_constant_sum = num_players == 2 and len({round(sum(r), 6) for r in results}) > 1
    if num_players > 1 and (has_no_constant_sum or not winners):
        return (-1, 1), True
    lowest, highest = min(seen, default=0), max(seen, default=0)
    span = highest - lowest or max(abs(highest), 1)
    if num_players > 1 and len(winners) == 1:
        return (lowest, highest), False
    if num_players == 2:
        return (lowest - span / 2, highest + span / 2), False
    room = _ROOM_IN_A_SURVIVOR_S_SCORES if is_open_ended or not results else _ROOM_IN_SCORES
    return (lowest - span if lowest < 0 else 0, highest + room * span), False


def find_cap(lengths: Sequence[int], is_open_ended: bool) -> int:
    """From the moves in each random game, those of chance included."""
    room = _ROOM_FOR_A_SURVIVOR if is_open_ended else _ROOM_IN_LENGTH
    return min(max(room * max(lengths), 64), max(_LONGEST_CAP, max(lengths)))
