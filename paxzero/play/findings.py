"""A game's insights in plain words and tables, for the terminal and the page alike."""

from collections.abc import Sequence
from typing import NamedTuple

from paxzero.base.game import even_result, game_type
from paxzero.experiments.insights import Balance, Insights
from paxzero.play.review import share_of_the_range
from paxzero.play.tables import number
from paxzero.play.text import ordinal

_BLUNDER = 0.15  # of the range, below the best first move
_MOST_LISTED = 20


class Section(NamedTuple):
    """A question, its answer, and perhaps a table whose first row is its header."""

    question: str
    answer: str
    table: Sequence[Sequence[str]] = ()


def sections(found: Insights) -> list[Section]:
    """For one model."""
    length, (gain, low, high) = found.length, found.gain_per_doubling
    is_solo = len(found.balance.seats) == 1
    capped = (
        f"{length['capped']:.0%} are cut off at the move cap."
        if length["capped"]
        else "None is cut off at the move cap."
    )
    unused = found.unused_actions
    return [
        *(Section("Can these answers be trusted?", warning) for warning in found.warnings),
        Section(
            "How well can it be played?" if is_solo else "Is it fair?",
            _fairness(found),
            _by_depth(found),
        ),
        Section(
            "How long is a game?",
            f"{length['mean']:.1f} moves on average, from {length['shortest']} to "
            f"{length['longest']}. {capped}",
        ),
        *([_first_moves(found)] if found.openings else []),
        Section(
            "Which actions does good play never use?",
            " ".join(unused[:_MOST_LISTED])
            + f" and {len(unused) - _MOST_LISTED} more" * (len(unused) > _MOST_LISTED)
            or "Every action that was legal was played.",
        ),
        Section(
            "Does skill matter?",
            f"Each doubling of the search gains {number(gain)} {'points' if is_solo else 'Elo'} "
            f"(95%: {number(low)} to {number(high)}).",
        ),
    ]


def side_by_side(all_found: Sequence[Insights]) -> Section:
    """The best balanced first."""

    def imbalance(found: Insights) -> float:
        scores = [seat["score"] for seat in found.balance.seats]
        return max(scores) - min(scores)

    ranked = sorted(all_found, key=imbalance)
    rows = [
        (
            str(found.model.source),
            found.model.blueprint.describe_game()
            .removeprefix(found.model.blueprint.game)
            .strip("()"),
            _scores(found, found.balance)[0],
            f"{found.balance.draws:.0%}",
            f"{found.length['mean']:.1f}",
            number(found.gain_per_doubling.elo),
            found.proven or "",
            "yes" * bool(found.warnings),
        )
        for found in ranked
    ]
    header = (
        "model",
        "game arguments",
        "first seat",
        "draws",
        "moves",
        "per doubling",
        "proven",
        "warning",
    )
    return Section("Which is best balanced?", f"{rows[0][0]}, in these games.", [header, *rows])


def _fairness(found: Insights) -> str:
    seats, count = found.balance.seats, found.balance.games
    if len(seats) == 1:
        return f"The mean score in {count} games is {_scores(found, found.balance)[0]}."
    best = max(range(len(seats)), key=lambda seat: seats[seat]["score"])
    is_clear = seats[best]["low"] > 1 / len(seats)
    verdict = f"No: the {ordinal(best)} player is ahead" if is_clear else "No seat is clearly ahead"
    proof = f" The start is a proven {found.proven} for the first player." * bool(found.proven)
    deepest = [seat["score"] for seat in found.by_depth[-1].seats]
    doubt = " With the deepest search it is not." * (is_clear and deepest[best] < max(deepest))
    return f"{verdict}, over {count} games.{doubt}{proof}"


def _scores(found: Insights, balance: Balance) -> list[str]:
    game = game_type(found.model.env)

    def write(share: float) -> str:
        is_solo = game.num_players == 1
        return (
            number(game.lowest + share * (game.highest - game.lowest))
            if is_solo
            else f"{share:.0%}"
        )

    return ["{} ({} to {})".format(*map(write, seat.values())) for seat in balance.seats]


def _by_depth(found: Insights) -> list[Sequence[str]]:
    seats = [f"{ordinal(seat)} player" for seat in range(len(found.balance.seats))]
    rows = [
        (str(b.simulations), str(b.games), *_scores(found, b), f"{b.draws:.0%}")
        for b in found.by_depth
    ]
    return [("simulations", "games", *seats, "draws"), *rows]


def _first_moves(found: Insights) -> Section:
    start, moves = found.games[0].history[0], found.openings
    shares = [share_of_the_range(start, move.value) for move in moves]
    answer = f"{moves[0].move} is the best."
    if len(start.totals) == 2:
        even = min(moves, key=lambda move: abs(move.value - even_result(start.env)))
        answer += f" {even.move} is the nearest to even, as a pie rule would want."
    rows = [
        (
            " = ".join([move.move, *move.same_as]),
            number(round(move.value, 2)) + " (proven)" * move.proven,
            f"{move.share:.0%}",
            "blunder"
            if share < shares[0] - _BLUNDER
            else "good"
            if share > shares[0] - _BLUNDER / 3
            else "",
        )
        for move, share in zip(moves, shares, strict=True)
    ]
    header = ("move", "value for its player", "share of visits", "")
    return Section("Which first moves are good?", answer, [header, *rows])
