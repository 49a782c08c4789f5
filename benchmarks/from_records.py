"""Does a short run gain from a strong player's games?

The game's shipped model writes the records. A run with them then meets one without.
"""

import argparse

import paxzero
from benchmarks import Rows
from benchmarks.shared import records
from benchmarks.shared.matches import add_match_options, match
from benchmarks.shared.training import add_training_options, positions_played, trained
from paxzero.models.building import checked_game

# The ending of the file, its number of games, and the simulations for each of their moves
COLLECTIONS = {
    "games.othello.OthelloGame": (".pgn", 3000, 8),
    "games.go.Go9x9": (".sgf", 1000, 0),
    "games.connect_four.Connect4Game": (".csv", 3000, 32),
    "games.hex.HexGame": (".sgf", 3000, 8),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="+", choices=COLLECTIONS)
    parser.add_argument("--recorded-games", type=int, help="by default a number for each game")
    add_training_options(parser, minutes=1)
    add_match_options(parser, num_games=200)


def measure(options: argparse.Namespace) -> Rows:
    for game in options.games:
        suffix, count, num_simulations = COLLECTIONS[game]
        count = options.recorded_games or count
        path = options.save_path / f"{game}-{count}{suffix}"
        if not path.exists():
            env = checked_game(game, {})[1]
            player = paxzero.open_model(env.shipped_model()).agent
            options.save_path.mkdir(parents=True, exist_ok=True)
            records.write(path, game, env, records.play(env, count, player, num_simulations))
        alone = trained(game, options.minutes, options)
        taught = trained(game, options.minutes, options, "--records", path)
        yield {
            "game": game,
            "records": count,
            "positions_without": positions_played(alone),
            "positions_with": positions_played(taught),
            **match(taught, alone, options.match_games, options.simulations),
        }
