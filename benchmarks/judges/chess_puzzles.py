"""Rated chess puzzles, in the form of Lichess's open database."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paxzero.analysis.analyst import Analyst
from paxzero.base.errors import UserError
from paxzero.models.loading import Model
from paxzero.notation.replay import set_up
from paxzero.notation.written_moves import WrittenPosition, parse_move


class Puzzle(NamedTuple):
    """The first of its moves is the opponent's, and then the two take turns."""

    fen: str
    moves: list[str]
    rating: int


def read_puzzles(path: Path) -> list[Puzzle]:
    """From a CSV file with the columns FEN, Moves and Rating."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, restval="")
            puzzles = [Puzzle(r["FEN"], r["Moves"].split(), int(r["Rating"])) for r in rows]
    except KeyError as error:
        raise UserError(f"{path} has no column {error}, with commas between columns.") from None
    except (OSError, ValueError, csv.Error) as error:
        raise UserError(f"Cannot read the puzzles in {path}: {error}") from None
    if not puzzles or any(len(puzzle.moves) < 2 for puzzle in puzzles):
        raise UserError(f"{path} must hold puzzles, each with two moves or more.")
    return puzzles


def solve_puzzles(model: Model, puzzles: Sequence[Puzzle], num_simulations: int) -> np.ndarray:
    """bool[puzzles]: do all of the model's moves match, or does one of them mate?"""
    analyst, solved = Analyst(model, num_simulations, len(puzzles)), np.zeros(len(puzzles), bool)
    going, ply = list(range(len(puzzles))), 1
    while going:
        written = [
            WrittenPosition(puzzles[i].moves[:ply], f"Puzzle {i + 1}", board=puzzles[i].fen)
            for i in going
        ]
        boards = set_up(analyst.referee, written)
        actions = [int(found.action or 0) for found in analyst.analyze(boards)]
        tried = zip(going, boards, actions, analyst.referee.play(boards, actions), strict=True)
        going = []
        for i, board, action, after in tried:
            matches = action == parse_move(board, puzzles[i].moves[ply])
            is_last = ply + 2 >= len(puzzles[i].moves)
            solved[i] = (matches and is_last) or after.totals[board.player] > 0
            going += [i] * (matches and not solved[i])
        ply += 2
    return solved
