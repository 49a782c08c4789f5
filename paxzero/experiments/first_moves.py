"""How good each first move of a game is, and whether its start can be proven."""

from typing import Any, NamedTuple

import numpy as np

from paxzero.analysis.effort import affordable_simulations
from paxzero.analysis.searcher import Searcher, SearchLimit
from paxzero.base.networks import StructuredNetwork
from paxzero.boards.notation import format_move
from paxzero.storage.models import Model
from paxzero.study.declared_symmetries import permutation_tables
from paxzero.study.forms import tables_of
from paxzero.study.structure import parse_structure

_EFFORT_FOR_A_PROOF = 16  # times that for one position
_EFFORT_FOR_ALL_MOVES = 32


class FirstMove(NamedTuple):
    """It stands for its symmetric forms too."""

    move: str
    action: int
    value: float  # for the player who makes it, in the game's own units
    share: float  # of the search's visits at the start, with its forms'
    proven: bool
    same_as: list[str]


def study_first_moves(model: Model) -> tuple[list[FirstMove], str | None]:
    """The moves, best first; and "win", "draw" or "loss" if that is proven for the first player.

    There are no moves if chance begins.
    """
    searcher, effort = Searcher(model), affordable_simulations(model)
    start = searcher.referee.start
    if start.is_chance:
        return [], None
    root, groups, moves = (
        searcher.search(start, SearchLimit(_EFFORT_FOR_A_PROOF * effort)),
        _groups(model, start.legal),
        [],
    )
    for action, *forms in groups:
        (after,) = searcher.referee.play([start], [action])
        found = searcher.search(
            after, SearchLimit(max(_EFFORT_FOR_ALL_MOVES * effort // len(groups), 1))
        )
        value = found.analysis.values[start.player] + (
            0 if after.is_over else after.totals[start.player]
        )
        share = sum(root.analysis.policy[a] for a in (action, *forms))
        name, *others = (format_move(start, a) for a in (action, *forms))
        moves.append(FirstMove(name, action, value + 0.0, share, found.is_proven, others))
    result = ("draw", "win", "loss")[int(np.sign(round(root.analysis.value, 2)))]
    return sorted(moves, key=lambda m: (-m.value, -m.share)), result if root.is_proven else None


def _groups(model: Model, legal: np.ndarray) -> list[list[int]]:
    """The legal actions, with those together that a symmetry of the start exchanges."""
    tables: tuple[Any, Any]
    if isinstance(model.agent, StructuredNetwork):
        tables = tables_of(parse_structure(model.agent.structure_json))[:2]
    else:
        tables = permutation_tables(model.env) or ((), ())
    start = np.ravel(model.env.canonical_observation())
    forms = [
        actions for entries, actions in zip(*tables, strict=True) if (start[entries] == start).all()
    ]
    groups = {
        tuple(sorted({action, *(int(form[action]) for form in forms if legal[form[action]])}))
        for action in np.flatnonzero(legal).tolist()
    }
    return list(map(list, sorted(groups)))
