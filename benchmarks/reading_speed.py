"""How many recorded games does `read_games` read and check in a second?"""

import argparse
import tempfile
import time
from pathlib import Path

import paxzero
from benchmarks import Rows
from benchmarks.shared import records
from paxzero.base.errors import UserError
from paxzero.models.building import checked_game

FORMATS = {
    "games.connect_four.Connect4Game": (".csv", ".json"),
    "games.othello.OthelloGame": (".csv", ".pgn", ".ggf", ".sgf", ".json"),
    "games.hex.HexGame": (".sgf",),
    "games.go.Go9x9": (".sgf",),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--games", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--records", type=int, default=3000, help="random games in each file")


def measure(options: argparse.Namespace) -> Rows:
    for game in options.games:
        env = checked_game(game, {})[1]
        played = records.play(env, options.records)
        for suffix in FORMATS[game]:
            with tempfile.TemporaryDirectory() as scratch:
                few, path = Path(scratch, f"few{suffix}"), Path(scratch, f"all{suffix}")
                records.write(few, game, env, played[:2])
                records.write(path, game, env, played)
                began = time.perf_counter()
                paxzero.read_games(few, game)  # which compiles the rules
                ready = time.perf_counter()
                read = paxzero.read_games(path, game)
                seconds = time.perf_counter() - ready
            if [(each.moves, each.result and each.result[0]) for each in read] != played:
                raise UserError(f"The games of {game} were misread from {suffix}.")
            yield {
                "game": game,
                "format": suffix,
                "moves_a_game": round(sum(len(moves) for moves, _ in played) / len(played)),
                "seconds_to_prepare": round(ready - began, 1),
                "games_a_second": round(len(read) / seconds),
            }
