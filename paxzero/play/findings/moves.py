"""Is any move too strong? A verdict, and a table of the kinds of move."""

import math
from collections.abc import Sequence

from paxzero.arena.intervals import Estimate
from paxzero.base.plurals import counted
from paxzero.experiments.move_worth import MoveWorth
from paxzero.play.findings.wording import Section, listed, percent, rounded
from paxzero.play.tables import number

_BEST_SHOWN, _WORST_SHOWN = 24, 8


def strong_moves(moves: Sequence[MoveWorth], is_solo: bool) -> Section:
    """The `moves` come best first."""
    question = "Is any move too strong?"
    if not moves:
        return Section(question, "These games had no choice often enough to tell.")
    unit = "final score" if is_solo else "share of the wins, in percentage points"
    answer = (
        f"{_verdict(moves, is_solo)}{_company(moves, is_solo)} A move's worth is what it adds to "
        f"its player's {unit}, in games replayed with it and with the best other move."
    )
    shown = list(moves)
    if hidden := moves[_BEST_SHOWN:-_WORST_SHOWN]:
        del shown[_BEST_SHOWN:-_WORST_SHOWN]
        answer += f" The table leaves out {counted(len(hidden), 'middling kind')}; --json has all."
    rows = [
        (
            move.move + " (too strong)" * move.is_too_strong,
            percent(move.taken),
            _worth(move.worth, is_solo) if move.worth else "",
            _score(move.takers_score.mean, is_solo) if move.takers_score else "",
        )
        for move in shown
    ]
    return Section(question, answer, [("move", "taken", "worth", "its takers score"), *rows])


def _verdict(moves: Sequence[MoveWorth], is_solo: bool) -> str:
    best, strong = moves[0], [move for move in moves if move.is_too_strong]
    if best.worth is None:
        return "It is not known, since no game was replayed."
    if strong and strong[0].worth:
        return (
            f"Yes: {listed([move.move for move in strong])}. "
            f"{'It' if len(strong) == 1 else 'The first'} is taken in {strong[0].taken.mean:.0%} "
            f"of the chances to, and is worth {_worth(strong[0].worth, is_solo)}."
        )
    if best.worth.low > 0:
        return (
            f"None clearly stands out from others like it. The most useful is {best.move}, at "
            f"{_worth(best.worth, is_solo)}."
        )
    return "None clearly stands out. A gain within the intervals is not ruled out."


def _company(moves: Sequence[MoveWorth], is_solo: bool) -> str:
    names = [move.move for move in moves if move.is_only_company]
    if not names:
        return ""
    success = "score well" if is_solo else "win often"
    return f" Players who take {listed(names)} {success}, but the replays show that is not why."


def _worth(worth: Estimate, is_solo: bool) -> str:
    """With the interval's ends rounded outwards, and two digits of its width at least."""
    mean, low, high = worth if is_solo else (100 * share for share in worth)
    decimals = max(1 - math.floor(math.log10(high - low or 1)), 0) if is_solo else 0
    mean, low, high = rounded(Estimate(mean, low, high), decimals)
    return f"{mean:+z,.{decimals}f} ({low:+z,.{decimals}f} to {high:+z,.{decimals}f})"


def _score(score: float, is_solo: bool) -> str:
    return number(score) if is_solo else f"{score:.0%}"
