"""Connect Four positions with every move's exact outcome: reads them, or makes them with bitbully.

A file has a header and the columns `set`, `moves` (columns 0-6 with spaces between) and `outcomes`
(a letter a column: W wins, D draws, L loses, x is full), between tabs, commas or semicolons.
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
    """The rows under a file's header."""
    positions, header = [], None
    for number, line in enumerate(read_text(path, 2**26).splitlines(), start=1):
        cells = [cell.strip(' "') for cell in re.split("[\t,;]", line)]
        names = [cell.lower() for cell in cells]
        if set(SolvedPosition._fields) <= set(names):
            header = names
        elif header and any(cells):
            row = dict(zip(header, cells, strict=False))
            position = SolvedPosition(*(row.get(name, "") for name in SolvedPosition._fields))
            if not re.fullmatch("[xLDW]{7}", position.outcomes):
                raise UserError(f"{path}, line {number}: the outcomes must be 7 of W, D, L and x.")
            positions.append(position)
    if not positions:
        raise UserError(f"{path} has no position under a header with set, moves and outcomes.")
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
