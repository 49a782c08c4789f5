"""The questions about one model's game, in order, and the answers that need no table."""

from paxzero.arena.intervals import Estimate
from paxzero.experiments.insights import Insights
from paxzero.experiments.lead import Lead
from paxzero.experiments.unused_actions import FEWEST_GAMES
from paxzero.play.findings.fairness import fairness
from paxzero.play.findings.moves import strong_moves
from paxzero.play.findings.openings import openings
from paxzero.play.findings.wording import (
    Section,
    describe_gain,
    listed,
    percent,
    rounded,
    with_interval,
)


def sections(found: Insights) -> list[Section]:
    """A range in brackets is a 95% interval."""
    gain = found.gain_per_doubling
    return [
        *(Section("Can these answers be trusted?", warning) for warning in found.warnings),
        fairness(found),
        strong_moves(found.moves, is_solo=len(found.balance.seats) == 1),
        Section("How long is a game?", _length(found)),
        *([Section("How early are games decided?", _lead(found.lead))] if found.lead else []),
        *([openings(found.model.env, found.openings, found.proven)] if found.openings else []),
        Section("Which actions are never used?", _unused_actions(found)),
        *([Section("Does skill matter?", _skill(found, gain))] if gain else []),
    ]


def _length(found: Insights) -> str:
    mean, low, high, shortest, longest, capped = found.length
    count, usual = (
        found.balance.games,
        with_interval(rounded(Estimate(mean, low, high), 1), "moves"),
    )
    lengths = f"On average {usual}. These games had from {shortest} to"
    return (
        f"{lengths if shortest < longest else 'Each of these games ended with move'} {longest}, "
        f"and the move cap cut off {round(capped * count) or 'none'} of the {count}."
    )


def _lead(lead: Lead) -> str:
    halfway = (
        f"Whoever leads halfway scores {percent(lead.halfway_leader)}."
        if lead.halfway_leader
        else "Nobody led halfway."
    )
    return (
        f"In the agent's opinion, the winner leads for good after {percent(lead.decided)} of the "
        f"game, and the lead changes {with_interval(rounded(lead.changes, 1), 'times')} a game. "
        f"{halfway}"
    )


def _unused_actions(found: Insights) -> str:
    if not found.num_unplayed_actions:
        return "Every action that was legal was played."
    if not found.unused_actions:
        return (
            "These games do not show any. What went unplayed had too few chances, or showed signs "
            "of being useful."
        )
    return (
        f"Nobody played {listed(found.unused_actions)}, with a chance to in at least "
        f"{FEWEST_GAMES} distinct games. That does not rule out a rare use."
    )


def _skill(found: Insights, gain: Estimate) -> str:
    shallow, deep = found.by_depth[0], found.by_depth[-1]
    if gain.low > 0:
        verdict = "Yes."
    elif gain.high < 0:
        verdict = "This agent did worse with a deeper search."
    else:
        verdict = "These games do not show that a deeper search helps."
    return (
        f"{verdict} From {shallow.simulations} to {deep.simulations} simulations, the gain for "
        f"each doubling is {describe_gain(found)}."
    )
