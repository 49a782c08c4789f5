"""What a search has found, as `info` lines and a `bestmove`."""

import math
from collections.abc import Collection, Iterator, Sequence

from paxzero.analysis.searcher import Branch, SearchReport
from paxzero.notation.referee import Board, Referee
from paxzero.notation.uci import format_uci
from paxzero.play.uci.limits import depth_of

_CENTIPAWNS_FOR_TENFOLD_ODDS = 400
_SUREST = 0.9999  # of the values that are no proof


def best_branches(report: SearchReport, allowed: Collection[int], count: int) -> list[Branch]:
    """Among the `allowed` actions. If none of them was searched, the network's favourite."""
    analysis, found = report.analysis, [b for b in report.branches if b.action in allowed]
    favourite = max(
        allowed, key=lambda action: (action == analysis.action, analysis.policy[action])
    )
    return found[:count] or [Branch(favourite, 0, analysis.value, None, [])]


def info_lines(
    referee: Referee, board: Board, branches: Sequence[Branch], nodes: int, seconds: float
) -> Iterator[str]:
    """One for each branch."""
    effort = f"nodes {nodes} nps {nodes / max(seconds, 1e-3):.0f} time {1000 * seconds:.0f}"
    for rank, branch in enumerate(branches, start=1):
        line = _written(referee, board, branch.line())
        depths = f"depth {depth_of(nodes)} seldepth {len(line)}"
        yield f"info {depths} multipv {rank} score {_score(branch)} {effort} pv {' '.join(line)}"


def best_move(referee: Referee, board: Board, branch: Branch) -> str:
    """With the reply that the search expects."""
    return f"bestmove {' ponder '.join(_written(referee, board, branch.line()[:2]))}"


def _score(branch: Branch) -> str:
    """The network knows no pawns, so a centipawn is an Elo point's worth of expected score."""
    if branch.ends_within is not None:
        return f"mate {(branch.ends_within + 1) // 2 * (1 if branch.value > 0 else -1)}"
    value = 0 if math.isnan(branch.value) else min(max(branch.value, -_SUREST), _SUREST)
    return f"cp {round(_CENTIPAWNS_FOR_TENFOLD_ODDS * math.log10((1 + value) / (1 - value)))}"


def _written(referee: Referee, board: Board, actions: Sequence[int]) -> list[str]:
    names = []
    for action in actions:
        names.append(format_uci(board, action))
        (board,) = referee.play([board], [action])
    return names
