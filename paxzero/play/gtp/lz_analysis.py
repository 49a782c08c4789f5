"""The search's progress in the lines of Leela Zero's `lz-analyze`, which GUIs draw."""

import time
from collections.abc import Callable, Iterator

from paxzero.analysis.searcher import Searcher, SearchLimit, SearchReport
from paxzero.notation.referee import Board
from paxzero.notation.written_moves import format_move
from paxzero.play.review import win_chance


def info_lines(
    searcher: Searcher, board: Board, interval: float, should_stop: Callable[[], bool]
) -> Iterator[str]:
    """One every `interval` seconds, and one when the search ends or `should_stop`."""
    priors = searcher.search(board, SearchLimit(0)).analysis.policy
    slices, due = searcher.in_slices(board, SearchLimit()), time.monotonic() + interval
    report = next(slices)  # of one simulation, too little to show
    for report in slices:
        if should_stop():
            break
        if time.monotonic() >= due:
            due = time.monotonic() + interval
            yield _line(board, report(), priors)
    yield _line(board, report(), priors)


def _line(board: Board, report: SearchReport, priors: list[float]) -> str:
    entries = []
    for order, branch in enumerate(report.branches):
        line = [format_move(board, action) for action in branch.line()]
        chance = round(10_000 * win_chance(board, branch.value))
        entries.append(
            f"info move {line[0]} visits {branch.visits} winrate {chance} "
            f"prior {round(10_000 * priors[branch.action])} lcb {chance} order {order} "
            f"pv {' '.join(line)}"
        )
    return " ".join(entries)
