"""What a start from records is worth: two runs of the same length meet, and one had records.

The records are games that a MODEL plays against itself, by default the shipped Connect Four one.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from games.connect_four import Connect4Game
from own_games import match
from paxzero.base.settings import ModelOptions
from paxzero.storage.models import open_model
from side_by_side import show
from training_run import train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model", type=Path, nargs="?", default=Connect4Game().shipped_model())
    parser.add_argument("--num-records", type=int, default=3000)
    parser.add_argument("--minutes", type=float, default=1, help="with the time to read records")
    parser.add_argument("--save-path", type=Path, default=Path("runs/from_records"))
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    game, folder = open_model(options.model, ModelOptions()).blueprint.game, options.save_path

    flags = ["--num-games", options.num_records, "--num-simulations", 8, "--save-games"]
    arena = ["-m", "paxzero", "arena", options.model, options.model, *flags, folder / "records"]
    subprocess.run([sys.executable, *map(str, arena)], check=True, stdout=sys.stderr)
    train(game, folder / "with", "--minutes", options.minutes, "--records", folder / "records")
    train(game, folder / "without", "--minutes", options.minutes)
    models = (open_model(folder / name, ModelOptions()) for name in ("with", "without"))
    result = match(next(models), next(models), num_games=400, num_simulations=32)
    show([{"game": game, "records": options.num_records, **result}], options.json)


if __name__ == "__main__":
    main()
