"""Fits a trained tower to a board with the same planes, in which the study met other values."""

import numpy as np

from agents._structured_inputs import amounts_for_the_tower, marks_for_the_tower
from agents._tower import Tower
from paxzero.study.structure import Structure


def tower_for_board(tower: Tower, before: Structure, now: Structure) -> Tower:
    """It reads the new board's inputs, and makes the same of each value that has a mark there."""
    old, new = before.board, now.board
    (blank, scale), (old_blank, old_scale) = (
        np.array([(plane.blank, plane.scale) for plane in board.planes], np.float32).T
        for board in (new, old)
    )
    marked = [
        (i, v) for i, plane in enumerate(new.planes) for v in plane.values if v != plane.blank
    ]
    # [P, 1 + K]: a blank cell, and then a cell for each new mark
    cells = np.repeat(blank[:, None], 1 + len(marks_for_the_tower(new)), 1)
    for column, (plane, value) in enumerate(marked, start=1):
        cells[plane, column] = value
    old_marks = old.to_marks(cells[..., None])[marks_for_the_tower(old), :, 0].T

    ends = np.cumsum([old_marks.shape[1], amounts_for_the_tower(before).sum()])
    of_marks, of_some_amounts, of_the_rest = np.split(np.asarray(tower.stem.weight), ends)
    of_amounts = (
        np.eye(len(old.planes), dtype="f")[:, amounts_for_the_tower(before)] @ of_some_amounts
    )
    of_blank, of_new_marks = np.split(old_marks @ of_marks, [1])
    weights = [
        (of_new_marks - of_blank)[marks_for_the_tower(new)],
        ((scale / old_scale)[:, None] * of_amounts)[amounts_for_the_tower(now)],
        of_the_rest,
    ]
    bias = np.asarray(tower.stem.bias) + of_blank[0] + (blank - old_blank) / old_scale @ of_amounts
    return tower.replace(stem=tower.stem.replace(weight=np.concatenate(weights), bias=bias))
