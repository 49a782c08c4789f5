"""How often does a Connect Four model go wrong in solved positions?"""

import argparse
import random
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import paxzero
from benchmarks import Rows
from benchmarks.judges.solved_positions import (
    SolvedPosition,
    make_positions,
    read_positions,
    write_positions,
)
from benchmarks.shared.training import CONNECT_FOUR, add_training_options, trained
from paxzero.analysis.analyst import Analyst
from paxzero.base.errors import UserError
from paxzero.models.loading import Model
from paxzero.notation.replay import set_up
from paxzero.notation.written_moves import WrittenPosition, typed_position


def mistakes(
    model: Model, positions: Sequence[SolvedPosition], num_simulations: int
) -> dict[str, float]:
    """The percentage of mistakes in each set, and in `all`."""
    analyst = Analyst(model, num_simulations, len(positions))
    written = [typed_position(p.moves, f"position {p.moves}") for p in positions]
    wrong = defaultdict(list)
    answers = analyst.analyze(set_up(analyst.referee, written))
    for position, answer in zip(positions, answers, strict=True):
        for name in ("all", position.set):
            wrong[name].append(answer.action is None or position.is_mistake(answer.action))
    return {name: round(100 * statistics.mean(flags), 2) for name, flags in wrong.items()}


def wins_against_solver(model: Model, num_games: int) -> int:
    """Moving first at 600 simulations. The solver picks at random among its best-scored moves."""
    import bitbully

    solver, generator = bitbully.BitBully(), random.Random(0)
    analyst = Analyst(model, 600, num_games)
    games: list[list[int]] = [[] for _ in range(num_games)]
    wins = 0
    while games:
        written = [WrittenPosition([str(move) for move in game], "a game") for game in games]
        for game, answer in zip(
            games, analyst.analyze(set_up(analyst.referee, written)), strict=True
        ):
            assert answer.action is not None
            game.append(answer.action)
            board = bitbully.Board(game)
            wins += board.has_win()
            if not board.is_game_over():
                scores = solver.score_all_moves(board)
                best = max(scores.values())
                game.append(generator.choice([c for c in sorted(scores) if scores[c] == best]))
        games = [game for game in games if not bitbully.Board(game).is_game_over()]
    return wins


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("positions", type=Path, help="a file as solved_positions.py describes")
    parser.add_argument("--make", type=int, metavar="N", help="first make it, with 3 N positions")
    parser.add_argument("--game", default=CONNECT_FOUR, help="one whose actions are columns")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--simulations", type=int, nargs="+", default=[0, 64, 600])
    parser.add_argument("--models", type=Path, nargs="+", help="measure these, and train nothing")
    parser.add_argument("--solver-games", type=int, default=0, metavar="N")
    add_training_options(parser, minutes=10)


def measure(options: argparse.Namespace) -> Rows:
    if options.make:
        if options.positions.exists():
            raise UserError(f"{options.positions} already exists. Leave out --make to use it.")
        write_positions(options.positions, make_positions(options.make))
    positions = read_positions(options.positions)
    new_models = (
        trained(options.game, options.minutes, options, "--seed", s) for s in options.seeds
    )
    for model in map(paxzero.open_model, options.models) if options.models else new_models:
        name = str(model.source)
        for count in options.simulations:
            yield {"model": name, "simulations": count, **mistakes(model, positions, count)}
        if options.solver_games:
            wins = wins_against_solver(model, options.solver_games)
            yield {"model": name, "wins_against_solver": wins}
