import math

import numpy as np
import pytest

from paxzero.arena.ratings import fit_ratings
from paxzero.arena.seating import tables


def test_three_points_in_four_are_191_elo():
    first, second = fit_ratings(2, {(0, 1): [[1, 0.5], [1, 1], [0, 1]] * 2000})
    assert first.elo - second.elo == pytest.approx(400 * math.log10(3), abs=0.2)
    assert first.elo == -second.elo and first.elo_low < first.elo < first.elo_high


@pytest.mark.parametrize("count", [1, 20, 50_000])
def test_clean_sweeps_are_finite(count):
    ratings = fit_ratings(3, dict.fromkeys(tables(3, 2), [[1, 1]] * count))
    assert np.isfinite(ratings).all() and ratings[0].elo > ratings[1].elo > ratings[2].elo
    assert (ratings[0].elo_low > 0) == (count > 1)


def simulate(elos, num_openings, draws, lopsidedness, generator):
    """Each opening favours one colour, so its two games are not independent."""
    results = {}
    for a, b in tables(len(elos), 2):
        expected = 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400))
        room = min(expected, 1 - expected)
        favour = lopsidedness * room * generator.choice([-1, 1], (num_openings, 1)) * [1, -1]
        mean = expected + favour
        half_width, luck = draws * np.minimum(mean, 1 - mean), generator.random(mean.shape)
        results[a, b] = ((luck < mean - half_width) / 2 + (luck < mean + half_width) / 2).tolist()
    return results


@pytest.mark.parametrize(
    ("elos", "num_openings", "draws", "lopsidedness"),
    [
        ([0, 0], 50, 0, 0),
        ([150, 0], 10, 0.3, 0),
        ([60, 0], 50, 0.8, 0),
        ([100, 0], 50, 0.1, 0.9),
        ([400, 250, 200, 0], 20, 0.2, 0.5),
        (np.arange(12) * 60, 10, 0.2, 0.5),
    ],
)
def test_the_intervals_cover_the_truth_95_times_in_100(elos, num_openings, draws, lopsidedness):
    generator, truth = np.random.default_rng(0), np.array(elos) - np.mean(elos)
    covered = []
    for _ in range(1600 // len(elos)):
        results = simulate(elos, num_openings, draws, lopsidedness, generator)
        _, low, high = np.array(fit_ratings(len(elos), results)).T
        covered.append((low <= truth) & (truth <= high))
    assert 0.93 < np.mean(covered) < 0.985


def test_the_intervals_hold_where_nearly_every_opening_is_split():
    """One opening in 20 is swept, so many matches see none."""
    generator, truth = np.random.default_rng(0), 200 * math.log10(0.525 / 0.475)
    covered = []
    for sweeps in generator.binomial(32, 0.05, 300):
        first, _ = fit_ratings(2, {(0, 1): [[1, 1]] * sweeps + [[1, 0]] * (32 - sweeps)})
        covered.append(first.elo_low <= truth <= first.elo_high)
    assert np.mean(covered) > 0.95


def test_the_intervals_hold_where_one_game_decides_several_pairs():
    """Four equal players, of whom one wins each game."""
    generator, covered = np.random.default_rng(0), []
    for _ in range(200):
        has_won = generator.integers(4, size=(30, 4)) == np.arange(4)[:, None, None]
        results = {(a, b): ((1 + has_won[a] - has_won[b]) / 2).tolist() for a, b in tables(4, 2)}
        covered += [low <= 0 <= high for _, low, high in fit_ratings(4, results)]
    assert 0.93 < np.mean(covered) < 0.985
