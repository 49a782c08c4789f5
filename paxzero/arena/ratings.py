"""One joint Elo fit, with intervals that allow for draws and for games that share an opening."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

_ELO_A_LOGIT = 400 / math.log(10)
_Z_95 = 1.96
_UNSEEN_OPENINGS = 4  # a result that never came up in n openings may still have a chance of 4 / n

Results = Mapping[tuple[int, int], Sequence[Sequence[float]]]
"""For each pair of players: for each opening, the first one's points in each of its games.

The openings are the same for all pairs, and in the same order.
"""


class Rating(NamedTuple):
    """With its 95% interval. The ratings of one fit average 0."""

    elo: float
    elo_low: float
    elo_high: float


def fit_ratings(
    num_players: int, results: Results, sizes: Sequence[float] | None = None
) -> list[Rating]:
    """A lead of d Elo means an expected score of 1 / (1 + 10 ** (-d / 400)).

    Each player also gets one imagined game, half won and half lost, shared among its opponents.
    That keeps a clean sweep finite. Where games repeat, `sizes` say how many independent openings
    each pair's results are worth.
    """
    first, second = np.array(list(results)).T
    design = np.eye(num_players)[first] - np.eye(num_players)[second]  # [pairs, players]
    opponents = Counter([*first, *second])
    imagined = np.array([(1 / opponents[a] + 1 / opponents[b]) / 2 for a, b in results])
    played, scored = (  # [openings, pairs]
        np.array([[total(games) for games in openings] for openings in results.values()]).T
        for total in (len, sum)
    )
    size = np.full(len(results), len(played)) if sizes is None else np.array(sizes)
    weight = size / len(played)
    games, points = imagined + weight * played.sum(0), imagined / 2 + weight * scored.sum(0)

    strength = np.zeros(num_players)
    for _ in range(200):  # Newton's method
        expected = (1 + np.tanh(design @ strength / 2)) / 2
        curvature = design.T @ (design * (games * expected * (1 - expected))[:, None])
        inverse = np.linalg.pinv(curvature, rcond=1e-12, hermitian=True)
        step = inverse @ design.T @ (points - games * expected)
        strength += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-9:
            break

    # The spread comes from the results as they fell, opening by opening, and not from a formula
    # for independent wins and losses. Few openings understate it.
    residuals = (scored - played * expected) * np.sqrt(weight * (size + 2) / size)
    seen = (residuals**2).sum(0)
    # Openings that all ended alike show no spread, though a few more might have ended otherwise.
    least = imagined * 2 * _UNSEEN_OPENINGS * played.max(0) * expected * (1 - expected)
    unseen = np.maximum(imagined * (expected**2 + (1 - expected) ** 2) / 2, least - seen)
    influence = design @ inverse  # [pairs, players]: of one more point on each strength
    # Pairs that share an opening, or a game of several seats, can err together.
    together = ((residuals @ influence) ** 2).sum(0)
    variance = np.maximum(together, seen @ influence**2) + unseen @ influence**2
    elos, margins = _ELO_A_LOGIT * strength, _ELO_A_LOGIT * _Z_95 * np.sqrt(variance)
    rows = np.stack([elos, elos - margins, elos + margins], axis=1)
    return [Rating(*row) for row in (rows.round(1) + 0.0).tolist()]
