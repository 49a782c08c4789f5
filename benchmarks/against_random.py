"""Trains built-in games with their defaults, then plays the network alone against random moves."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from paxzero.arena.quick_match import against_random_moves, play_match
from paxzero.backend.compiler import jit
from paxzero.base.settings import ModelOptions
from paxzero.storage.models import open_model
from side_by_side import show
from training_run import train

GAMES = (
    "games.connect_four.Connect4Game",
    "games.go.Go5x5",
    "games.othello.OthelloGame",
    "games.hex.HexGame",
    "games.gomoku.GomokuGame",
    "games.kalah.KalahGame",
)
_NUM_PAIRS = 100


def measure(folder: Path) -> dict[str, Any]:
    """The results of 200 games, half with each colour."""
    model = open_model(folder, ModelOptions())
    plan = against_random_moves(np.zeros(2, np.uint32), _NUM_PAIRS)
    match = jit(lambda agent: play_match(model.env, agent, agent, plan))
    points = np.asarray(match(model.agent)).reshape(-1).tolist()
    return {name: points.count(n) for name, n in (("wins", 1), ("draws", 0.5), ("losses", 0))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--games", nargs="+", default=GAMES)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--json", action="store_true")
    options, training_flags = parser.parse_known_args()
    rows = []
    for game in options.games:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "run"
            cost = train(game, folder, "--minutes", options.minutes, *training_flags)
            rows.append({"game": game, **cost._asdict(), **measure(folder)})
    show(rows, options.json)


if __name__ == "__main__":
    main()
