"""How good each first move of a game is, and whether its start can be proven.

A symmetry is only ever tested, never proven. So every move gets a search of its own, and the
symmetries only say which moves may share a row.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paxzero.analysis.effort import affordable_simulations
from paxzero.analysis.searcher import Searcher, SearchLimit, SearchReport
from paxzero.experiments.progress import Progress
from paxzero.game.compiled_game import Enviroment, even_result, game_type
from paxzero.game.networks import StructuredNetwork
from paxzero.models.loading import Model
from paxzero.notation.written_moves import format_move
from paxzero.study.declared_symmetries import permutation_tables
from paxzero.study.forms import tables_of
from paxzero.study.structure import parse_structure

_EFFORT_FOR_A_PROOF = 16  # times that for one position
_EFFORT_FOR_ALL_MOVES = 64
_SEARCH_ERROR = 0.05  # of the range of results: unproven values this close count as alike
_DECIMALS = 3  # of a proven value, beyond which the search's discount of a late result shows
_PROOF_ERROR = 2 * 10**-_DECIMALS


class FirstMove(NamedTuple):
    """It stands for those in `same_as` too, which look symmetric and whose searches agreed."""

    move: str
    action: int
    value: float  # for the player who makes it, in the game's own units
    share: float  # of the search's visits at the start, with those of `same_as`
    proven: bool
    same_as: list[str]


def study_first_moves(
    model: Model, progress: Progress | None = None
) -> tuple[list[FirstMove], str | None]:
    """The moves, best first; and "win", "draw" or "loss" if that is proven for the first player.

    There are no moves if chance begins.
    """
    searcher, effort = Searcher(model), affordable_simulations(model)
    start = searcher.referee.start
    if start.is_chance:
        return [], None
    progress = progress or Progress()
    progress.begin("Searching the first moves", 0)
    root = searcher.search(start, SearchLimit(_EFFORT_FOR_A_PROOF * effort))
    actions = np.flatnonzero(start.legal).tolist()
    limit = SearchLimit(max(_EFFORT_FOR_ALL_MOVES * effort // len(actions), 1))
    moves = {}
    for action in actions:
        progress.advance()
        moves[action] = _search_after(searcher, action, limit, root)
    rows = [
        row
        for group in _symmetric_groups(model, start.legal)
        for row in _merged(model.env, [moves[action] for action in group])
    ]
    rows.sort(key=lambda row: (-row.value, -row.proven, -row.share))
    # The moves' own searches can settle what that of the start could not.
    best, even = rows[0], even_result(model.env)
    is_a_full_win = best.proven and best.value >= even + game_type(model.env).scale
    if root.is_proven or is_a_full_win or all(row.proven for row in rows):
        return rows, ("draw", "win", "loss")[int(np.sign(best.value - even))]
    return rows, None


def names_of(moves: Sequence[FirstMove]) -> list[str]:
    """With those that they stand for."""
    return [name for move in moves for name in (move.move, *move.same_as)]


def range_of_results(env: Enviroment) -> float:
    """How far the best total lies above the worst."""
    game = game_type(env)
    return 2 * game.scale if game.num_players == 2 else game.highest - game.lowest


def are_alike(env: Enviroment, a: FirstMove, b: FirstMove) -> bool:
    """Did the searches fail to tell their values apart?"""
    error = _PROOF_ERROR if a.proven and b.proven else _SEARCH_ERROR * range_of_results(env)
    return abs(a.value - b.value) <= error


def _search_after(
    searcher: Searcher, action: int, limit: SearchLimit, root: SearchReport
) -> FirstMove:
    """A proof of the start also proves its chosen move, and that no other is better."""
    start, even = searcher.referee.start, even_result(searcher.model.env)
    (after,) = searcher.referee.play([start], [action])
    found = searcher.search(after, limit)
    value = found.analysis.values[start.player] + after.totals[start.player] * (not after.is_over)
    is_proven = found.is_proven
    if root.is_proven and not is_proven:
        ceiling = round(root.analysis.value, _DECIMALS)
        is_a_full_loss = ceiling <= even - game_type(start.env).scale
        is_proven = action == root.analysis.action or is_a_full_loss
        value = ceiling if is_proven else min(value, ceiling)
    value = round(value, _DECIMALS) if is_proven else value
    share = root.analysis.policy[action]
    return FirstMove(format_move(start, action), action, value + 0.0, share, is_proven, [])


def _merged(env: Enviroment, moves: list[FirstMove]) -> list[FirstMove]:
    """One row for each set of these symmetric moves whose own searches agree."""
    sets: list[list[FirstMove]] = []
    for move in moves:
        for others in sets:
            if all(move.proven == other.proven and are_alike(env, move, other) for other in others):
                others.append(move)
                break
        else:
            sets.append([move])
    return [
        first._replace(
            share=first.share + sum(move.share for move in rest),
            same_as=[move.move for move in rest],
        )
        for first, *rest in sets
    ]


def _symmetric_groups(model: Model, legal: np.ndarray) -> list[list[int]]:
    """Each legal action once, with those together that a symmetry of the start exchanges."""
    tables: tuple[Any, Any]
    if isinstance(model.agent, StructuredNetwork):
        tables = tables_of(parse_structure(model.agent.structure_json))[:2]
    else:
        tables = permutation_tables(model.env) or ((), ())
    start = np.ravel(model.env.canonical_observation())
    forms = [
        actions for entries, actions in zip(*tables, strict=True) if (start[entries] == start).all()
    ]
    groups: dict[int, list[int]] = {}
    for action in np.flatnonzero(legal).tolist():
        images = [int(form[action]) for form in forms if legal[form[action]]]
        groups.setdefault(min([action, *images]), []).append(action)
    return list(groups.values())
