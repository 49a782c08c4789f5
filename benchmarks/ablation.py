"""What is a setting worth? A run with a change meets the default run of equal time."""

import argparse
import shlex

from benchmarks import Rows
from benchmarks.shared.matches import add_match_options, match
from benchmarks.shared.training import (
    CONNECT_FOUR,
    add_training_options,
    positions_played,
    trained,
)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("changes", nargs="+", help="flags in quotes, such as '--td-lambda 1'")
    parser.add_argument("--game", default=CONNECT_FOUR)
    add_training_options(parser, minutes=10)
    add_match_options(parser, num_games=1000)


def measure(options: argparse.Namespace) -> Rows:
    default = trained(options.game, options.minutes, options)
    yield {"change": "none", "positions": positions_played(default)}
    for change in options.changes:
        model = trained(options.game, options.minutes, options, *shlex.split(change))
        result = match(model, default, options.match_games, options.simulations)
        yield {"change": change, "positions": positions_played(model), **result}
