"""Does this checkout train a stronger model than another, in the same time?"""

import argparse
from pathlib import Path

from benchmarks import Rows
from benchmarks.shared.matches import add_match_options, match
from benchmarks.shared.training import add_training_options, positions_played, trained

# The examples that are also built in, with the same rules and actions
BUILT_IN = {
    "examples.connect_four.ConnectFour": "games.connect_four.Connect4Game",
    "examples.gomoku.Gomoku": "games.gomoku.GomokuGame",
    "examples.hex.Hex": "games.hex.HexGame",
    "examples.othello.Othello": "games.othello.OthelloGame",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, help="a checkout, such as `git worktree add` makes")
    parser.add_argument("games", nargs="+", help="such as examples.hex.Hex")
    parser.add_argument(
        "--built-in", action="store_true", help="the baseline trains an example's built-in game"
    )
    add_training_options(parser, minutes=3)
    add_match_options(parser, num_games=200)


def measure(options: argparse.Namespace) -> Rows:
    for game in options.games:
        their_game = BUILT_IN.get(game, game) if options.built_in else game
        ours = trained(game, options.minutes, options)
        theirs = trained(their_game, options.minutes, options, checkout=options.baseline)
        yield {
            "game": game,
            **match(ours, theirs, options.match_games, options.simulations),
            "positions": positions_played(ours),
            "baseline_positions": positions_played(theirs),
        }
