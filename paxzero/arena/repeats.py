"""How much evidence games hold when some of them repeat others."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from paxzero.notation.history import History, moves_of


class Line(NamedTuple):
    """Stands for the course of a game, or of several. Equal lines are repeats."""

    moves: Hashable
    dice: Hashable  # the moves of chance alone


def line_of(history: History) -> Line:
    """It holds hashes, so very many can be kept."""
    actions = [move.action for _, move in moves_of(history)]
    first_outcome = history[0].env.num_actions()
    course = (history[0].set_up_from, *actions)
    return Line(hash(course), hash(tuple(a for a in actions if a >= first_outcome)))


def effective_size(lines: Sequence[Line], values: ArrayLike) -> float:
    """How many independent games the mean of the `values`, [games] or [games, seats], is worth.

    A line that the players repeat has more weight in the mean, but is still one observation. That
    gives Kish's effective sample size, which is at most the number of distinct lines. A roll that
    comes up again is a new draw, though, so every game counts for the share of the variance that
    the dice explain.
    """
    sample, count = np.asarray(values, float), len(lines)
    of_choices = count**2 / sum(copies**2 for copies in Counter(lines).values())
    if (sample == sample[0]).all():
        return of_choices
    by_dice = defaultdict(list)
    for line, value in zip(lines, sample, strict=True):
        by_dice[line.dice].append(value)
    unexplained = sum(len(group) * np.var(group, 0).sum() for group in by_dice.values()) / count
    share_of_choices = float(unexplained / sample.var(0).sum())
    return 1 / (share_of_choices / of_choices + (1 - share_of_choices) / count)
