"""Times `train` from the command to its first self-play move, for each game."""

import argparse
import subprocess
import sys
import tempfile
import time

from side_by_side import show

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("games", nargs="+", help="such as examples.hex.Hex")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    show([{"game": g, "seconds": seconds_to_first_move(g)} for g in options.games], options.json)


if __name__ == "__main__":
    main()
