"""Which players meet, and who sits where."""

import itertools
import math

_MOST_TABLES = 36  # up to which all players meet

Table = tuple[int, ...]
"""The indexes of players that meet."""


def tables(num_players: int, num_seats: int) -> list[Table]:
    """Every group that fills the seats or, among many players, those 1, 2, 4... places apart."""
    size = min(num_players, num_seats)
    if size == 1 or math.comb(num_players, size) <= _MOST_TABLES:
        return list(itertools.combinations(range(num_players), size))
    gaps = [2**power for power in range(num_players.bit_length())]
    groups = (range(first, first + size * gap, gap) for first in range(num_players) for gap in gaps)
    return [tuple(group) for group in groups if group[-1] < num_players]


def seating(table: Table, num_seats: int, number: int) -> tuple[int, ...]:
    """The player in each seat in a table's game of this `number`.

    The players move on by one seat with each game. After a whole turn they sit in the other order
    or, if there are too few and some have several seats, others get those.
    """
    turn, shift = divmod(number, num_seats)
    if len(table) < num_seats:
        line_up = [table[(seat + turn) % len(table)] for seat in range(num_seats)]
    else:
        line_up = list(table[::-1] if turn % 2 and num_seats > 2 else table)
    return tuple(line_up[shift:] + line_up[:shift])
