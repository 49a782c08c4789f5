"""The checks on the optional methods that only self-play uses."""

from collections.abc import Iterator

import numpy as np

from paxzero.backend.compiler import jit, on_the_cpu
from paxzero.checker.findings import Finding, Rule
from paxzero.game.compiled_game import Enviroment
from paxzero.game.positions import own_cell_targets
from paxzero.study.playouts import Playouts


def check_cell_targets(games: Playouts) -> Iterator[Finding]:
    """At the end of each of the `games`."""
    with on_the_cpu():
        targets = np.asarray(jit(own_cell_targets)(games.final))
    out_of_range = ~(np.abs(targets) <= 1)
    if place := games.first(games.facts.terminated & out_of_range.any(-1)):
        found = targets[place[1]][out_of_range[place[1]]][0]
        detail = f"cell_targets holds {found:g}. Scale them to between -1 and 1."
        yield Finding(Rule.CELL_TARGETS, detail, games.moves(*place))


def check_moves_remain(env: Enviroment, games: Playouts) -> Iterator[Finding]:
    """For `games` that were played as `for_self_play` allows."""
    stuck = ~games.facts.terminated & ~games.facts.legal.any(-1)
    stuck[env.max_num_steps() :] = False
    if place := games.first(stuck):
        detail = "for_self_play rules out every move of an unfinished game. Leave it one."
        yield Finding(Rule.SELF_PLAY, detail, games.moves(*place))
