"""Connect Four positions with every move's exact outcome: reads them, or makes them with bitbully.

A file has a header and the tab-separated columns `set`, `moves` (columns 0-6 with spaces between)
and `outcomes` (a letter a column: W wins, D draws, L loses, x is full).
"""

import csv
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from paxzero.base.errors import UserError
from paxzero.storage.files import read_text

_WORST_TO_BEST = "xLDW"
_STAGES = {"opening": range(2, 14), "middle": range(14, 28), "end": range(28, 40)}


class SolvedPosition(NamedTuple):
    """One row of a file."""

    set: str
    moves: str
    outcomes: str

    def is_mistake(self, column: int) -> bool:
        """Is the move's outcome worse than the best there is?"""
        return self.outcomes[column] != max(self.outcomes, key=_WORST_TO_BEST.index)


def read_positions(path: Path) -> list[SolvedPosition]:
    """The rows of a file."""
    rows = list(csv.reader(read_text(path, 2**26).splitlines(), delimiter="\t"))
    positions = []
    for number, row in enumerate(rows, start=1):
        cells = [cell.strip() for cell in row]
        if not any(cells) or tuple(cell.lower() for cell in cells) == SolvedPosition._fields:
            continue
        if len(cells) != 3 or not re.fullmatch("[xLDW]{7}", cells[2]):
            raise UserError(f"{path}, line {number}: expected set<TAB>moves<TAB>7 of W, D, L, x.")
        positions.append(SolvedPosition(*cells))
    if not positions:
        raise UserError(f"{path} holds no position.")
    return positions


def make_positions(per_stage: int, seed: int = 0) -> list[SolvedPosition]:
    """Distinct positions from careless play, in which a mistake is possible but none is instant."""
    import bitbully

    solver, generator = bitbully.BitBully(), random.Random(seed)
    found: dict[int, SolvedPosition] = {}
    for done, (stage, lengths) in enumerate(_STAGES.items()):
        while len(found) < (done + 1) * per_stage:
            board, moves, length = bitbully.Board(), list[int](), generator.choice(lengths)
            while len(moves) < length and (safe := board.legal_moves(non_losing=True)):
                moves.append(generator.choice(safe))
                board.play(moves[-1])
            if len(moves) < length or len(board.legal_moves(non_losing=True)) < 2:
                continue
            outcomes = _outcomes(solver.score_all_moves(board))
            if len(set(outcomes) - {"x"}) > 1:
                found[board.uid()] = SolvedPosition(stage, " ".join(map(str, moves)), outcomes)
    return list(found.values())


def _outcomes(scores: dict[int, int]) -> str:
    letters = {column: "DWL"[(score > 0) - (score < 0)] for column, score in scores.items()}
    return "".join(letters.get(column, "x") for column in range(7))


def write_positions(path: Path, positions: Sequence[SolvedPosition]) -> None:
    """Write a new file that `read_positions` reads."""
    with path.open("x", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([SolvedPosition._fields, *positions])
