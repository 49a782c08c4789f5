"""Several variants of a game in one table."""

from collections.abc import Sequence

from paxzero.arena.intervals import Estimate
from paxzero.experiments.insights import Insights
from paxzero.play.findings.wording import Section, describe_gain, describe_score, listed

_HEADER = (
    *("model", "game arguments", "distinct games", "first seat", "draws", "moves"),
    *("per doubling", "proven", "too strong", "warning"),
)


def side_by_side(all_found: Sequence[Insights]) -> Section:
    """The best balanced first, and games for one last."""
    ranked = sorted(
        all_found, key=lambda f: (len(f.balance.seats) == 1, _imbalance(f).mean, _gap(f).mean)
    )
    rows = [_row(found) for found in ranked]
    return Section("Which is best balanced?", _verdict(ranked), [_HEADER, *rows])


def _verdict(ranked: Sequence[Insights]) -> str:
    rivals = [found for found in ranked if len(found.balance.seats) > 1]
    if len(rivals) < 2:
        return "That takes two games of several players to compare."
    at_most = min(_imbalance(found).high for found in rivals)
    names = [str(found.model.source) for found in rivals if _imbalance(found).low <= at_most]
    if len(names) == 1:
        answer = f"{names[0]}."
    elif len(names) == len(rivals):
        answer = "None is clearly better balanced than the others."
    else:
        answer = f"One of {listed(names)}, which cannot be told apart."
    if any(found.proven == "draw" or found.length.capped for found in rivals):
        answer += " A game that is cut off at the move cap counts as a draw, in proofs too."
    return answer


def _imbalance(found: Insights) -> Estimate:
    """From 0 to 1. A proof overrules the games."""
    if found.proven is None:
        return _gap(found)
    exact = float(found.proven != "draw")
    return Estimate(exact, exact, exact)


def _gap(found: Insights) -> Estimate:
    """Between the highest and the lowest of the seats' scores."""
    means, lows, highs = zip(*found.balance.seats, strict=True)
    return Estimate(max(means) - min(means), max(max(lows) - min(highs), 0), max(highs) - min(lows))


def _row(found: Insights) -> tuple[str, ...]:
    blueprint = found.model.blueprint
    return (
        str(found.model.source),
        blueprint.describe_game().removeprefix(blueprint.game).strip("()"),
        str(found.balance.distinct_games),
        describe_score(found, found.balance.seats[0]),
        f"{found.balance.draws:.0%}",
        f"{found.length.mean:.1f}",
        describe_gain(found),
        found.proven or "",
        ", ".join(move.move for move in found.moves if move.is_too_strong),
        "yes" * bool(found.warnings),
    )
