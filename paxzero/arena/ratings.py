"""One joint Elo fit, with intervals that allow for draws and for games that share an opening."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

_ELO_A_LOGIT = 400 / math.log(10)
_Z_95 = 1.96

Results = Mapping[tuple[int, int], Sequence[Sequence[float]]]
"""For each pair of players: for each opening, the first one's points in each of its games."""


class Rating(NamedTuple):
    """With its 95% interval. The ratings of one fit average 0."""

    elo: float
    elo_low: float
    elo_high: float


def fit_ratings(num_players: int, results: Results) -> list[Rating]:
    """A lead of d Elo means an expected score of 1 / (1 + 10 ** (-d / 400)).

    Each player also gets one imagined game, half won and half lost, shared among its opponents.
    That keeps a clean sweep finite.
    """
    first, second = np.array(list(results)).T
    design = np.eye(num_players)[first] - np.eye(num_players)[second]  # [pairs, players]
    opponents = Counter([*first, *second])
    imagined = np.array([(1 / opponents[a] + 1 / opponents[b]) / 2 for a, b in results])
    games = imagined + [sum(map(len, openings)) for openings in results.values()]
    points = imagined / 2 + [sum(map(sum, openings)) for openings in results.values()]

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
    # for independent wins and losses.
    spread = imagined * (expected**2 + (1 - expected) ** 2) / 2
    for pair, openings in enumerate(results.values()):
        squares = sum((sum(played) - len(played) * expected[pair]) ** 2 for played in openings)
        spread[pair] += squares * (len(openings) + 2) / len(openings)  # few openings understate it
    variance = np.diag(inverse @ design.T @ (design * spread[:, None]) @ inverse)
    elos, margins = _ELO_A_LOGIT * strength, _ELO_A_LOGIT * _Z_95 * np.sqrt(variance)
    rows = np.stack([elos, elos - margins, elos + margins], axis=1)
    return [Rating(*row) for row in (rows.round(1) + 0.0).tolist()]
