"""Trains Connect Two and tic-tac-toe with no flags, and checks every position against minimax."""

import argparse
import json
import tempfile
from pathlib import Path

from brute_force import SMALL_GAMES, solve
from paxzero.analysis.analyst import Analyst
from paxzero.base.settings import ModelOptions
from paxzero.notation.written_moves import WrittenPosition, set_up
from paxzero.storage.models import open_model
from training_run import train


def count_mistakes(game: str, folder: Path, num_simulations: int) -> int:
    """In how many unfinished positions the model's move changes the result for the worse."""
    solved = solve(SMALL_GAMES[game])
    analyst = Analyst(open_model(folder, ModelOptions()), num_simulations, len(solved))
    written = [WrittenPosition([str(move) for move in p.moves], game) for p in solved]
    answers = analyst.analyze(set_up(analyst.referee, written))
    return sum(
        answer.action is None or position.is_mistake(answer.action)
        for position, answer in zip(solved, answers, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rows = []
    for game in SMALL_GAMES:
        for seed in options.seeds:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch) / "run"
                row = {
                    "game": game,
                    "seed": seed,
                    **train(game, folder, "--seed", seed)._asdict(),
                    "positions": len(solve(SMALL_GAMES[game])),
                    "mistakes_alone": count_mistakes(game, folder, 0),
                    "mistakes_at_32": count_mistakes(game, folder, 32),
                }
            rows.append(row)
    lines = ("  ".join(f"{name} {value}" for name, value in row.items()) for row in rows)
    print(json.dumps(rows) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
