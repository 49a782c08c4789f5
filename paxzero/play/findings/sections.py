"""The questions about one model's game, in order, and the answers that need no table."""

import math

from paxzero.arena.intervals import Estimate
from paxzero.experiments.insights import Insights
from paxzero.experiments.unused_actions import FEWEST_GAMES
from paxzero.play.findings.fairness import fairness
from paxzero.play.findings.openings import openings
from paxzero.play.findings.wording import Section, describe_gain, listed, with_interval


def sections(found: Insights) -> list[Section]:
    """A range in brackets is a 95% interval."""
    return [
        *(Section("Can these answers be trusted?", warning) for warning in found.warnings),
        fairness(found),
        Section("How long is a game?", _length(found)),
        *([openings(found.model.env, found.openings, found.proven)] if found.openings else []),
        Section("Which actions does the agent never use?", _unused_actions(found)),
        Section("Does skill matter?", _skill(found)),
    ]


def _length(found: Insights) -> str:
    mean, low, high, shortest, longest, capped = found.length
    rounded = Estimate(round(mean, 1), math.floor(10 * low) / 10, math.ceil(10 * high) / 10)
    count = found.balance.games
    lengths = f"{with_interval(rounded, 'moves on average')}. These games had from {shortest} to"
    return (
        f"{lengths if shortest < longest else 'Each of these games ended with move'} {longest}, "
        f"and the move cap cut off {round(capped * count) or 'none'} of the {count}."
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
        f"It did not play {listed(found.unused_actions)}, with a chance to in at least "
        f"{FEWEST_GAMES} distinct games. That does not rule out a rare use."
    )


def _skill(found: Insights) -> str:
    gain, shallow, deep = found.gain_per_doubling, found.by_depth[0], found.by_depth[-1]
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
