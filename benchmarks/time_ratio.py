"""How many times as long another checkout must train to draw level with this one.

The baseline trains once. This checkout trains several whole runs, each with a share of that time,
and each meets the baseline. Elo is fitted as a straight line in the logarithm of the time, and the
ratio is where that line crosses 0. Runs that are in --save-path already are used again.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from own_games import points_in_a_match, trained
from side_by_side import show

GAMES = {
    "connect_four": "games.connect_four.Connect4Game",
    "othello": "games.othello.OthelloGame",
    "hex": "games.hex.HexGame",
    "go": "games.go.Go7x7",
}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("baseline", type=Path, help="a checkout, such as `git worktree add` makes")
    parser.add_argument("--games", nargs="+", choices=list(GAMES), default=list(GAMES))
    parser.add_argument("--minutes", type=float, default=10, help="the baseline's")
    parser.add_argument("--shares", type=float, nargs="+", default=[1, 0.5, 0.25])
    parser.add_argument("--num-games", type=int, default=200)
    parser.add_argument("--num-simulations", type=int, default=32)
    parser.add_argument("--save-path", type=Path, default=Path("runs/own_games"))
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if len(set(options.shares)) < 2:
        parser.error("a line needs at least two different --shares")

    results: list[dict[str, object]] = []
    all_logs = []
    for name in options.games:
        game, minutes, folder = GAMES[name], options.minutes, options.save_path
        theirs = trained(game, minutes, folder, options.baseline)
        runs = [trained(game, share * minutes, folder) for share in options.shares]
        sizes = options.num_games, options.num_simulations
        points = np.array([points_in_a_match(ours, theirs, *sizes).mean(1) for ours in runs])
        all_logs.append(log_ratios(options.shares, points, seed=len(results)))
        scores = (100 * points.mean(1)).round(1).tolist()
        results.append({"game": name, **with_interval(all_logs[-1]), "scores": scores})
    results.append({"game": "geometric mean", **with_interval(np.mean(all_logs, 0))})
    show(results, options.json)


if __name__ == "__main__":
    main()
