"""Is the game fair? One verdict, from a proof if there is one and else from the games."""

import operator
from collections.abc import Sequence

from paxzero.base.plurals import counted
from paxzero.experiments.balance import Balance
from paxzero.experiments.insights import Insights
from paxzero.play.findings.wording import Section, describe_score, listed
from paxzero.play.text import ordinal

_TOO_WIDE = 0.5  # an interval that leaves room for nearly any balance


def fairness(found: Insights) -> Section:
    """In a game for one, how well the agent scores."""
    balance = found.balance
    games = counted(balance.games, "recorded game" if found.is_from_records else "game")
    games += f" ({balance.distinct_games:,} distinct)"
    if len(balance.seats) == 1:
        answer = f"The mean score is {describe_score(found, balance.seats[0])}, in {games}."
        return Section("How well can it be played?", answer, _by_depth(found))
    games += " of this agent against itself" * (not found.is_from_records)
    answer = _by_proof(found) if found.proven else _by_games(balance, found.by_depth, games)
    return Section("Is it fair?", answer, _by_depth(found))


def _by_proof(found: Insights) -> str:
    cap = found.model.env.max_num_steps()
    if found.proven != "draw":
        return (
            f"No: with best play the {ordinal(found.proven == 'loss')} player is ahead. The start "
            f"is a proven {found.proven} for the first player."
        )
    return (
        "With best play nobody is ahead. The start is a proven draw, if a game that is cut off at "
        f"the move cap of {cap} counts as one."
    )


def _by_games(usual: Balance, by_depth: Sequence[Balance], games: str) -> str:
    """A verdict needs clear scores at the usual depth, and the deepest search to lean that way.

    No depth may clearly show the opposite.
    """
    equal, deepest = 1 / len(usual.seats), by_depth[-1]
    opposite = [b for b in by_depth if -1 in map(operator.mul, b.sides(), usual.sides())]
    confirmed = [
        side * (side * (deep.mean - equal) > 0)
        for side, deep in zip(usual.sides(), deepest.seats, strict=True)
    ]
    if any(confirmed) and not opposite:
        return f"No: {_standing(confirmed)}, over {games}."
    if any(usual.sides()) or any(deepest.sides()):
        return (
            f"It is not clear: the games at {usual.simulations} and at "
            f"{[*opposite, deepest][0].simulations} simulations do not show the same."
        )
    if any(seat.high - seat.low > _TOO_WIDE for seat in usual.seats):
        return f"There are too few distinct games to tell, among {games}."
    return f"No seat is clearly ahead, over {games}. A lead within the intervals is not ruled out."


def _standing(sides: Sequence[int]) -> str:
    """Only the one seat that gets more than an equal share, where all others get less, is ahead."""
    more, less = ([ordinal(i) for i, s in enumerate(sides) if s == side] for side in (1, -1))
    if len(more) == 1 and len(less) == len(sides) - 1:
        return f"the {more[0]} player is ahead"
    seats, amount = (more, "more") if more else (less, "less")
    who = f"the {listed(seats)} {'player scores' if len(seats) == 1 else 'players score'}"
    return f"{who} {amount} than an equal share"


def _by_depth(found: Insights) -> list[Sequence[str]]:
    seats = [f"{ordinal(seat)} player" for seat in range(len(found.balance.seats))]
    rows = [
        (
            *map(str, (balance.simulations, balance.games, balance.distinct_games)),
            *(describe_score(found, seat) for seat in balance.seats),
            f"{balance.draws:.0%}",
        )
        for balance in found.by_depth
    ]
    table = [("simulations", "games", "distinct", *seats, "draws"), *rows]
    return [row[found.is_from_records :] for row in table]  # people make no simulations
