"""How long does `train` take from the command to its first self-play move?"""

import argparse
import subprocess
import sys
import tempfile
import time

from benchmarks import Rows

# Training reports its progress first when self-play is compiled and about to begin.
_PROGRAM = """
import os, sys, time
from paxzero.base.settings import TrainSettings
from paxzero.runs.reports import Progress
from paxzero.runs.run import train

settings = TrainSettings(game=sys.argv[1], save_path=sys.argv[2], minutes=3)
train(settings, lambda r: isinstance(r, Progress) and os._exit(0), bool, time.monotonic())
"""


def seconds_to_first_move(game: str) -> float:
    """With nothing cached but Python's bytecode."""
    with tempfile.TemporaryDirectory() as scratch:
        began = time.monotonic()
        subprocess.run([sys.executable, "-c", _PROGRAM, game, f"{scratch}/run"], check=True)
        return round(time.monotonic() - began, 1)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("games", nargs="+", help="such as examples.hex.Hex")


def measure(options: argparse.Namespace) -> Rows:
    for game in options.games:
        yield {"game": game, "seconds": seconds_to_first_move(game)}
