"""Are the smallest games learned perfectly, with no flags? Minimax checks every position."""

import argparse
from pathlib import Path

import paxzero
from benchmarks import Rows
from benchmarks.judges.brute_force import SMALL_GAMES, solve
from benchmarks.shared.training import temporary_run
from paxzero.analysis.analyst import Analyst
from paxzero.notation.replay import set_up
from paxzero.notation.written_moves import WrittenPosition


def count_mistakes(game: str, folder: Path, num_simulations: int) -> int:
    """In how many unfinished positions the model's move changes the result for the worse."""
    solved = solve(SMALL_GAMES[game])
    analyst = Analyst(paxzero.open_model(folder), num_simulations, len(solved))
    written = [WrittenPosition([str(move) for move in p.moves], game) for p in solved]
    answers = analyst.analyze(set_up(analyst.referee, written))
    return sum(
        answer.action is None or position.is_mistake(answer.action)
        for position, answer in zip(solved, answers, strict=True)
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])


def measure(options: argparse.Namespace) -> Rows:
    for game in SMALL_GAMES:
        for seed in options.seeds:
            with temporary_run(game, "--seed", seed) as (run, cost):
                yield {
                    "game": game,
                    "seed": seed,
                    **cost._asdict(),
                    "positions": len(solve(SMALL_GAMES[game])),
                    "mistakes_alone": count_mistakes(game, run.path, 0),
                    "mistakes_at_32": count_mistakes(game, run.path, 32),
                }
