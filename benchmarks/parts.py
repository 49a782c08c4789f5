"""What each part of the method is worth: a run without it meets the default run of equal time.

Runs that are in --save-path already are used again.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

from own_games import match, positions_played, trained, trained_in
from paxzero.storage.models import Model
from side_by_side import show
from solved_positions import read_positions
from strength import GAME, mistakes
from training_run import SCRIPT


class Change(NamedTuple):
    """How a run differs from the default."""

    flags: str = ""
    script: str = SCRIPT


CHANGES = {
    "prior_weight": Change("--prior-weight 1"),
    "exploration": Change("--exploration 0 --opening-exploration 0"),
    "td_lambda": Change("--td-lambda 1"),
    "hindsight": Change("--hindsight 0"),
    "wandering": Change("--wandering 0"),
    "gate": Change("--gate 0.55"),
    "muon": Change(script="benchmarks/train_with_muon.py"),
    "textbook": Change("--method textbook"),
    "mlp": Change("--agent agents.mlp.ResidualMLP"),
}


def trained_with(name: str, game: str, minutes: float, parent: Path) -> Model:
    """The run with the change of this `name`."""
    folder, (flags, script) = parent / f"{name}-{game}-{minutes:g}", CHANGES[name]
    return trained_in(folder, game, "--minutes", minutes, *flags.split(), script=script)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--game", default=GAME)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--parts", nargs="+", choices=list(CHANGES), default=list(CHANGES))
    parser.add_argument("--positions", type=Path, help="Connect Four's, as strength.py makes them")
    parser.add_argument("--num-games", type=int, default=1000)
    parser.add_argument("--num-simulations", type=int, default=32)
    parser.add_argument("--save-path", type=Path, default=Path("runs/own_games"))
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    positions = read_positions(options.positions) if options.positions else []

    def describe(name: str, model: Model) -> dict[str, Any]:
        counts = (0, 64, 600) if positions else ()
        found = {f"mistakes_at_{n}": mistakes(model, positions, n)["all"] for n in counts}
        return {"part": name, "positions": positions_played(model), **found}

    run = options.game, options.minutes, options.save_path
    default = trained(*run)
    results = [describe("none", default)]
    for name in options.parts:
        model = trained_with(name, *run)
        score = match(model, default, options.num_games, options.num_simulations)
        results.append(describe(name, model) | score)
    show(results, options.json)


if __name__ == "__main__":
    main()
