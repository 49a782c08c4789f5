"""The checks on declared probabilities, and on totals against the declared range."""

from collections.abc import Iterator

import numpy as np

from paxzero.checker.findings import Finding, Rule
from paxzero.game.compiled_game import Enviroment, even_result, game_type
from paxzero.study.playouts import Playouts

_ROUNDING = 1e-4


def check_chances(games: Playouts) -> Iterator[Finding]:
    """They are all 0 where a player is to move."""
    chances = games.facts.chances
    total = chances.sum(-1)
    is_sound = (chances >= 0).all(-1) & ((total == 0) | (np.abs(total - 1) <= _ROUNDING))
    if place := games.first(~is_sound & ~games.facts.terminated):
        detail = (
            f"Here they add up to {total[place]:g}, and the least is {chances[place].min():g}. "
            "None may be negative. They must add up to 1, or all be 0 where a player is to move."
        )
        yield Finding(Rule.CHANCES, detail, games.moves(*place))


def check_totals(env: Enviroment, games: Playouts) -> Iterator[Finding]:
    """Of the games that have ended."""
    game, facts = game_type(env), games.facts
    totals = games.totals() * game.scale
    lowest, highest = (
        (-game.scale, game.scale) if game.num_players == 2 else (game.lowest, game.highest)
    )
    is_inside = np.abs(totals - (lowest + highest) / 2) <= (highest - lowest) * (0.5 + _ROUNDING)
    if place := games.first(~is_inside.all(-1) & facts.terminated):
        total, lowest, highest = (
            number + even_result(env)
            for number in (totals[place][~is_inside[place]][0], lowest, highest)
        )
        detail = (
            f"A player ends with {total:g}, outside the range from {lowest:g} to {highest:g}. Give "
            "the lowest and the highest possible total as return_range."
        )
        yield Finding(Rule.REWARDS, detail, games.moves(*place))
