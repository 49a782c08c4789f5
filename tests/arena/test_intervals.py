import numpy as np
import pytest
from scipy.stats import binomtest

from paxzero.arena.intervals import bounded_mean, spread_mean
from paxzero.arena.repeats import Line, effective_size


@pytest.mark.parametrize(("wins", "games"), [(0, 1), (1, 1), (1, 2), (3, 16), (127, 128), (64, 64)])
def test_wins_and_losses_get_the_exact_binomial_interval(wins, games):
    mean, *ends = bounded_mean(np.arange(games) < wins, games)
    assert mean == wins / games
    assert ends == pytest.approx(list(binomtest(wins, games).proportion_ci()), abs=1e-6)


@pytest.mark.parametrize("size", [2, 8, 64])
@pytest.mark.parametrize(
    ("estimate", "values", "chances"),
    [
        (bounded_mean, [0, 50, 100], [0.02, 0.9, 0.08]),
        (bounded_mean, [0, 50, 100], [0.3, 0.2, 0.5]),
        (spread_mean, [0, 100], [0.97, 0.03]),
        (spread_mean, [20, 21, 22, 25, 30], [0.2, 0.3, 0.3, 0.1, 0.1]),
    ],
)
def test_the_intervals_hold_the_true_mean(estimate, values, chances, size):
    samples = np.random.default_rng(0).choice(values, (400, size), p=chances)
    _, low, high = np.array([estimate(sample, size, 0, 100) for sample in samples]).T
    truth = np.dot(values, chances)
    assert np.mean((low <= truth) & (truth <= high)) > 0.93
    assert size < 64 or np.mean(high - low) < 25


def test_the_players_repeats_count_once_and_those_of_the_dice_in_full():
    def size(moves, dice, values):
        return effective_size(list(map(Line, zip(moves, dice, strict=True), dice)), values)

    same, coin, rare = np.zeros(128), np.arange(128) % 2, np.arange(128) < 8
    assert size(same, same, same) == 1
    assert size(range(128), same, coin) == pytest.approx(128)
    assert size(rare * np.arange(1, 129), same, rare) < 2  # one game outweighs the eight others
    assert size(same, coin, coin) == pytest.approx(128)  # the coin picks the winner
    assert size(same, coin, same) == 2
    assert size(rare, coin, rare) < 4  # a coin that decides nothing adds no evidence
