"""How many times as long must another checkout train to draw level with this one?

The baseline trains once. This checkout trains several whole runs, each with a share of that time,
and each meets the baseline. Elo is fitted as a straight line in the logarithm of the time, and the
ratio is where that line crosses 0.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import Rows
from benchmarks.shared.matches import add_match_options, points_in_a_match
from benchmarks.shared.training import add_training_options, trained
from paxzero.base.errors import UserError

_NUM_RESAMPLES = 2000
_MOST_DOUBLINGS = 6  # a line that is all but flat would cross 0 anywhere


def log_ratios(shares: Sequence[float], points: np.ndarray, seed: int = 0) -> np.ndarray:
    """log2 of the ratio for `points` [shares, openings], and then for resamples of them."""
    count = points.shape[1]
    drawn = np.random.default_rng(seed).integers(count, size=(_NUM_RESAMPLES, count))
    scores = (points[:, np.vstack([np.arange(count), drawn])].sum(-1) + 0.25) / (count + 0.5)
    slope, lead = np.polyfit(np.log2(shares), np.log(scores / (1 - scores)), 1)
    return np.clip(lead / np.maximum(slope, 1e-9), -_MOST_DOUBLINGS, _MOST_DOUBLINGS)


def with_interval(logs: np.ndarray) -> dict[str, float]:
    """The 95% interval allows for the luck of the games, but not for that of the seed."""
    found = 2 ** np.array([logs[0], *np.percentile(logs[1:], [2.5, 97.5])])
    return dict(zip(("ratio", "low", "high"), found.round(2).tolist(), strict=True))


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, help="a checkout, such as `git worktree add` makes")
    parser.add_argument("games", nargs="+", help="such as games.hex.HexGame")
    parser.add_argument("--shares", type=float, nargs="+", default=[1, 0.5, 0.25])
    add_training_options(parser, minutes=10)
    add_match_options(parser, num_games=200)


def measure(options: argparse.Namespace) -> Rows:
    if len(set(options.shares)) < 2:
        raise UserError("A line needs at least two different --shares.")
    all_logs, sizes = [], (options.match_games, options.simulations)
    for seed, game in enumerate(options.games):
        theirs = trained(game, options.minutes, options, checkout=options.baseline)
        runs = [trained(game, share * options.minutes, options) for share in options.shares]
        points = np.array([points_in_a_match(ours, theirs, *sizes).mean(1) for ours in runs])
        all_logs.append(log_ratios(options.shares, points, seed))
        scores = (100 * points.mean(1)).round(1).tolist()
        yield {"game": game, **with_interval(all_logs[-1]), "scores": scores}
    yield {"game": "geometric mean", **with_interval(np.mean(all_logs, 0))}
