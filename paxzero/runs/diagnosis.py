"""Tells from a run's log whether it has learned anything, and what to try if not."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from paxzero.base.errors import shell_words
from paxzero.base.settings import TrainSettings

_BEYOND_CHANCE = 0.58  # about two standard errors above an even score, in 128 games
_NEARLY_ALL = 0.95


def why_it_has_not_learned(settings: TrainSettings, log: Sequence[Mapping[str, Any]]) -> str | None:
    """A message, or None if nothing in the rows of metrics.jsonl speaks against the run."""
    if not log:
        return None
    arguments = ["--game-args", json.dumps(settings.game_args)] if settings.game_args else []
    last, check = log[-1], f"`paxzero check-game {shell_words(settings.game, *arguments)}`"
    if last.get("games") == 0:
        return (
            f"No game was played to its end in {last['positions']:,} moves, so there was no result "
            f"to learn from. Train for longer or lower --num-games. {check} shows if games end."
        )
    score = last.get("score_vs_random")
    if score is None or score >= _BEYOND_CHANCE:
        return None
    problem = (
        f"The network scores {score:.0%} against random moves, not clearly better than chance."
    )
    if (last.get("draws") or 0) >= _NEARLY_ALL:
        return (
            f"{problem} Nearly every game was drawn. If games are cut off, raise max_num_steps or "
            f"reward the player who is ahead; {check} shows whether a win is ever paid."
        )
    return (
        f"{problem} Train for longer with --minutes. If that does not help, run {check}, and make "
        "sure that the observation shows the whole position, as the player to move sees it, and "
        "that the result goes to the right player. For your own network, scale inputs to about ±1."
    )
