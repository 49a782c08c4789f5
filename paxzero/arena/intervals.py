"""Confidence intervals for the mean of games' results. A sample's `size` need not be whole."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

TAIL = 0.025  # the chance that the truth lies beyond one end of a 95% interval
_SMALL_SAMPLE = 48  # beyond a sample of this size, values may lie as far again as it spreads


class Estimate(NamedTuple):
    """A mean, and the ends of its interval."""

    mean: float
    low: float
    high: float


def bounded_mean(
    values: ArrayLike, size: float, lowest: float = 0, highest: float = 1, tail: float = TAIL
) -> Estimate:
    """For values that could be anywhere in the range. For 0s and 1s it is Clopper and Pearson's."""
    sample = np.asarray(values, float)
    mean = float(sample.mean())
    low = _lower_bound(sample, size, min(lowest, sample.min()), tail)
    high = -_lower_bound(-sample, size, -max(highest, sample.max()), tail)
    return Estimate(mean, min(low, mean), max(high, mean) + 0.0)


def spread_mean(
    values: ArrayLike, size: float, lowest: float, highest: float, tail: float = TAIL
) -> Estimate:
    """For scores and lengths, whose possible range may be far wider than what happens.

    Unseen values are taken to lie near those that were seen, and the nearer the more were seen.
    Values that are all alike show no spread, so there only the range is left to go by.
    """
    sample = np.asarray(values, float)
    least, most = float(sample.min()), float(sample.max())
    reach = (most - least) * _SMALL_SAMPLE / size or math.inf
    return bounded_mean(sample, size, max(least - reach, lowest), min(most + reach, highest), tail)


def difference(a: Estimate, b: Estimate) -> Estimate:
    """`a` less `b`, from independent samples."""
    lead = a.mean - b.mean
    below = math.hypot(a.mean - a.low, b.high - b.mean)
    above = math.hypot(a.high - a.mean, b.mean - b.low)
    return Estimate(lead, lead - below, lead + above)


def _lower_bound(sample: np.ndarray, size: float, lowest: float, tail: float) -> float:
    """A quantile of the Bayesian bootstrap of the sample and one more value, the lowest possible.

    The bootstrap's distribution is taken to be the beta with its mean and variance.
    """
    span = float(sample.max()) - lowest
    if span == 0:
        return float(lowest)
    shares = (sample - lowest) / span
    mean, square = (size * np.mean(shares**power) / (size + 1) for power in (1, 2))
    concentration = mean * (1 - mean) * (size + 2) / (square - mean**2) - 1
    return float(lowest + span * betaincinv(mean * concentration, (1 - mean) * concentration, tail))
